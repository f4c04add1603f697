#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {
namespace {

std::vector<Cell> historyRow(const Json& record) {
  const std::string& from = record["from"].text;
  const std::string& to = record["to"].text;
  return {{record["revision"].text},
          timeCell(record["time"]),
          {record["message"].text, Tone::Strong},
          statusCell(record["outcome"]),
          {from == to || from.empty() ? to : fmt::format("{} -> {}", from, to)},
          statusCell(record["status"]),
          {record["actor"].text},
          {record["reason"].text}};
}

}  // namespace

Exit history(const InstanceOptions& options) {
  Api{options}.printList(
      instancePath(options) + "/history", {.all = true},
      {{"REV", "TIME", "MESSAGE", "OUTCOME", "STATE", "STATUS", "ACTOR", "REASON"}, historyRow, "No history."});
  return Exit::Success;
}

}  // namespace skald::cli
