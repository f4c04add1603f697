#include <fmt/format.h>

#include "runtime/config/config.hpp"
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
  // Opening it would make an empty one.
  std::error_code unreadable;
  if (!std::filesystem::exists(std::filesystem::path{options.data} / "skald.db", unreadable)) {
    throw Refused{{"not_found", fmt::format("{} is not a data folder: it has no skald.db", options.data)}};
  }
  Mailbox mailbox;
  const auto source = openSqliteStore(options.data, mailbox.executor()).value();
  const Imported moved = importIntoPostgres(*source, [&] { mailbox.runNext(); }, *config.store).value();
  printDocument(fmt::format(
      fmt::runtime(
          options.json
              ? R"({{"definitions":{},"instances":{},"auditRecords":{},"commands":{},"events":{},"deadLetters":{}}})"
              : "Copied and checked. Definitions: {}, instances: {}, audit records: {}, commands: {}, events: {}, "
                "dead letters: {}.\nThe folder still has its data. Run no server on it again."),
      moved.definitions, moved.instances, moved.records, moved.commands, moved.events, moved.deadLetters));
  return Exit::Success;
}

}  // namespace skald::cli
