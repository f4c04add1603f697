#include <benchmark/benchmark.h>

#include "tools/verify/report/verify.hpp"

// A whole search of each sample on one thread, with the default bounds.

namespace skald::bench {
namespace {

void verifySample(benchmark::State& state, const std::string& name) {
  const compiler::Compilation compilation =
      compiler::compile({SKALD_SOURCE_DIR "/samples/" + name + "/" + name + ".saga"});
  std::vector<compiler::model::SagaId> sagas;
  for (const compiler::model::Saga& saga : compilation.model.sagas) sagas.push_back(compilation.model.sagas.idOf(saga));
  std::uint64_t steps = 0;
  while (state.KeepRunning()) {
    const verify::SagaReport report = verify::verify(compilation, sagas, {}).value().sagas.front();
    steps += report.steps;
    state.counters["states"] = static_cast<double>(report.states);
  }
  state.counters["steps"] = {static_cast<double>(steps), benchmark::Counter::kIsRate};
}

BENCHMARK_CAPTURE(verifySample, order, "order")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(verifySample, trip, "trip")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(verifySample, payroll, "payroll")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(verifySample, fulfilment, "fulfilment")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(verifySample, subscription, "subscription")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace skald::bench
