#include "tools/cli/commands/choreography_commands.hpp"

#include "runtime/choreography/run.hpp"
#include "tools/cli/arguments/menu.hpp"

namespace skald::cli {
namespace {

void addRouting(Menu& menu) {
  auto [app, options] = menu.add("routing", "Compare choreographies with the routing of a RabbitMQ", routing);
  addPaths(app, options.path, "A source file or folder");
  addRequired(app, "DEFINITIONS", options.definitions, "From `rabbitmqctl export_definitions`; - for standard input");
  addText(app, "--choreography", options.choreography, "NAME", "Only this choreography");
  addText(app, "--vhost", options.vhost, "NAME", "The virtual host, if the export has several");
  addText(app, "--namespace", options.space, "NAME", "Of the messages with no @name; by default any");
  const auto isPair = [](const std::string& text) { return text.find('=') > 0 && text.find('=') < text.size() - 1; };
  addText(app, "--queue", options.queues, "SERVICE=QUEUE", "A queue that is not named after its service; * is any text")
      ->check(accepting(isPair, "SERVICE=QUEUE"))
      ->allow_extra_args(false);
  addText(app, "--ignore", options.ignored, "QUEUE", "A queue that may take any message")->allow_extra_args(false);
  addText(app, "--exchange", options.exchanges, "NAME", "An exchange that takes every type, with it as the routing key")
      ->allow_extra_args(false);
  app.add_flag("--json", options.json, "Print JSON");
  app.footer("Exits with 1 if a subscription is missing or undeclared.\n\n" +
             examples({"skald routing returns.saga definitions.json --queue billing=issue-refund --ignore 'audit*'"}));
}

void addCatalogue(Menu& menu) {
  CLI::App& group = *menu.root.add_subcommand("choreographies", "List or remove the hosted choreographies");
  group.group("Commands")->require_subcommand(0, 1);
  const auto listing = menu.addUnder(group, "list", "List them, and count their runs", listChoreographies);
  addClientOptions(listing.app, listing.options);
  const auto removing = menu.addUnder(group, "remove", "Remove one, with its runs", removeChoreography);
  addRequired(removing.app, "CHOREOGRAPHY", removing.options.choreography, "The choreography's name");
  addClientOptions(removing.app, removing.options);
}

void addRuns(Menu& menu) {
  CLI::App& group = *menu.root.add_subcommand("runs", "List or show the observed runs of choreographies");
  group.group("Commands")->require_subcommand(0, 1);
  auto [app, options] = menu.addUnder(group, "list", "List runs, newest first", listRuns);
  addText(app, "CHOREOGRAPHY", options.choreography, "", "Only those of this choreography");
  addChoice(app, "--status", options.status, "Only those with this status",
            {choreography::runStatusNames.begin(), choreography::runStatusNames.end()});
  addChoice(app, "--finding", options.finding, "Only those with such a finding",
            {choreography::findingNames.begin(), choreography::findingNames.end()});
  addText(app, "--search", options.search, "TEXT", "Only those with this key, message id or trace id");
  addPaging(app, options.paging);
  addClientOptions(app, options);
  app.footer(examples({"skald runs list Returns --status overdue"}));

  const auto showing = menu.addUnder(group, "show", "Show the steps and findings of a run", showRun);
  addRequired(showing.app, "CHOREOGRAPHY", showing.options.choreography, "The choreography's name");
  addText(showing.app, "RUN", showing.options.search, "", "A key, a message id or a trace id")->required();
  addClientOptions(showing.app, showing.options);
  showing.app.footer(examples({"skald runs show Returns r-1001"}));
}

}  // namespace

void addChoreographyCommands(Menu& menu) {
  addRouting(menu);
  addCatalogue(menu);
  addRuns(menu);
}

}  // namespace skald::cli
