#include <fmt/format.h>

#include "runtime/core/time.hpp"
#include "tools/cli/commands/choreography_commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {
namespace {

std::string choreographyPath(const std::string& name) { return "/v1/choreographies/" + client::escape(name); }

std::string runsTarget(const RunsOptions& options) {
  std::string target = "/v1/choreography-runs";
  addParameter(target, "choreography", options.choreography);
  addParameter(target, "status", options.status);
  addParameter(target, "finding", options.finding);
  addParameter(target, "q", options.search);
  return target;
}

/// The items of an array, or one member of each.
std::string joinedTexts(const Json& items, std::string_view member = {}, std::string_view separator = ", ") {
  std::vector<std::string_view> texts;
  texts.reserve(items.children.size());
  for (const Json& item : items.children) texts.push_back(member.empty() ? item.text : item[member].text);
  return fmt::to_string(fmt::join(texts, separator));
}

Cell observedStatus(const Json& status) {
  const std::string& word = status.text;
  if (word == "completed" || word == "handled") return {word, Tone::Good};
  if (word == "failed" || word == "overdue" || word == "error") return {word, Tone::Bad};
  return {word, word == "missing" || word == "retrying" || word == "warning" ? Tone::Doubtful : Tone::Plain};
}

/// To the second once it is minutes.
Cell millisecondsCell(const Json& milliseconds) {
  if (milliseconds.isNull()) return {};
  const std::chrono::milliseconds time{std::stoll(milliseconds.text)};
  if (time.count() == 0) return {milliseconds.text + "ms"};
  return {formatDuration(time < std::chrono::minutes{1} ? time : std::chrono::floor<std::chrono::seconds>(time))};
}

std::vector<Cell> choreographyRow(const Json& item) {
  const Json& runs = item["runs"];
  return {{item["name"].text, Tone::Strong},
          {item["key"].text},
          {joinedTexts(item["services"])},
          {runs["running"].text},
          {runs["overdue"].text},
          {runs["failed"].text},
          {runs["completed"].text}};
}

std::vector<Cell> runRow(const Json& run) {
  return {{run["choreography"].text},        {run["id"].text},      {run["key"].text, Tone::Strong},
          observedStatus(run["status"]),     {run["outcome"].text}, timeCell(run["startedAt"]),
          {joinedTexts(run["findingKinds"])}};
}

std::vector<Cell> stepRow(const Json& step) {
  std::vector<std::string> notes;
  if (step["declared"].text == "false") notes.emplace_back("undeclared");
  if (step["evidence"].text == "inferred") notes.emplace_back("inferred");
  if (!step["awaiting"].children.empty()) notes.push_back("awaits " + joinedTexts(step["awaiting"], {}, " / "));
  if (!step["dueAt"].isNull()) notes.push_back("due " + timeCell(step["dueAt"]).text);
  return {{step["application"].text, Tone::Strong}, {step["consumer"].text},
          {step["message"]["type"].text},           {step["message"]["id"].text},
          observedStatus(step["status"]),           millisecondsCell(step["handoffMs"]),
          millisecondsCell(step["handlerMs"]),      {step["retries"].text == "0" ? "" : step["retries"].text},
          {joinedTexts(step["emitted"], "type")},   {fmt::to_string(fmt::join(notes, "; "))}};
}

void printRun(const Json& run) {
  fmt::print("{}\n",
             paint(run["choreography"].text + ' ' + run[run["key"].isNull() ? "id" : "key"].text, Tone::Strong));
  Columns summary;
  const auto add = [&](const char* label, Cell cell) {
    if (!cell.text.empty()) summary.add({{label, Tone::Faint}, std::move(cell)});
  };
  add("authority", {"reconstructed from observations; not stored state"});
  add("status", observedStatus(run["status"]));
  add("outcome", {run["outcome"].text});
  add("run", {run["id"].text});
  add("trace", {run["traceId"].text});
  add("started", timeCell(run["startedAt"]));
  add("lasted", millisecondsCell(run["durationMs"]));
  summary.print("  ");

  Columns steps{
      {"APPLICATION", "CONSUMER", "ON", "MESSAGE", "STATUS", "HAND-OFF", "HANDLER", "RETRIES", "EMITTED", "NOTE"}};
  for (const Json& step : run["steps"].children) steps.add(stepRow(step));
  steps.printUnder("Steps");
  Columns findings;
  for (const Json& one : run["findings"].children) {
    findings.add({{one["kind"].text, observedStatus(one["severity"]).tone}, {one["text"].text}});
  }
  findings.printUnder("Findings");
}

}  // namespace

Exit listChoreographies(const ChoreographyOptions& options) {
  Api{options}.printList("/v1/choreographies", {.all = true},
                         {{"CHOREOGRAPHY", "KEY", "SERVICES", "RUNNING", "OVERDUE", "FAILED", "COMPLETED"},
                          choreographyRow,
                          "No choreographies."});
  return Exit::Success;
}

Exit removeChoreography(const ChoreographyOptions& options) {
  Api{options}.ask({.method = "DELETE", .target = choreographyPath(options.choreography)});
  printDocument(options.json ? fmt::format(R"({{"removed":{}}})", jsonString(options.choreography))
                             : fmt::format("{} and its runs are removed.", options.choreography));
  return Exit::Success;
}

Exit listRuns(const RunsOptions& options) {
  Api{options}.printList(
      runsTarget(options), options.paging,
      {{"CHOREOGRAPHY", "RUN", "KEY", "OBSERVED AS", "OUTCOME", "STARTED", "FINDINGS"}, runRow, "No runs."});
  return Exit::Success;
}

Exit showRun(const RunsOptions& options) {
  Api api{options};
  const Json found = api.get(runsTarget(options));
  const std::vector<Json>& runs = found["items"].children;
  if (runs.empty()) {
    throw Refused{{"not_found", fmt::format("no run of {} has the key, message id or trace id `{}`",
                                            options.choreography, options.search)}};
  }
  if (runs.size() > 1)
    fmt::print(stderr, "Several runs match, and this is the newest. `skald runs list --search` lists them.\n");
  const Json run = api.get(choreographyPath(options.choreography) + "/runs/" + client::escape(runs.front()["id"].text));
  options.json ? printDocument(run.dump()) : printRun(run);
  return Exit::Success;
}

}  // namespace skald::cli
