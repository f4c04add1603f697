#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "runtime/core/result.hpp"
#include "runtime/core/spelling.hpp"
#include "tools/cli/arguments/menu.hpp"
#include "tools/cli/support/json.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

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

/// Offers the command or flag of `app` that `word` may have meant. Empty if none is close.
std::string usageHint(const CLI::App& app, std::string_view word) {
  ClosestName closest{word.substr(0, word.find('='))};
  for (const CLI::App* command : app.get_subcommands({})) closest.consider(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) closest.consider("--" + name);
  }
  return closest.best().empty() ? "" : fmt::format("; did you mean `{}`?", closest.best());
}

class CommandLine {
 public:
  CommandLine() {
    menu_.root.set_version_flag("--version", "skald " SKALD_VERSION, "Print the version");
    menu_.root.set_help_flag("-h,--help", "Print this help");
    menu_.root.require_subcommand(0, 1);
    menu_.root.formatter(std::make_shared<HelpFormatter>());
    addLocalCommands(menu_);
    addAuthoringCommands(menu_);
    addClientCommands(menu_);
    menu_.root.footer(
        examples({"skald test order.saga", "skald run order.saga", "skald show Order o-1", "skald send --help"}) +
        "\n\nExit status: 0 on success, 1 when the input is at fault, 2 on wrong usage.");
  }

  Invocation parse(int argc, const char* const* argv) {
    if (argc > 2 && std::string_view{argv[1]} == "__complete") {  // half-typed words would not get past the parser
      printCompletions(menu_.root, {argv + 2, argv + argc});
      return {[] { return Exit::Success; }};
    }
    try {
      menu_.root.parse(argc, argv);
      if (menu_.chosen.run) return menu_.chosen;
      fmt::print(stderr, "{}", menu_.root.help());
    } catch (const CLI::Success& request) {
      menu_.root.exit(request);
      return {[] { return Exit::Success; }};
    } catch (const CLI::ParseError& error) {
      printUsageError(error);
    }
    return {[] { return Exit::BadUsage; }};
  }

 private:
  void printUsageError(const CLI::ParseError& error) const {
    std::string words = menu_.root.get_name();
    const CLI::App* chosen = &menu_.root;
    while (!chosen->get_subcommands().empty()) {
      chosen = chosen->get_subcommands().front();
      words += ' ' + chosen->get_name();
    }
    const std::vector<std::string> unknown = menu_.root.remaining(true);
    printError(unknown.empty() ? error.what()
                               : fmt::format("`{}` does not take `{}`{}", words, unknown.front(),
                                             usageHint(*chosen, unknown.front())));
    fmt::print(stderr, "See `{} --help`.\n", words);
  }

  Menu menu_;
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
