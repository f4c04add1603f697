#include <fmt/core.h>

#include "runtime/core/migration/code_outline.hpp"
#include "runtime/server/api/answers.hpp"
#include "runtime/server/api/dashboard.hpp"
#include "runtime/server/telemetry/recent_activity.hpp"

namespace skald::server {
namespace {

void writeMilliseconds(JsonWriter& json, double seconds) { json.raw(fmt::format("{:.3f}", seconds * 1000)); }

void writeMilliseconds(JsonWriter& json, Duration time) {
  writeMilliseconds(json, std::chrono::duration<double>{time}.count());
}

void writeSpread(JsonWriter& json, const TimeSpread& times) {
  if (times.count() == 0) return json.raw("null");
  json.object([&] {
    writeMilliseconds(json.name("meanMs"), times.seconds / static_cast<double>(times.count()));
    writeMilliseconds(json.name("p95Ms"), times.quantile(0.95));
  });
}

void writeSpread(JsonWriter& json, const Histogram& histogram) {
  TimeSpread times;
  times.add(histogram);
  writeSpread(json, times);
}

void writeRunCounts(JsonWriter& json, const auto& counts) {
  json.field("started", counts.started);
  json.field("succeeded", counts.succeeded);
  json.field("failed", counts.failed);
}

void writeSlice(JsonWriter& json, const RecentActivity::Slice& slice) {
  json.object([&] {
    json.field("end", slice.end);
    writeMilliseconds(json.name("lengthMs"), slice.length);
    writeRunCounts(json, slice.activity);
    json.field("steps", slice.activity.steps);
    json.field("deadLetters", slice.activity.deadLetters);
    writeSpread(json.name("runTime"), slice.activity.runs);
    writeSpread(json.name("attemptTime"), slice.activity.attempts);
    writeSpread(json.name("commitTime"), slice.activity.commits);
    json.field("queueDepth", slice.queueDepth);
    writeMilliseconds(json.name("queueAgeMs"), slice.queueAge);
  });
}

void writeSagaFigures(JsonWriter& json, const std::string& name, const Counters::OfSaga& saga) {
  json.object([&] {
    json.field("saga", name);
    writeRunCounts(json, saga);
    writeSpread(json.name("runTime"), saga.lifetimes);
  });
}

void writeServiceFigures(JsonWriter& json, const std::string& name, const Counters::OfService& service) {
  json.object([&] {
    json.field("service", name);
    json.field("attempts", service.attempts);
    json.field("retries", service.retries);
    json.field("breakerOpen", service.breakerIsOpen);
    writeSpread(json.name("attemptTime"), service.attemptTimes);
  });
}

bool areManual(const Catalog& catalog, const Totals::Instances& some) {
  const Versions* saga = catalog.saga(some.saga);
  const Program* program = saga != nullptr ? saga->find(some.version) : nullptr;
  if (program == nullptr) return false;
  const auto leaf = std::ranges::find(program->states, some.state, &State::name);
  return leaf != program->states.end() &&
         std::ranges::any_of(chainTo(*program, program->states.idOf(*leaf)),
                             [&](StateId id) { return program->states[id].kind == StateKind::Manual; });
}

void writeTotals(JsonWriter& json, const Catalog& catalog, const Totals& totals) {
  json.object([&] {
    json.field("time", systemTime());
    json.name("instances").list(totals.instances, [&](JsonWriter& out, const Totals::Instances& some) {
      out.object([&] {
        out.field("saga", some.saga);
        out.field("version", some.version);
        out.field("state", some.state);
        out.field("status", nameOf(some.status));
        out.field("manual", some.status == Status::Running && areManual(catalog, some));
        out.field("count", some.count);
      });
    });
    json.name("queues").list(totals.queues, [](JsonWriter& out, const Totals::Queue& queue) {
      out.object([&] {
        out.name("service").valueOrNull(queue.name);
        out.field("depth", queue.length);
        out.field("oldest", queue.oldest);
      });
    });
    json.field("deadLetters", totals.deadLetters);
  });
}

}  // namespace

void getTotals(const Routed& routed) {
  routed.allowParameters({});
  routed.host.store().totals(
      answering<Totals>(routed.exchange, [catalog = routed.host.engine().catalog()](const Totals& totals) {
        return jsonResponse([&](JsonWriter& json) { writeTotals(json, *catalog, totals); });
      }));
}

void getStatistics(const Routed& routed) {
  routed.allowParameters({});
  const Catalog& catalog = *routed.host.engine().catalog();
  Counters& counters = routed.host.monitor().counters();
  routed.exchange.respond(jsonResponse([&](JsonWriter& json) {
    json.object([&] {
      json.name("sagas").array([&] {
        for (const auto& [name, saga] : catalog.sagas()) writeSagaFigures(json, name, counters.sagas[name]);
      });
      json.name("services").array([&] {
        for (const std::string& name : catalog.services()) writeServiceFigures(json, name, counters.services[name]);
      });
      json.name("recent").list(routed.activity.slices(), writeSlice);
    });
  }));
}

}  // namespace skald::server
