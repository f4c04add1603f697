// The command line: which commands and flags there are, and their help. What they do is in commands/.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <memory>

#include "runtime/core/result.hpp"
#include "runtime/core/time.hpp"
#include "tools/cli/commands/commands.hpp"
#include "tools/cli/commands/version_commands.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

/// What the arguments ask for. It runs only once all of them have been accepted.
struct Invocation {
  std::function<Exit()> run;
  bool json = false;
};

/// A subcommand and the options that its arguments fill in.
template <class Options>
struct Command {
  CLI::App& app;
  Options& options;
};

std::string examples(std::initializer_list<std::string_view> lines) {
  return fmt::format("Examples:\n  {}", fmt::join(lines, "\n  "));
}

CLI::Validator accepting(std::function<bool(const std::string&)> accepts, const std::string& expected) {
  return CLI::Validator{[accepts = std::move(accepts), expected](const std::string& text) {
                          return accepts(text) ? "" : fmt::format("expected {}, found `{}`", expected, text);
                        },
                        ""};
}

CLI::Validator notEmpty() {
  return accepting([](const std::string& text) { return !text.empty(); }, "a value");
}

CLI::Option* addChoice(CLI::App& app, const std::string& flag, std::string& value, const std::string& help,
                       const std::vector<std::string>& choices) {
  const auto isChoice = [choices](const std::string& text) { return std::ranges::count(choices, text) == 1; };
  const std::string listed = fmt::to_string(fmt::join(choices, "|"));
  return app.add_option(flag, value, help)
      ->transform([](const std::string& text) { return CLI::detail::to_lower(text); })
      ->check(accepting(isChoice, listed))
      ->type_name(listed)
      ->capture_default_str();
}

void addPaths(CLI::App& app, auto& paths, const std::string& help) {
  app.add_option("PATH", paths, help)->required()->type_name("");
}

void addRequired(CLI::App& app, const std::string& name, std::string& value, const std::string& help) {
  app.add_option(name, value, help)->required()->check(notEmpty())->type_name("");
}

void addNumber(CLI::App& app, const std::string& flag, std::uint32_t& value, std::uint32_t least, std::uint32_t most,
               const std::string& help) {
  const auto fits = [=](const std::string& text) {
    const bool isNumber = !text.empty() && text.size() <= 10 && (text == "0" || text[0] != '0') &&
                          text.find_first_not_of("0123456789") == std::string::npos;
    return isNumber && std::stoull(text) >= least && std::stoull(text) <= most;
  };
  app.add_option(flag, value, help)
      ->check(accepting(fits, fmt::format("a number from {} to {}", least, most)))
      ->type_name("N")
      ->capture_default_str();
}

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

CLI::Validator aDuration() {
  return accepting([](const std::string& text) { return parseDuration(text) > Duration::zero(); },
                   "a duration such as 90s");
}

// An empty filter, such as an unset shell variable gives, would select everything.
CLI::Option* addText(CLI::App& app, const std::string& flag, auto& value, const std::string& name,
                     const std::string& help) {
  return app.add_option(flag, value, help)->check(notEmpty())->type_name(name);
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

/// Leaves out the library's notes on which flags need or exclude others: a wrong use is told that.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(28);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_type_name();
    return option->get_type_size() == 0 || value.empty() ? "" : ' ' + value;
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    const std::string usual = option->get_default_str();
    return option->get_description() + (usual.empty() ? "" : fmt::format(" (default: {})", usual));
  }
};

class CommandLine {
 public:
  CommandLine() {
    root_.set_version_flag("--version", "skald " SKALD_VERSION, "Print the version");
    root_.set_help_flag("-h,--help", "Print this help");
    root_.require_subcommand(0, 1);
    root_.formatter(std::make_shared<HelpFormatter>());
    addCheck();
    addExplain();
    addTest();
    addVerify();
    addTable();
    addGraph();
    addCompile();
    addRun();
    addToken();
    addDiff();
    addDeploy();
    addVersions();
    addMigrate();
    addSend();
    addList();
    addInstanceCommands();
    addDeadLetters();
    addRepairs();
    addUpkeep();
    root_.footer(
        examples({"skald test order.saga", "skald run order.saga", "skald show Order o-1", "skald send --help"}) +
        "\n\nExit status: 0 on success, 1 when the input is at fault, 2 on wrong usage.");
  }

