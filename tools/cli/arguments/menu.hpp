#pragma once

// Which commands and flags there are, and their help. What they do is in commands/.

#include <CLI/CLI.hpp>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/commands/commands.hpp"

namespace skald::cli {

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

struct Menu {
  CLI::App root{"Skald checks, tests and runs sagas.", "skald"};
  Invocation chosen;

  template <class Options>
  Command<Options> addUnder(CLI::App& parent, const std::string& name, const std::string& summary,
                            Exit (*command)(const Options&)) {
    auto options = std::make_shared<Options>();
    CLI::App& app = *parent.add_subcommand(name, summary);
    app.group("Commands");
    app.callback([this, options, command] {
      chosen.run = [options, command] { return command(*options); };
      if constexpr (requires { options->json; }) chosen.json = options->json;
    });
    return {app, *options};
  }

  template <class Options>
  Command<Options> add(const std::string& name, const std::string& summary, Exit (*command)(const Options&)) {
    return addUnder(root, name, summary, command);
  }
};

/// Those that need no running server.
void addLocalCommands(Menu& menu);
/// `fmt`, `new` and `completion`.
void addAuthoringCommands(Menu& menu);
/// Those that talk to a server.
void addClientCommands(Menu& menu);
void addChoreographyCommands(Menu& menu);

void addClientOptions(CLI::App& app, ClientOptions& options);
std::vector<CLI::Option*> addPaging(CLI::App& app, Paging& paging);
CLI::Validator countFromOne();

/// Prints what may stand in place of the last of `words`, for the scripts in completion/. The first line is `words`,
/// `files` or `folders`; each further line is a word, a tab and its help.
void printCompletions(const CLI::App& root, const std::vector<std::string>& words);

std::string examples(std::initializer_list<std::string_view> lines);
CLI::Validator accepting(std::function<bool(const std::string&)> accepts, const std::string& expected);
CLI::Validator notEmpty();
CLI::Option* addChoice(CLI::App& app, const std::string& flag, std::string& value, const std::string& help,
                       const std::vector<std::string>& choices);
void addRequired(CLI::App& app, const std::string& name, std::string& value, const std::string& help);

// An empty filter, such as an unset shell variable gives, would select everything.
CLI::Option* addText(CLI::App& app, const std::string& flag, auto& value, const std::string& name,
                     const std::string& help) {
  return app.add_option(flag, value, help)->check(notEmpty())->type_name(name);
}

void addPaths(CLI::App& app, auto& paths, const std::string& help) {
  app.add_option("PATH", paths, help)->required()->type_name("");
}

}  // namespace skald::cli
