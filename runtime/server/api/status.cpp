#include <fmt/core.h>

#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"

namespace skald::server {
namespace {

std::string metricLabel(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\' || byte == '\n') quoted += '\\';
    quoted += byte == '\n' ? 'n' : byte;
  }
  return quoted + '"';
}

std::string counterHeading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} counter\n", name, help);
}

/// With a zero for each deadline that has had no breach, so that an alert sees the first one as a rise.
auto breachesOfAllDeadlines(const Catalog& catalog, const Counters& counters) {
  auto breaches = counters.breaches;
  for (const auto& [name, saga] : catalog.sagas()) {
    for (const Deadline& deadline : saga.current().deadlines) breaches.try_emplace({name, deadline.name});
  }
  return breaches;
}

}  // namespace

void listDefinitions(const Routed& routed) {
  Page<std::pair<const Program*, bool>> page;
  for (const auto& [name, saga] : routed.host.engine().catalog()->sagas()) {
    for (const ProgramPointer& program : saga.programs) {
      page.items.emplace_back(program.get(), program.get() == &saga.current());
    }
  }
  routed.exchange.respond(
      pageResponse(page, [](JsonWriter& json, const auto& item) { writeDefinition(json, *item.first, item.second); }));
}

void getHealth(const Routed& routed) {
  const auto render = [](const Loaded&) { return Response{.body = R"({"status":"ok"})"}; };
  routed.host.store().load({.serials = {0}}, answering<Loaded>(routed.exchange, render));
}

void getMetrics(const Routed& routed) {
  const Counters& counters = routed.host.monitor().counters();
  std::string text = counterHeading("skald_messages_total", "Messages and results taken over HTTP, by outcome.");
  for (std::size_t outcome = 0; outcome < counters.messages.size(); ++outcome) {
    text += fmt::format("skald_messages_total{{outcome=\"{}\"}} {}\n", nameOf(static_cast<Outcome>(outcome)),
                        counters.messages.at(outcome));
  }
  text += counterHeading("skald_dead_letters_total", "Dead letters made.");
  text += fmt::format("skald_dead_letters_total {}\n", counters.deadLetters);
  text += counterHeading("skald_store_errors_total", "Failures of the store.");
  text += fmt::format("skald_store_errors_total {}\n", counters.storeErrors);
  text += counterHeading("skald_deadline_breaches_total", "Deadlines that passed before they were met.");
  for (const auto& [which, count] : breachesOfAllDeadlines(*routed.host.engine().catalog(), counters)) {
    text += fmt::format("skald_deadline_breaches_total{{saga={},deadline={}}} {}\n", metricLabel(which.first),
                        metricLabel(which.second), count);
  }
  routed.exchange.respond({.body = std::move(text), .contentType = "text/plain; version=0.0.4; charset=utf-8"});
}

}  // namespace skald::server