  Invocation parse(int argc, const char* const* argv) {
    try {
      root_.parse(argc, argv);
      if (invocation_.run) return invocation_;
      fmt::print(stderr, "{}", root_.help());
    } catch (const CLI::Success& request) {
      root_.exit(request);
      return {[] { return Exit::Success; }};
    } catch (const CLI::ParseError& error) {
      printUsageError(error);
    }
    return {[] { return Exit::BadUsage; }};
  }

 private:
  void printUsageError(const CLI::ParseError& error) const {
    std::string words = root_.get_name();
    const CLI::App* chosen = &root_;
    while (!chosen->get_subcommands().empty()) {
      chosen = chosen->get_subcommands().front();
      words += ' ' + chosen->get_name();
    }
    const std::vector<std::string> unknown = root_.remaining(true);
    printError(unknown.empty() ? error.what() : fmt::format("`{}` does not take `{}`", words, unknown.front()));
    fmt::print(stderr, "See `{} --help`.\n", words);
  }

  template <class Options>
  Command<Options> add(CLI::App& parent, const std::string& name, const std::string& summary,
                       Exit (*command)(const Options&)) {
    auto options = std::make_shared<Options>();
    CLI::App& app = *parent.add_subcommand(name, summary);
    app.group("Commands");
    app.callback([this, options, command] {
      invocation_.run = [options, command] { return command(*options); };
      if constexpr (requires { options->json; }) invocation_.json = options->json;
    });
    return {app, *options};
  }

  void addCheck() {
    auto [app, options] = add(root_, "check", "Find mistakes in sagas without running them", check);
    addPaths(app, options.paths, "Source files or folders");
    app.add_flag("--json", options.json, "Print the diagnostics as JSON");
    app.footer(examples({"skald check order.saga", "skald check sagas/ --json"}));
  }

  void addExplain() {
    auto [app, options] = add(root_, "explain", "Explain an error or warning code", explain);
    app.add_option("CODE", options.code, "A code; without one, all are listed")->type_name("");
    app.footer(examples({"skald explain E0201"}));
  }

  void addTest() {
    auto [app, options] = add(root_, "test", "Run the sagas' tests under a virtual clock", test);
    addPaths(app, options.paths, "Source files or folders");
    app.add_option("--filter", options.filter, "Run only tests whose name contains this")->type_name("TEXT");
    app.add_flag("--coverage", options.coverage, "List what no test reached, and try each illegal transition");
    app.add_option("--junit", options.junit, "Also write a JUnit XML report")->check(notEmpty())->type_name("FILE");
    app.add_flag("--json", options.json, "Print the report as JSON");
    app.footer(examples({"skald test order.saga --filter refund", "skald test sagas/ --coverage --junit report.xml"}));
  }

