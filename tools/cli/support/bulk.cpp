#include "tools/cli/support/bulk.hpp"

#include <fmt/format.h>

#include <map>

namespace skald::cli {
namespace {

void printVerdict(const Json& item, bool dryRun) {
  std::string name;
  for (const char* field : {"id", "type", "saga", "key"}) {
    if (!item[field].text.empty()) name += printable(item[field].text) + "  ";
  }
  if (item["outcome"].text != "rejected") return fmt::print("{}selected\n", name);
  fmt::print("{}{}: {}\n", name, paint(dryRun ? "would be refused" : "refused", Tone::Bad),
             printable(describeError(item["error"])));
}

}  // namespace

std::string changeFields(const ChangeOptions& options) {
  return fmt::format(R"("reason":{},"dryRun":{})", jsonString(options.reason), options.dryRun);
}

bool isSelectionClear(const ChangeOptions& options, std::string_view argument, bool isNamed, bool isFiltered) {
  if (isNamed != (isFiltered || options.all)) return true;
  printError(fmt::format("give either {}, or filters or --all", argument));
  return false;
}

BulkSummary changeInBulk(Api& api, const ChangeOptions& options, const std::string& target, const std::string& body,
                         std::string_view noun) {
  BulkSummary summary;
  std::map<std::string, std::size_t> outcomes;
  std::vector<std::string> listed;
  const auto note = [&](const Json& item) {
    const bool isRefused = item["outcome"].text == "rejected";
    ++(isRefused ? summary.refused : summary.accepted);
    ++outcomes[item["outcome"].text];
    if (!isRefused && !options.dryRun) return;
    options.json ? listed.push_back(item.dump()) : printVerdict(item, options.dryRun);
  };
  api.forEachItem(target, {.all = true}, note, body);

  const std::size_t matched = summary.accepted + summary.refused;
  std::vector<std::string> counts;
  counts.reserve(outcomes.size());
  for (const auto& [outcome, count] : outcomes) {
    counts.push_back(options.json ? fmt::format("{}:{}", jsonString(outcome), count)
                                  : fmt::format(", {} {}", count, outcome == "rejected" ? "refused" : outcome));
  }
  if (options.json) {
    printDocument(fmt::format(R"({{"matched":{},"dryRun":{},"outcomes":{{{}}},"items":[{}]}})", matched, options.dryRun,
                              fmt::join(counts, ","), fmt::join(listed, ",")));
  } else if (options.dryRun) {
    printDocument(fmt::format("{} matched. This was a dry run, so nothing has changed.", counted(matched, noun)));
  } else {
    printDocument(fmt::format("{} matched{}.", counted(matched, noun), fmt::join(counts, "")));
  }
  return summary;
}

}  // namespace skald::cli
