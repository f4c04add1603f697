#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {
namespace {

void printSummary(const Json& instance) {
  fmt::print("{}\n", paint(instance["saga"].text + ' ' + instance["key"].text, Tone::Strong));
  Columns summary;
  const auto add = [&](const char* label, Cell cell) { summary.add({{label, Tone::Faint}, std::move(cell)}); };
  add("state", {instance["state"].text});
  add("status", statusCell(instance["status"]));
  if (!instance["stuck"].isNull()) add("stuck on", {describeError(instance["stuck"])});
  if (!instance["erased"].isNull()) add("data", {"erased"});
  if (!instance["withheld"].isNull()) add("data", {"needs the role `inspect`"});
  add("version", {instance["version"].text});
  add("revision", {instance["revision"].text});
  add("started", timeCell(instance["startedAt"]));
  add("updated", timeCell(instance["updatedAt"]));
  if (instance["deferred"].text != "0") add("deferred", {instance["deferred"].text});
  summary.print("  ");
}

void printSection(std::string_view title, const Json& items, const std::vector<std::string>& headings,
                  const auto& row) {
  Columns columns{headings};
  for (const Json& item : items.children) columns.add(row(item));
  columns.printUnder(title);
}

std::vector<Cell> callRow(const Json& call) {
  return {{call["type"].text},    {call["service"].text},    {call["id"].text},       {call["delivery"].text},
          {call["attempt"].text}, timeCell(call["retryAt"]), {call["lastError"].text}};
}

std::vector<Cell> undoRow(const Json& undo) {
  return {{undo["type"].text}, statusCell(undo["status"]), {undo["undoes"].text}};
}

std::vector<Cell> timerRow(const Json& timer) {
  return {{timer["state"].text}, {timer["kind"].text}, timeCell(timer["dueAt"])};
}

std::vector<Cell> deadlineRow(const Json& deadline) {
  return {{deadline["name"].text}, statusCell(deadline["status"]), timeCell(deadline["dueAt"])};
}

}  // namespace

Exit show(const InstanceOptions& options) {
  const Json instance = Api{options}.get(instancePath(options));
  if (options.json) {
    printDocument(instance.dump());
    return Exit::Success;
  }
  printSummary(instance);
  if (instance["erased"].isNull()) fieldColumns(instance["data"]).printUnder("Data");
  printSection("Open calls", instance["calls"],
               {"COMMAND", "SERVICE", "ID", "DELIVERY", "ATTEMPT", "NEXT TRY", "LAST ERROR"}, callRow);
  printSection("Undos", instance["undos"], {"COMMAND", "STATUS", "UNDOES"}, undoRow);
  printSection("Undone, but never answered", instance["unanswered"], {"COMMAND", "SERVICE", "ID", "", "", "", ""},
               callRow);
  printSection("Timers", instance["timers"], {"STATE", "KIND", "DUE"}, timerRow);
  printSection("Deadlines", instance["deadlines"], {"NAME", "STATUS", "DUE"}, deadlineRow);
  return Exit::Success;
}

}  // namespace skald::cli
