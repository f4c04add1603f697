#include <fmt/format.h>

#include "runtime/core/time.hpp"
#include "tools/cli/arguments/menu.hpp"
#include "tools/cli/commands/version_commands.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {

void addClientOptions(CLI::App& app, ClientOptions& options) {
  app.add_option("--server", options.server, "The server; also from SKALD_SERVER")
      ->envname("SKALD_SERVER")
      ->type_name("URL")
      ->capture_default_str();
  app.add_option("--token", options.token, "The access token; safer from SKALD_TOKEN")
      ->envname("SKALD_TOKEN")
      ->type_name("TOKEN");
  app.add_option("--ca-file", options.caFile, "Trust these certificates for https; also from SKALD_CA_FILE")
      ->envname("SKALD_CA_FILE")
      ->type_name("FILE");
  app.add_flag("--json", options.json, "Print JSON");
}

CLI::Validator countFromOne() {
  const auto isCount = [](const std::string& text) {
    return !text.empty() && text.size() < 10 && text[0] != '0' &&
           text.find_first_not_of("0123456789") == std::string::npos;
  };
  return accepting(isCount, "a number from 1");
}

std::vector<CLI::Option*> addPaging(CLI::App& app, Paging& paging) {
  auto* limit = app.add_option("--limit", paging.limit, "Show at most this many")
                    ->check(countFromOne())
                    ->type_name("N")
                    ->capture_default_str();
  return {limit, app.add_option("--after", paging.after, "Continue an earlier list")->type_name("CURSOR"),
          app.add_flag("--all", paging.all, "Show every page")->excludes(limit)};
}

