#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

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
  summary.print("  ");
  fieldColumns(message["data"]).printUnder("Data");

  Columns attempts{{"ATTEMPT", "TIME", "ERROR"}};
  for (const Json& one : letter["attempts"].children) {
    attempts.add({{one["number"].text}, timeCell(one["time"]), {one["error"].text}});
  }
  attempts.printUnder("Attempts");
}

}  // namespace

Exit listDeadLetters(const DeadLetterQuery& options) {
  std::string target = "/v1/dead-letters";
  addParameter(target, "saga", options.saga);
  addParameter(target, "key", options.key);
  addParameter(target, "type", options.type);
  addParameter(target, "code", options.code);
  Api{options}.printList(target, options.paging,
                         {{"ID", "TIME", "TYPE", "SAGA", "KEY", "ERROR"}, deadLetterRow, "No dead letters."});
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
  client::Request request{.method = "POST", .target = deadLetterPath(options.id) + "/replay"};
  if (options.data) request.body = fmt::format(R"({{"data":{}}})", messageData(*options.data));
  Api api{options};
  return api.printReceipt(api.ask(request).body);
}

Exit discardDeadLetter(const DeadLetterOptions& options) {
  Api{options}.ask({.method = "DELETE", .target = deadLetterPath(options.id)});
  printDocument(options.json ? fmt::format(R"({{"discarded":{}}})", jsonString(options.id))
                             : "Discarded " + printable(options.id));
  return Exit::Success;
}

}  // namespace skald::cli
