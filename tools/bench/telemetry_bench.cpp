// What telemetry adds to a step when no collector is configured.

#include <benchmark/benchmark.h>

#include "runtime/host/monitor.hpp"

namespace skald::bench {
namespace {

/// A step that takes an answer and makes the next call.
void countStep(benchmark::State& state) {
  Monitor monitor;
  const MessageType answered{.service = "inventory"};
  Unit unit{.instances = {{.row = {.address = {"Order", "o-1"}}, .audit = {{.message = "StockReserved"}}}},
            .outbox = {{{"inventory"}}, {{"payments"}, std::make_shared<Message>(Message{.attempt = 1})}}};
  for ([[maybe_unused]] const auto round : state) {
    monitor.committed(unit);
    monitor.withdrawn({&answered}, Instant{std::chrono::milliseconds{30}});
    benchmark::DoNotOptimize(monitor);
  }
}

/// Reads a context, and writes one for a command and a trace id for the audit record.
void passOnTrace(benchmark::State& state) {
  for ([[maybe_unused]] const auto round : state) {
    const TraceParent parent = *TraceParent::parse("00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01");
    benchmark::DoNotOptimize(parent.text());
    benchmark::DoNotOptimize(parent.trace.text());
  }
}

void timeRequest(benchmark::State& state) {
  Counters::OfRoute route;
  for ([[maybe_unused]] const auto round : state) {
    const auto began = std::chrono::steady_clock::now();
    ++route.statuses[200];
    route.times.observe(std::chrono::floor<Duration>(std::chrono::steady_clock::now() - began));
    benchmark::DoNotOptimize(route);
  }
}

BENCHMARK(countStep);
BENCHMARK(passOnTrace);
BENCHMARK(timeRequest);

}  // namespace
}  // namespace skald::bench
