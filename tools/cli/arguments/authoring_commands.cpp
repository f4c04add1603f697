#include "tools/cli/commands/authoring_commands.hpp"

#include "tools/cli/arguments/menu.hpp"

namespace skald::cli {
namespace {

void addFormat(Menu& menu) {
  auto [app, options] = menu.add("fmt", "Give source files their one layout", formatFiles);
  addPaths(app, options.paths, "Source files or folders; - formats standard input to standard output");
  app.add_flag("--check", options.check, "Change nothing; name the files that would change, and exit with 1");
  app.footer(examples({"skald fmt .", "skald fmt --check sagas/", "skald fmt - < order.saga"}));
}

void addNew(Menu& menu) {
  auto [app, options] = menu.add("new", "Start a project with a saga, its tests, its table and a worker", newProject);
  addRequired(app, "NAME", options.folder, "The folder to make, or an empty one");
  app.add_option("--saga", options.saga, "The saga's name; by default the folder's, as in TravelBooking")
      ->check(notEmpty())
      ->type_name("NAME");
  app.footer(examples({"skald new travel-booking", "skald new . --saga Checkout"}));
}

void addCompletion(Menu& menu) {
  auto [app, options] = menu.add("completion", "Print the script that completes commands in a shell", completion);
  addChoice(app, "SHELL", options.shell, "The shell", {"bash", "zsh", "fish"})->required();
  app.footer(examples({"source <(skald completion bash)", "source <(skald completion zsh)",
                       "skald completion fish > ~/.config/fish/completions/skald.fish"}));
}

}  // namespace

void addAuthoringCommands(Menu& menu) {
  addFormat(menu);
  addNew(menu);
  addCompletion(menu);
}

}  // namespace skald::cli