  void addVerify() {
    auto [app, options] = add(root_, "verify", "Search every order of events for a bug", verifySagas);
    addPaths(app, options.paths, "Source files or folders");
    app.add_option("--saga", options.saga, "Only this saga, with its children")->check(notEmpty())->type_name("NAME");
    verify::Bounds& bounds = options.bounds;
    addNumber(app, "--mishaps", bounds.mishaps, 0, 100, "Faults, late answers and delays in one run");
    addNumber(app, "--rounds", bounds.rounds, 1, 10'000, "Changes of a counter");
    addNumber(app, "--items", bounds.items, 0, 100, "Items of a list in a message");
    addNumber(app, "--waiting", bounds.waiting, 0, 100, "Deferred messages in one instance");
    addNumber(app, "--instances", bounds.instances, 1, 100, "Instances, children included");
    addNumber(app, "--values", bounds.values, 1, 10'000, "Combinations of field values in one message");
    addNumber(app, "--depth", bounds.depth, 1, 1'000'000, "Inputs in one run");
    addNumber(app, "--states", options.states, 1, 2'000'000'000, "The budget of states for each search");
    addNumber(app, "--threads", options.threads, 0, 1024, "0 for one on each core");
    app.add_flag("--json", options.json, "Print the report as JSON");
    app.footer("Exits with 1 on a violation, and with 3 if the search could not be completed.\n\n" +
               examples({"skald verify order.saga", "skald verify sagas/ --mishaps 3 --items 3"}));
  }

  void addTable() {
    auto [app, options] = add(root_, "table", "Print the state-by-message table, or check a saved one", table);
    addPaths(app, options.path, "A source file or folder");
    app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
    auto* format = addChoice(app, "--format", options.format, "How to print it", {"md", "csv", "json"});
    app.add_option("--check", options.check, "Name each cell in which a saved table differs")
        ->check(notEmpty())
        ->type_name("FILE")
        ->excludes(format);
    app.footer(
        examples({"skald table order.saga --format csv > order.csv", "skald table order.saga --check order.csv"}));
  }

  void addGraph() {
    auto [app, options] = add(root_, "graph", "Print a state diagram", graph);
    addPaths(app, options.path, "A source file or folder");
    app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
    addChoice(app, "--format", options.format, "The diagram language", {"mermaid", "dot"});
    app.footer(examples({"skald graph order.saga --format dot | dot -Tsvg > order.svg"}));
  }

  void addCompile() {
    auto [app, options] = add(root_, "compile", "Compile sagas to bytecode, C++ or JSON Schema", compile);
    addPaths(app, options.paths, "Source files or folders");
    addChoice(app, "--target", options.target, "What to compile to", {"bytecode", "cpp", "schema"});
    app.add_option("-o,--output", options.output, "The file to write; for C++, a folder or either file")
        ->required()
        ->check(notEmpty())
        ->type_name("OUT");
    app.add_option("--namespace", options.space, "For C++; by default the first source's name")->type_name("NAME");
    app.add_option("--depfile", options.depfile, "Also write what the output depends on, for make or ninja")
        ->type_name("FILE");
    app.footer(examples({"skald compile order.saga --target bytecode -o order.skb",
                         "skald compile order.saga --target cpp -o generated",
                         "skald compile order.saga --target schema -o order.schema.json"}));
  }

  void addRun() {
    auto [app, options] = add(root_, "run", "Host sagas durably behind the HTTP API", run);
    addPaths(app, options.paths, "Source files, folders or bytecode files");
    app.add_option("--data", options.data, "The folder that holds the database")
        ->check(notEmpty())
        ->type_name("DIR")
        ->capture_default_str();
    app.add_option("--listen", options.listen, "A loopback address; port 0 takes a free one")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    app.add_option("--config", options.config, "A TOML file of settings")->check(notEmpty())->type_name("FILE");
    app.add_flag("--dev", options.dev, "Reload on save, with temporary data in place of --data");
    app.footer(examples({"skald run order.saga", "skald run order.skb --data /var/lib/skald --listen 127.0.0.1:8000"}));
  }

  void addToken() {
    auto [app, options] = add(root_, "token", "Make an access token and its section for the configuration file", token);
    addRequired(app, "NAME", options.name, "Who holds it: the actor in the audit trail");
    const auto isRole = [](const std::string& text) {
      return text == "send" || text == "work" || text == "read" || text == "operate";
    };
    app.add_option("--role", options.roles, "send, work, read or operate; may be repeated")
        ->required()
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(accepting(isRole, "send|work|read|operate"))
        ->type_name("ROLE");
    app.add_option("--service", options.services, "Whose calls a worker may take, or * for all; may be repeated")
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(notEmpty())
        ->type_name("NAME");
    app.add_flag("--json", options.json, "Print the token and the section as JSON");
    app.footer(examples({"skald token shop --role send,read >> skald.toml",
                         "skald token payer --role work --service payments >> skald.toml"}));
  }

  void addDiff() {
    auto [app, options] = add(root_, "diff", "Compare two versions, and check the migration between them", diff);
    addRequired(app, "OLD", options.older, "A source file, folder or bytecode file");
    addRequired(app, "NEW", options.newer, "Likewise");
    app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
    app.add_flag("--json", options.json, "Print JSON");
    app.footer(examples({"skald diff order_v1.saga order_v2.saga"}));
  }

  void addDeploy() {
    auto [app, options] = add(root_, "deploy", "Add sagas or new versions to a running server", deploy);
    addPaths(app, options.paths, "Source files, folders or bytecode files");
    addClientOptions(app, options);
    app.footer(examples({"skald deploy order_v2.saga"}));
  }

  void addVersions() {
    auto [listing, query] = add(root_, "versions", "List the stored versions and count their instances", listVersions);
    listing.add_option("SAGA", query.saga, "Only those of this saga")->type_name("");
    addClientOptions(listing, query);
    listing.footer(examples({"skald versions Order"}));
    for (auto [app, options] :
         {add(root_, "activate", "Make new instances take a version", activate),
          add(root_, "retire", "Take a version whose instances have finished out of use", retire)}) {
      addRequired(app, "SAGA", options.saga, "The saga's name");
      app.add_option("VERSION", options.version, "The version's number")
          ->required()
          ->check(countFromOne())
          ->type_name("");
      addClientOptions(app, options);
      app.footer(examples({fmt::format("skald {} Order 1", app.get_name())}));
    }
  }

  void addMigrate() {
    auto [app, options] = add(root_, "migrate", "Move unfinished instances to a higher version", migrate);
    addRequired(app, "SAGA", options.saga, "The saga's name");
    app.add_option("--to", options.to, "The version to move them to")
        ->required()
        ->check(countFromOne())
        ->type_name("N");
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

  void addSend() {
    auto [app, options] = add(root_, "send", "Send a message, or a file of them", sendOneOrMany);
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
    app.footer(
        examples({R"(skald send CancelRequested '{"orderId": "o-1"}' --id cancel-1 --wait final)",
                  R"(skald send --file messages.jsonl          # lines of {"type": ..., "id": ..., "data": ...})",
                  "skald send OrderSubmitted < orders.jsonl  # lines of data"}));
  }

  void addList() {
    auto [app, options] = add(root_, "list", "List the hosted sagas, or the instances of one", list);
    auto* saga =
        app.add_option("SAGA", options.saga, "The saga whose instances to list")->check(notEmpty())->type_name("");
    addInstanceFilters(app, options, saga);
    addPaging(app, options.paging);
    addClientOptions(app, options);
    app.footer(
        examples({"skald list", "skald list --status stuck", "skald list Order --only unfinished --older-than 7d",
                  "skald list Fulfilment --where customerId=c-1"}));
  }

  void addInstanceCommands() {
    for (auto [app, options] : {add(root_, "show", "Show an instance: its state, data, calls and timers", show),
                                add(root_, "history", "Show the audit trail of an instance", history)}) {
      addRequired(app, "SAGA", options.saga, "The saga's name");
      addRequired(app, "KEY", options.key, "The instance's key");
      addClientOptions(app, options);
      app.footer(examples({fmt::format("skald {} Order o-1", app.get_name())}));
    }
  }

  void addDeadLetters() {
    CLI::App& parent = *root_.add_subcommand("dead-letters", "Inspect, replay or discard messages that were refused");
    parent.group("Commands")->require_subcommand(0, 1);
    parent.footer(examples({"skald dead-letters list --saga Order", "skald dead-letters replay ID"}));

    auto [listing, query] = add(parent, "list", "List dead letters", listDeadLetters);
    addLetterFilters(listing, query);
    addPaging(listing, query.paging);
    addClientOptions(listing, query);

    const auto grouping = add(parent, "groups", "Count them by saga, type and error code", groupDeadLetters);
    addLetterFilters(grouping.app, grouping.options);
    addClientOptions(grouping.app, grouping.options);

    const auto showing = add(parent, "show", "Show one, with its data and attempts", showDeadLetter);
    addRequired(showing.app, "ID", showing.options.id, "The dead letter's id");
    addClientOptions(showing.app, showing.options);

    const auto replaying = add(parent, "replay", "Offer messages again, or resume calls", replayDeadLetter);
    for (auto [app, options] : {replaying, add(parent, "discard", "Delete them for good", discardDeadLetter)}) {
      auto* id = addText(app, "ID", options.id, "", "One dead letter; without it, give filters or --all");
      addLetterFilters(app, options);
      addChangeOptions(app, options)->excludes(id);
    }
    addText(replaying.app, "--data", replaying.options.data, "JSON", "Corrected data for the message")->needs("ID");
  }

  Command<RepairOptions> addRepair(CLI::App& parent, const std::string& action, const std::string& summary) {
    auto [app, options] = add(parent, action, summary, repair);
    options.action = action;
    auto* saga = addText(app, "SAGA", options.saga, "", "The saga's name")->required();
    auto* key = addText(app, "KEY", options.key, "", "One instance; without it, give filters or --all");
    addText(app, "--revision", options.revision, "N", "Refuse unless the instance is at this revision")->needs(key);
    addInstanceFilters(app, options, saga);
    addChangeOptions(app, options);
    return {app, options};
  }

  void addRepairs() {
    addRepair(root_, "pause", "Hold the messages and timers of instances");
    addRepair(root_, "resume", "Let paused instances go on");
    CLI::App& parent = *root_.add_subcommand("repair", "Change instances by hand, one or many at a time");
    parent.group("Commands")->require_subcommand(0, 1);
    parent.footer(examples({"skald repair skip Order o-1 --revision 7 --reason 'refunded by hand'",
                            "skald repair retry Order --status stuck --dry-run"}));
    addRepair(parent, "retry", "Try again what it is stuck on");
    addRepair(parent, "skip", "Go on without what it is stuck on");
    const auto editing = addRepair(parent, "edit", "Set fields of its data");
    addText(editing.app, "--data", editing.options.data, "JSON", "The fields and their new values")->required();
    for (auto [app, options] : {addRepair(parent, "move", "Go to a state, as `goto` would"),
                                addRepair(parent, "compensate", "Run its undos, then go to a state")}) {
      addText(app, "--to", options.to, "STATE", "The state to go to")->required();
    }
    addRepair(parent, "terminate", "End it as failed where it is, with no undo");

    auto [app, options] = addRepair(root_, "erase", "Remove the data and payloads of finished instances");
    app.add_flag("--force", options.force, "Give up on unanswered calls, held messages and subscribers");
    app.add_flag("--no-scrub", options.noScrub, "Leave the bytes on disk until the next scrub");
    app.footer(examples(
        {"skald erase Order o-1 --reason 'asked by the customer'", "skald erase Order --older-than 90d --dry-run"}));
  }

  void addUpkeep() {
    const auto scrubbing = add(root_, "scrub", "Rewrite the database, so that nothing erased is left in it", scrub);
    addClientOptions(scrubbing.app, scrubbing.options);

    const auto copying = add(root_, "backup", "Copy the database of a running server", backup);
    addRequired(copying.app, "FILE", copying.options.file, "A new file on this machine");
    addClientOptions(copying.app, copying.options);
    copying.app.footer(examples({"skald backup monday.db"}));

    auto [app, options] = add(root_, "audit", "Print the audit trail of all instances", exportAudit);
    addChoice(app, "--format", options.format, "How to print it", {"jsonl", "csv"});
    app.add_option("--after", options.after, "Continue after the record with this cursor")->type_name("CURSOR");
    addClientOptions(app, options);
    app.footer(examples({"skald audit --format csv > audit.csv", "skald audit --after 5120 >> audit.jsonl"}));
  }

  CLI::App root_{"Skald checks, tests and runs sagas.", "skald"};
  Invocation invocation_;
};

Exit execute(const Invocation& invocation) {
  try {
    const Exit exit = invocation.run();
    if (std::fflush(stdout) == 0) return exit;
    printError(fmt::format("cannot write the output: {}", std::strerror(errno)));
  } catch (const Refused& refusal) {
    const auto& [code, message] = refusal.problem;
    if (invocation.json) {
      printDocument(fmt::format(R"({{"error":{{"code":{},"message":{}}}}})", jsonString(code), jsonString(message)));
    }
    printError(message);
  }
  return Exit::BadInput;
}

}  // namespace
}  // namespace skald::cli

int main(int argc, char** argv) {
  try {
    return static_cast<int>(skald::cli::execute(skald::cli::CommandLine{}.parse(argc, argv)));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return static_cast<int>(skald::cli::Exit::BadInput);
  }
}
