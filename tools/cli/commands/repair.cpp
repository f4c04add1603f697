#include <fmt/format.h>

#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/bulk.hpp"

namespace skald::cli {
namespace {

std::string repairBody(const RepairOptions& options) {
  std::string body =
      fmt::format(R"({{"action":"{}",{},"force":{})", options.action, changeFields(options), options.force);
  if (!options.to.empty()) body += R"(,"state":)" + jsonString(options.to);
  if (!options.revision.empty()) body += R"(,"revision":)" + jsonString(options.revision);
  if (options.data) body += R"(,"data":)" + messageData(*options.data);
  return body + '}';
}

BulkSummary repairOne(Api& api, const RepairOptions& options) {
  const std::string target = fmt::format("{}/{}/repair", instancesPath(options.saga), client::escape(options.key));
  const Json receipt = api.ask({.method = "POST", .target = target, .body = repairBody(options)}).body;
  if (options.dryRun && !options.json) {
    printDocument("It would be applied. This was a dry run, so nothing has changed.");
    return {.accepted = 1};
  }
  return api.printReceipt(receipt) == Exit::Success ? BulkSummary{.accepted = 1} : BulkSummary{.refused = 1};
}

BulkSummary repairMany(Api& api, const RepairOptions& options) {
  std::string target = "/v1/repairs";
  addSelection(target, options);
  return changeInBulk(api, options, target, repairBody(options), "instance");
}

void askForScrub(Api& api) { api.ask({.method = "POST", .target = "/v1/scrub", .timeout = std::chrono::hours{12}}); }

constexpr std::string_view scrubbedNotice = "Scrubbed the store's files.";

}  // namespace

Exit repair(const RepairOptions& options) {
  if (!isSelectionClear(options, "a KEY", !options.key.empty(), options.isFiltered())) return Exit::BadUsage;
  if (options.reason.empty() && !options.dryRun) {
    printError("--reason is required: the audit trail keeps why this was done");
    return Exit::BadUsage;
  }
  Api api{options};
  const BulkSummary summary = options.key.empty() ? repairMany(api, options) : repairOne(api, options);
  if (options.action == "erase" && summary.accepted > 0 && !options.dryRun && !options.noScrub) {
    try {
      askForScrub(api);
    } catch (const Refused& refusal) {
      if (refusal.problem.code == "left_to_database") {
        if (!options.json) printDocument(fmt::format("Not scrubbed, as {}.", refusal.what()));
        return exitOf(summary.refused == 0);
      }
      printError(fmt::format("the erased bytes stay on disk until `skald scrub` succeeds: {}", refusal.what()));
      return Exit::BadInput;
    }
    if (!options.json) printDocument(scrubbedNotice);
  }
  return exitOf(summary.refused == 0);
}

Exit scrub(const ClientOptions& options) {
  Api api{options};
  askForScrub(api);
  printDocument(options.json ? R"({"scrubbed":true})" : scrubbedNotice);
  return Exit::Success;
}

}  // namespace skald::cli
