#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/bulk.hpp"

namespace skald::cli {
namespace {

std::string deadLetterPath(const std::string& id) { return "/v1/dead-letters/" + client::escape(id); }

std::vector<Cell> deadLetterRow(const Json& letter) {
  return {{letter["id"].text, Tone::Strong},
          timeCell(letter["time"]),
          {letter["message"]["type"].text},
          {letter["saga"].text},
          {letter["key"].text},
          {describeError(letter["error"])}};
}

void printDeadLetter(const Json& letter) {
  const Json& message = letter["message"];
  fmt::print("{}\n", paint("Dead letter " + letter["id"].text, Tone::Strong));
  Columns summary;
  const auto add = [&](const char* label, Cell cell) {
    if (!cell.text.empty()) summary.add({{label, Tone::Faint}, std::move(cell)});
  };
  add("error", {describeError(letter["error"]), Tone::Bad});
  add("time", timeCell(letter["time"]));
  add("kind", {letter["kind"].text});
  add("type", {message["type"].text});
  add("message id", {message["id"].text});
  add("saga", {letter["saga"].text});
  add("key", {letter["key"].text});
  if (!letter["withheld"].isNull()) add("data", {"needs the role `inspect`"});
  summary.print("  ");
  fieldColumns(message["data"]).printUnder("Data");

  Columns attempts{{"ATTEMPT", "TIME", "ERROR"}};
  for (const Json& one : letter["attempts"].children) {
    attempts.add({{one["attempt"].text}, timeCell(one["time"]), {one["error"].text}});
  }
  const std::string& omitted = letter["attemptsOmitted"].text;
  attempts.printUnder(omitted.empty() ? "Attempts"
                                      : fmt::format("Attempts ({} in all, {} not kept)",
                                                    letter["attempts"].children.back()["attempt"].text, omitted));
}

std::vector<Cell> groupRow(const Json& group) {
  return {{group["count"].text, Tone::Strong},
          {group["saga"].text},
          {group["type"].text},
          timeCell(group["first"]),
          timeCell(group["last"]),
          {describeError(group["error"])}};
}

std::string filtered(std::string target, const DeadLetterSelection& selection) {
  addParameter(target, "saga", selection.saga);
  addParameter(target, "key", selection.key);
  addParameter(target, "type", selection.type);
  addParameter(target, "code", selection.code);
  return target;
}

bool namesLettersClearly(const DeadLetterOptions& options) {
  if (!isSelectionClear(options, "an ID", !options.id.empty(), options.isFiltered())) return false;
  if (!options.id.empty() || options.dryRun || !options.reason.empty()) return true;
  printError("--reason is required with filters or --all");
  return false;
}

Exit changeLetters(const DeadLetterOptions& options, const std::string& path) {
  Api api{options};
  const std::string body = fmt::format("{{{}}}", changeFields(options));
  return exitOf(changeInBulk(api, options, filtered(path, options), body, "dead letter").refused == 0);
}

}  // namespace

Exit listDeadLetters(const DeadLetterQuery& options) {
  std::string target = filtered("/v1/dead-letters", options);
  addParameter(target, "order", options.order);
  Api{options}.printList(target, options.paging,
                         {{"ID", "TIME", "TYPE", "SAGA", "KEY", "ERROR"}, deadLetterRow, "No dead letters."});
  return Exit::Success;
}

Exit groupDeadLetters(const DeadLetterQuery& options) {
  const Json groups = Api{options}.get(filtered("/v1/dead-letter-groups", options));
  Columns columns{{"COUNT", "SAGA", "TYPE", "FIRST", "LAST", "LATEST ERROR"}};
  for (const Json& group : groups["items"].children) columns.add(groupRow(group));
  if (options.json || columns.empty()) {
    printDocument(options.json ? groups.dump() : "No dead letters.");
  } else {
    columns.print();
  }
  return Exit::Success;
}

Exit showDeadLetter(const DeadLetterOptions& options) {
  const Json letter = Api{options}.get(deadLetterPath(options.id));
  if (options.json) {
    printDocument(letter.dump());
  } else {
    printDeadLetter(letter);
  }
  return Exit::Success;
}

Exit replayDeadLetter(const DeadLetterOptions& options) {
  if (!namesLettersClearly(options)) return Exit::BadUsage;
  if (options.id.empty()) return changeLetters(options, "/v1/dead-letter-replays");
  const std::string data = options.data ? R"(,"data":)" + messageData(*options.data) : "";
  const client::Request request{.method = "POST",
                                .target = deadLetterPath(options.id) + "/replay",
                                .body = fmt::format("{{{}{}}}", changeFields(options), data)};
  Api api{options};
  return api.printReceipt(api.ask(request).body);
}

Exit discardDeadLetter(const DeadLetterOptions& options) {
  if (!namesLettersClearly(options)) return Exit::BadUsage;
  if (options.id.empty()) return changeLetters(options, "/v1/dead-letter-discards");
  std::string target = deadLetterPath(options.id);
  addParameter(target, "reason", options.reason);
  Api{options}.ask({.method = "DELETE", .target = target});
  printDocument(options.json ? fmt::format(R"({{"discarded":{}}})", jsonString(options.id))
                             : "Discarded " + printable(options.id));
  return Exit::Success;
}

}  // namespace skald::cli
