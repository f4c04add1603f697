#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/openapi.hpp"
#include "runtime/server/api/routes.hpp"
#include "runtime/server/api/shapes.hpp"
#include "runtime/server/telemetry/metrics.hpp"

namespace skald::server {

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
  // Without the broker the server still takes requests, and a restart would not bring it back.
  const auto render = [&broker = routed.host.monitor().counters().broker](std::monostate) {
    if (!broker) return Response{.body = R"({"status":"ok"})"};
    if (!broker->isUp) return Response{.body = R"({"status":"degraded","rabbitmq":"unreachable"})"};
    if (broker->isBlocked) return Response{.body = R"({"status":"degraded","rabbitmq":"blocked"})"};
    return Response{.body = R"({"status":"ok","rabbitmq":"connected"})"};
  };
  routed.host.store().checkWritable(answering<std::monostate>(routed.exchange, render));
}

void getOpenApi(const Routed& routed) { routed.exchange.respond({.body = std::string{openApiDocument()}}); }

void getMetrics(const Routed& routed) {
  routed.host.store().totals([&host = routed.host, &exchange = routed.exchange](const Result<Totals>& totals) {
    const Catalog& catalog = *host.engine().catalog();
    Exposition out;
    exposeCounters(out, catalog, host.monitor().counters());
    // When the store is out of order, the counters are what tells of it.
    if (totals) exposeTotals(out, catalog, *totals, std::chrono::floor<Duration>(std::chrono::system_clock::now()));
    exchange.respond({.body = out.take(), .contentType = "text/plain; version=0.0.4; charset=utf-8"});
  });
}

}  // namespace skald::server
