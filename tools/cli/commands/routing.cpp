#include "compiler/choreography/routing.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "compiler/choreography/declare.hpp"
#include "runtime/server/json/json_writer.hpp"
#include "tools/cli/commands/choreography_commands.hpp"
#include "tools/cli/support/files.hpp"
#include "tools/cli/support/sources.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

using compiler::Subscription;
using Subscriptions = std::vector<std::pair<std::string, Subscription>>;  // each with its choreography

constexpr std::array<std::string_view, 4> verdictNames{"routed", "missing", "optional_missing", "undeclared"};

compiler::BrokerTopology topologyIn(const RoutingOptions& options) {
  const auto refuse = [&](const std::string& cause) {
    return Refused{{"bad_definitions", fmt::format("{}: {}", options.definitions, cause)}};
  };
  auto hosts = compiler::readDefinitions(readFile(options.definitions, compiler::maxDefinitionsBytes));
  if (!hosts) throw refuse(hosts.problem().message);
  if (hosts->contains(options.vhost)) return std::move(hosts->at(options.vhost));
  if (hosts->empty()) return {};
  if (hosts->size() == 1 && (options.vhost.empty() || hosts->contains(""))) return std::move(hosts->begin()->second);
  std::vector<std::string> names;
  for (const auto& [name, topology] : *hosts) names.push_back(name);
  throw refuse(fmt::format("choose one of its virtual hosts with --vhost: {}", fmt::join(names, ", ")));
}

compiler::RoutingNames routingNames(const RoutingOptions& options, const choreography::Declarations& all) {
  compiler::RoutingNames names{options.space, {}, options.ignored, options.exchanges};
  for (const std::string& pair : options.queues) {
    const std::string service = pair.substr(0, pair.find('='));
    if (std::ranges::none_of(all, [&](const auto& one) { return std::ranges::count(one.services(), service) > 0; })) {
      throw Refused{{"unknown_service", fmt::format("--queue names `{}`, which is in no choreography", service)}};
    }
    names.queues.emplace_back(service, pair.substr(service.size() + 1));
  }
  return names;
}

std::string subscriptionsAsJson(const Subscriptions& found, bool matches) {
  std::string text;
  server::JsonWriter json{text};
  json.object([&] {
    json.field("matches", matches);
    json.name("subscriptions").list(found, [](server::JsonWriter& out, const auto& entry) {
      const Subscription& one = entry.second;
      out.object([&] {
        out.field("choreography", entry.first);
        out.field("verdict", verdictNames.at(static_cast<std::size_t>(one.verdict)));
        out.field("message", one.message);
        out.name("service").valueOrNull(one.service);
        out.name("queue").valueOrNull(one.path.empty() ? "" : one.path.back());
        out.name("path").list(one.path, [](server::JsonWriter& inner, const std::string& name) { inner.value(name); });
        out.field("text", one.text);
      });
    });
  });
  return text;
}

void printSubscriptions(const Subscriptions& found) {
  const std::array<Cell, 4> labels{
      {{"ok", Tone::Good}, {"missing", Tone::Bad}, {"optional", Tone::Faint}, {"undeclared", Tone::Doubtful}}};
  Columns columns;
  for (const auto& [name, one] : found)
    columns.add({labels.at(static_cast<std::size_t>(one.verdict)), {name}, {one.text}});
  columns.print();
}

}  // namespace

Exit routing(const RoutingOptions& options) {
  const compiler::Compilation compilation = compileOrRefuse({options.path});
  const choreography::Declarations all = compiler::declareAll(compilation).value();
  const Choreographies checked = selectChoreographies(compilation, options.choreography);
  if (checked.empty()) throw Refused{{"unknown_choreography", "the source declares no choreography"}};
  const compiler::RoutingNames names = routingNames(options, all);
  const compiler::BrokerTopology topology = topologyIn(options);

  Subscriptions found;
  std::map<Subscription::Verdict, std::size_t> counts;
  bool hasStrangeQueue = false;
  for (const auto* source : checked) {
    const choreography::Declaration declared = compiler::declare(compilation.model, *source);
    for (Subscription& one : compiler::compareRouting(declared, all, topology, names)) {
      ++counts[one.verdict];
      hasStrangeQueue = hasStrangeQueue || one.service.empty();
      found.emplace_back(declared.name, std::move(one));
    }
  }
  const std::size_t missing = counts[Subscription::Verdict::Missing];
  const std::size_t undeclared = counts[Subscription::Verdict::Undeclared];
  const bool matches = missing + undeclared == 0;
  if (options.json) {
    printDocument(subscriptionsAsJson(found, matches));
    return exitOf(matches);
  }
  printSubscriptions(found);
  printDocument(matches ? "The routing matches."
                        : fmt::format("{} missing and {} undeclared.", counted(missing, "subscription"), undeclared));
  if (hasStrangeQueue)
    printDocument("Say whose a queue is with --queue SERVICE=QUEUE, or pass over it with --ignore QUEUE.");
  return exitOf(matches);
}

}  // namespace skald::cli
