#include <fmt/format.h>

#include "tools/cli/arguments/menu.hpp"
#include "tools/cli/commands/version_commands.hpp"

namespace skald::cli {
namespace {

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

void addCheck(Menu& menu) {
  auto [app, options] = menu.add("check", "Find mistakes in sagas without running them", check);
  addPaths(app, options.paths, "Source files or folders");
  app.add_flag("--json", options.json, "Print the diagnostics as JSON");
  app.footer(examples({"skald check order.saga", "skald check sagas/ --json"}));
}

void addExplain(Menu& menu) {
  auto [app, options] = menu.add("explain", "Explain an error or warning code", explain);
  app.add_option("CODE", options.code, "A code; without one, all are listed")->type_name("");
  app.footer(examples({"skald explain E0201"}));
}

void addTest(Menu& menu) {
  auto [app, options] = menu.add("test", "Run the sagas' tests under a virtual clock", test);
  addPaths(app, options.paths, "Source files or folders");
  app.add_option("--filter", options.filter, "Run only tests whose name contains this")->type_name("TEXT");
  app.add_flag("--coverage", options.coverage, "List what no test reached, and try each illegal transition");
  app.add_option("--junit", options.junit, "Also write a JUnit XML report")->check(notEmpty())->type_name("FILE");
  app.add_flag("--json", options.json, "Print the report as JSON");
  app.footer(examples({"skald test order.saga --filter refund", "skald test sagas/ --coverage --junit report.xml"}));
}

void addVerify(Menu& menu) {
  auto [app, options] = menu.add("verify", "Search every order of events for a bug", verifySagas);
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

void addTable(Menu& menu) {
  auto [app, options] = menu.add("table", "Print the state-by-message table, or check a saved one", table);
  addPaths(app, options.path, "A source file or folder");
  app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
  addText(app, "--choreography", options.choreography, "NAME", "Only this choreography")->excludes("--saga");
  auto* format = addChoice(app, "--format", options.format, "How to print it", {"md", "csv", "json"});
  app.add_option("--check", options.check, "Name each cell in which a saved table differs")
      ->check(notEmpty())
      ->type_name("FILE")
      ->excludes(format);
  app.footer(examples({"skald table order.saga --format csv > order.csv", "skald table order.saga --check order.csv"}));
}

void addGraph(Menu& menu) {
  auto [app, options] = menu.add("graph", "Print a state diagram", graph);
  addPaths(app, options.path, "A source file or folder");
  app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
  addText(app, "--choreography", options.choreography, "NAME", "Only this choreography")->excludes("--saga");
  addChoice(app, "--format", options.format, "The diagram language", {"mermaid", "dot", "bpmn"});
  app.footer(examples({"skald graph order.saga --format dot | dot -Tsvg > order.svg",
                       "skald graph order.saga --format bpmn > order.bpmn"}));
}

void addCompile(Menu& menu) {
  auto [app, options] = menu.add("compile", "Compile sagas to bytecode, C++ or JSON Schema", compile);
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

void addRun(Menu& menu) {
  auto [app, options] = menu.add("run", "Host sagas durably behind the HTTP API", run);
  addPaths(app, options.paths, "Source files, folders or bytecode files");
  app.add_option("--data", options.data, "The folder that holds the database")
      ->check(notEmpty())
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--listen", options.listen, "Beyond loopback it needs tokens and TLS; port 0 takes a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--config", options.config, "A TOML file of settings")->check(notEmpty())->type_name("FILE");
  app.add_flag("--dev", options.dev, "Reload on save, with temporary data in place of the store");
  app.footer(examples({"skald run order.saga", "skald run order.skb --data /var/lib/skald --listen 127.0.0.1:8000"}));
}

void addMove(Menu& menu) {
  auto [app, options] = menu.add("move", "Copy a data folder into an empty PostgreSQL database", moveStore);
  app.add_option("--data", options.data, "The folder, whose server must be stopped")
      ->check(notEmpty())
      ->type_name("DIR")
      ->capture_default_str();
  app.add_option("--config", options.config, "A TOML file whose `store` names the database")
      ->required()
      ->check(notEmpty())
      ->type_name("FILE");
  app.add_flag("--json", options.json, "Print the counts as JSON");
  app.footer(examples({"skald move --data /var/lib/skald --config skald.toml"}));
}

void addToken(Menu& menu) {
  auto [app, options] = menu.add("token", "Make an access token and its section for the configuration file", token);
  addRequired(app, "NAME", options.name, "Who holds it: the actor in the audit trail");
  const auto isRole = [](const std::string& text) {
    return text == "send" || text == "work" || text == "read" || text == "inspect" || text == "operate";
  };
  app.add_option("--role", options.roles, "What it may do; may be repeated")
      ->required()
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(accepting(isRole, "send|work|read|inspect|operate"))
      ->type_name("send|work|read|inspect|operate");
  app.add_option("--service", options.services, "Whose calls a worker may take, or * for all; may be repeated")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(notEmpty())
      ->type_name("NAME");
  app.add_flag("--json", options.json, "Print the token and the section as JSON");
  app.footer(examples({"skald token shop --role send,read >> skald.toml",
                       "skald token payer --role work --service payments >> skald.toml"}));
}

void addLanguageServer(Menu& menu) {
  CLI::App& app = menu.add("lsp", "Serve an editor over the Language Server Protocol", serveLanguage).app;
  app.add_flag("--stdio")->description("Use standard input and output, as it always does; many editors pass this");
  app.footer(examples({"skald lsp"}));
}

void addDiff(Menu& menu) {
  auto [app, options] = menu.add("diff", "Compare two versions, and check the migration between them", diff);
  addRequired(app, "OLD", options.older, "A source file, folder or bytecode file");
  addRequired(app, "NEW", options.newer, "Likewise");
  app.add_option("--saga", options.saga, "Only this saga")->type_name("NAME");
  app.add_flag("--json", options.json, "Print JSON");
  app.footer(examples({"skald diff order_v1.saga order_v2.saga"}));
}

}  // namespace

void addLocalCommands(Menu& menu) {
  addCheck(menu);
  addExplain(menu);
  addTest(menu);
  addVerify(menu);
  addTable(menu);
  addGraph(menu);
  addCompile(menu);
  addRun(menu);
  addMove(menu);
  addToken(menu);
  addDiff(menu);
  addLanguageServer(menu);
}

}  // namespace skald::cli
