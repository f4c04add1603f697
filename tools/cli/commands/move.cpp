#include <fmt/format.h>

#include "runtime/choreography/copying.hpp"
#include "runtime/config/config.hpp"
#include "runtime/server/choreographies/links.hpp"
#include "runtime/store/common/mailbox.hpp"
#include "runtime/store/postgres/import.hpp"
#include "runtime/store/sqlite/sqlite_store.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

Exit moveStore(const MoveOptions& options) {
  const Config config = loadConfig(options.config).value();
  if (!config.store) {
    throw Refused{
        {"invalid_config", fmt::format("{} has no `store`, which names the database to move to", options.config)}};
  }
  const auto has = [&](std::string_view file) {
    std::error_code unreadable;
    return std::filesystem::exists(std::filesystem::path{options.data} / file, unreadable);
  };
  // Opening it would make an empty one.
  if (!has("skald.db")) {
    throw Refused{{"not_found", fmt::format("{} is not a data folder: it has no skald.db", options.data)}};
  }
  Mailbox mailbox;
  const auto source = openSqliteStore(options.data, mailbox.executor()).value();
  std::int64_t observed = 0;
  const auto copyObservations = [&] {
    if (!has("observations.db")) return;
    observed = choreography::copyObservations(*server::linkToSqlite(options.data, choreography::SqlLink::Access::Write),
                                              *server::linkToPostgres(*config.store));
  };
  const Imported moved =
      importIntoPostgres(*source, [&] { mailbox.runNext(); }, *config.store, copyObservations).value();
  constexpr std::string_view asJson =
      R"({{"definitions":{},"instances":{},"auditRecords":{},"commands":{},"events":{},"deadLetters":{},"observed":{}}})";
  constexpr std::string_view asText =
      "Copied and checked. Definitions: {}, instances: {}, audit records: {}, commands: {}, events: {}, "
      "dead letters: {}, observed messages: {}.\nThe folder still has its data. Run no server on it again.";
  printDocument(fmt::format(fmt::runtime(options.json ? asJson : asText), moved.definitions, moved.instances,
                            moved.records, moved.commands, moved.events, moved.deadLetters, observed));
  return Exit::Success;
}

}  // namespace skald::cli