namespace {

CLI::Validator aDuration() {
  return accepting([](const std::string& text) { return parseDuration(text) > Duration::zero(); },
                   "a duration such as 90s");
}

void addInstanceFilters(CLI::App& app, InstanceSelection& selection, CLI::Option* saga,
                        const std::string& versionFlag = "--on-version") {
  addText(app, versionFlag, selection.version, "N", "Only those on this version")->check(countFromOne())->needs(saga);
  addText(app, "--state", selection.state, "STATE", "Only those in this state")->needs(saga);
  addChoice(app, "--status", selection.status, "Only those with this status",
            {"running", "compensating", "stuck", "paused", "succeeded", "failed"});
  const auto isPair = [](const std::string& text) {
    return text.find('=') > 0 && text.find('=') < text.size() - 1 && !text.empty();
  };
  app.add_option("--where", selection.where, "Only those with this value in a unique or indexed field")
      ->check(accepting(isPair, "FIELD=VALUE"))
      ->type_name("FIELD=VALUE")
      ->needs(saga);
  addChoice(app, "--only", selection.only,
            "Manual work, a breached deadline, an undone call with no answer, or no end yet",
            {"manual", "breached", "unanswered", "unfinished"});
  addText(app, "--older-than", selection.olderThan, "DURATION", "Only those that have been in their state this long")
      ->check(aDuration());
}

void addLetterFilters(CLI::App& app, DeadLetterSelection& selection) {
  addText(app, "--saga", selection.saga, "NAME", "Only those of this saga");
  addText(app, "--key", selection.key, "KEY", "Only those of this instance");
  addText(app, "--type", selection.type, "TYPE", "Only those of this message type");
  addText(app, "--code", selection.code, "CODE", "Only those with this error code");
}

/// Gives `--dry-run`.
CLI::Option* addChangeOptions(CLI::App& app, ChangeOptions& options) {
  app.add_flag("--all", options.all, "All of them, with no filter");
  addText(app, "--reason", options.reason, "TEXT", "Why, for the audit trail");
  auto* dryRun = app.add_flag("--dry-run", options.dryRun, "Change nothing, and list what would be affected");
  addClientOptions(app, options);
  return dryRun;
}

Exit sendOneOrMany(const SendOptions& options) {
  if (options.data) return send(options);
  if (!options.file.empty() || !isTerminal(stdin)) return sendLines(options);
  printError("give a TYPE and its JSON, or --file, or pipe lines in. See `skald send --help`");
  return Exit::BadUsage;
}

void addDeploy(Menu& menu) {
  auto [app, options] = menu.add("deploy", "Add sagas, new versions or choreographies to a running server", deploy);
  addPaths(app, options.paths, "Source files, folders or bytecode files");
  addClientOptions(app, options);
  app.footer(examples({"skald deploy order_v2.saga"}));
}

void addVersions(Menu& menu) {
  auto [listing, query] = menu.add("versions", "List the stored versions and count their instances", listVersions);
  listing.add_option("SAGA", query.saga, "Only those of this saga")->type_name("");
  addClientOptions(listing, query);
  listing.footer(examples({"skald versions Order"}));
  for (auto [app, options] : {menu.add("activate", "Make new instances take a version", activate),
                              menu.add("retire", "Take a version whose instances have finished out of use", retire)}) {
    addRequired(app, "SAGA", options.saga, "The saga's name");
    app.add_option("VERSION", options.version, "The version's number")
        ->required()
        ->check(countFromOne())
        ->type_name("");
    addClientOptions(app, options);
    app.footer(examples({fmt::format("skald {} Order 1", app.get_name())}));
  }
}

void addMigrate(Menu& menu) {
  auto [app, options] = menu.add("migrate", "Move unfinished instances to a higher version", migrate);
  addRequired(app, "SAGA", options.saga, "The saga's name");
  app.add_option("--to", options.to, "The version to move them to")->required()->check(countFromOne())->type_name("N");
  app.add_flag("--dry-run", options.dryRun, "Try each instance, and change nothing");
  addInstanceFilters(app, options, app.get_option("SAGA"), "--from");
  app.add_option("--key", options.key, "Only this instance")
      ->check(notEmpty())
      ->type_name("KEY")
      ->excludes("--where", "--only", "--older-than");
  addClientOptions(app, options);
  app.footer(
      examples({"skald migrate Order --to 2 --dry-run", "skald migrate Order --to 3 --from 1 --state Charging"}));
}

void addSend(Menu& menu) {
  auto [app, options] = menu.add("send", "Send a message, or a file of them", sendOneOrMany);
  app.add_option("TYPE", options.type, "The type of the message, or of every line")->type_name("");
  auto* data = app.add_option("JSON", options.data, "Its data; without it, lines are read")->type_name("");
  app.add_option("--id", options.id, "The message id, which makes a repeat harmless")
      ->check(notEmpty())
      ->type_name("ID")
      ->needs(data);
  auto* wait =
      addChoice(app, "--wait", options.wait, "Wait for a final state, or for the saga's reply", {"final", "reply"})
          ->needs(data);
  app.add_option("--timeout", options.timeout, "How long to wait")
      ->check(aDuration())
      ->type_name("DURATION")
      ->capture_default_str()
      ->needs(wait);
  app.add_option("--file", options.file, "JSON Lines, a message a line; standard input by default")
      ->check(notEmpty())
      ->type_name("FILE")
      ->excludes(data);
  addClientOptions(app, options);
  app.footer(examples({R"(skald send CancelRequested '{"orderId": "o-1"}' --id cancel-1 --wait final)",
                       R"(skald send --file messages.jsonl          # lines of {"type": ..., "id": ..., "data": ...})",
                       "skald send OrderSubmitted < orders.jsonl  # lines of data"}));
}

void addOrder(CLI::App& app, std::string& order) {
  addChoice(app, "--order", order, "Which come first; the oldest by default", {"oldest", "newest"});
}

void addList(Menu& menu) {
  auto [app, options] = menu.add("list", "List the hosted sagas, or the instances of one", list);
  auto* saga =
      app.add_option("SAGA", options.saga, "The saga whose instances to list")->check(notEmpty())->type_name("");
  addInstanceFilters(app, options, saga);
  addText(app, "--key", options.withKey, "KEY", "Only those with this key, in any saga");
  addText(app, "--trace", options.trace, "ID", "Only those with a step in this trace");
  addOrder(app, options.order);
  addPaging(app, options.paging);
  addClientOptions(app, options);
  app.footer(examples({"skald list", "skald list --status stuck", "skald list Order --only unfinished --older-than 7d",
                       "skald list Fulfilment --where customerId=c-1"}));
}

void addInstanceCommands(Menu& menu) {
  for (auto [app, options] : {menu.add("show", "Show an instance: its state, data, calls and timers", show),
                              menu.add("history", "Show the audit trail of an instance", history)}) {
    addRequired(app, "SAGA", options.saga, "The saga's name");
    addRequired(app, "KEY", options.key, "The instance's key");
    addClientOptions(app, options);
    app.footer(examples({fmt::format("skald {} Order o-1", app.get_name())}));
  }
}

void addDeadLetters(Menu& menu) {
  CLI::App& parent = *menu.root.add_subcommand("dead-letters", "Inspect, replay or discard messages that were refused");
  parent.group("Commands")->require_subcommand(0, 1);
  parent.footer(examples({"skald dead-letters list --saga Order", "skald dead-letters replay ID"}));

  auto [listing, query] = menu.addUnder(parent, "list", "List dead letters", listDeadLetters);
  addLetterFilters(listing, query);
  addOrder(listing, query.order);
  addPaging(listing, query.paging);
  addClientOptions(listing, query);

  const auto grouping = menu.addUnder(parent, "groups", "Count them by saga, type and error code", groupDeadLetters);
  addLetterFilters(grouping.app, grouping.options);
  addClientOptions(grouping.app, grouping.options);

  const auto showing = menu.addUnder(parent, "show", "Show one, with its data and attempts", showDeadLetter);
  addRequired(showing.app, "ID", showing.options.id, "The dead letter's id");
  addClientOptions(showing.app, showing.options);

  const auto replaying = menu.addUnder(parent, "replay", "Offer messages again, or resume calls", replayDeadLetter);
  for (auto [app, options] : {replaying, menu.addUnder(parent, "discard", "Delete them for good", discardDeadLetter)}) {
    auto* id = addText(app, "ID", options.id, "", "One dead letter; without it, give filters or --all");
    addLetterFilters(app, options);
    addChangeOptions(app, options)->excludes(id);
  }
  addText(replaying.app, "--data", replaying.options.data, "JSON", "Corrected data for the message")->needs("ID");
}

Command<RepairOptions> addRepair(Menu& menu, CLI::App& parent, const std::string& action, const std::string& summary) {
  auto [app, options] = menu.addUnder(parent, action, summary, repair);
  options.action = action;
  auto* saga = addText(app, "SAGA", options.saga, "", "The saga's name")->required();
  auto* key = addText(app, "KEY", options.key, "", "One instance; without it, give filters or --all");
  addText(app, "--revision", options.revision, "N", "Refuse unless the instance is at this revision")->needs(key);
  addInstanceFilters(app, options, saga);
  addChangeOptions(app, options);
  return {app, options};
}

void addRepairs(Menu& menu) {
  addRepair(menu, menu.root, "pause", "Hold the messages and timers of instances");
  addRepair(menu, menu.root, "resume", "Let paused instances go on");
  CLI::App& parent = *menu.root.add_subcommand("repair", "Change instances by hand, one or many at a time");
  parent.group("Commands")->require_subcommand(0, 1);
  parent.footer(examples({"skald repair skip Order o-1 --revision 7 --reason 'refunded by hand'",
                          "skald repair retry Order --status stuck --dry-run"}));
  addRepair(menu, parent, "retry", "Try again what it is stuck on");
  addRepair(menu, parent, "skip", "Go on without what it is stuck on");
  const auto editing = addRepair(menu, parent, "edit", "Set fields of its data");
  addText(editing.app, "--data", editing.options.data, "JSON", "The fields and their new values")->required();
  for (auto [app, options] : {addRepair(menu, parent, "move", "Go to a state, as `goto` would"),
                              addRepair(menu, parent, "compensate", "Run its undos, then go to a state")}) {
    addText(app, "--to", options.to, "STATE", "The state to go to")->required();
  }
  addRepair(menu, parent, "terminate", "End it as failed where it is, with no undo");

  auto [app, options] = addRepair(menu, menu.root, "erase", "Remove the data and payloads of finished instances");
  app.add_flag("--force", options.force, "Give up on unanswered calls, held messages and subscribers");
  app.add_flag("--no-scrub", options.noScrub, "Leave the bytes on disk until the next scrub");
  app.footer(examples(
      {"skald erase Order o-1 --reason 'asked by the customer'", "skald erase Order --older-than 90d --dry-run"}));
}

void addUpkeep(Menu& menu) {
  const auto scrubbing = menu.add("scrub", "Rewrite the database, so that nothing erased is left in it", scrub);
  addClientOptions(scrubbing.app, scrubbing.options);

  const auto copying = menu.add("backup", "Copy the database of a running server", backup);
  addRequired(copying.app, "FILE", copying.options.file, "A new file on this machine");
  addClientOptions(copying.app, copying.options);
  copying.app.footer("The copy leaves out choreographies and their observations, which are in observations.db.\n\n" +
                     examples({"skald backup monday.db"}));

  auto [app, options] = menu.add("audit", "Print the audit trail of all instances", exportAudit);
  addChoice(app, "--format", options.format, "How to print it", {"jsonl", "csv"});
  app.add_option("--after", options.after, "Continue after the record with this cursor")->type_name("CURSOR");
  addClientOptions(app, options);
  app.footer(examples({"skald audit --format csv > audit.csv", "skald audit --after 5120 >> audit.jsonl"}));
}

}  // namespace

void addClientCommands(Menu& menu) {
  addDeploy(menu);
  addVersions(menu);
  addMigrate(menu);
  addSend(menu);
  addList(menu);
  addInstanceCommands(menu);
  addDeadLetters(menu);
  addRepairs(menu);
  addUpkeep(menu);
  addChoreographyCommands(menu);
}

}  // namespace skald::cli
