#include <fmt/format.h>

#include <array>

#include "compiler/table/render_table.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/api.hpp"

namespace skald::cli {
namespace {

constexpr std::array<std::string_view, 3> auditFigures{"cursor", "time", "revision"};
constexpr std::array<std::string_view, 11> auditTexts{"saga",    "key",       "from",  "to",     "status", "outcome",
                                                      "message", "messageId", "actor", "reason", "traceId"};

std::string csvLineOf(const Json& record) {
  std::string line;
  for (const std::string_view field : auditFigures) line += printable(record[field].text) + ',';
  for (const std::string_view field : auditTexts) line += compiler::table::csvText(printable(record[field].text)) + ',';
  line.pop_back();
  return line;
}

}  // namespace

Exit exportAudit(const AuditOptions& options) {
  const bool isCsv = options.format == "csv" && !options.json;
  // What continues an export is appended to it.
  if (isCsv && options.after.empty()) fmt::print("{},{}\n", fmt::join(auditFigures, ","), fmt::join(auditTexts, ","));
  Api{options}.forEachItem("/v1/audit", {.after = options.after, .all = true}, [&](const Json& record) {
    fmt::print("{}\n", isCsv ? csvLineOf(record) : printable(record.dump()));
  });
  return Exit::Success;
}

}  // namespace skald::cli
