#include <benchmark/benchmark.h>

#include <algorithm>

#include "pricing.saga.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/step.hpp"
#include "tools/bench/back_ends.hpp"

namespace skald::bench {
namespace {

JsonMessage loan() { return toJson(pricing::Amortise{.id = "q", .cents = 35'000'000, .months = 360}).value(); }

JsonMessage basket() {
  pricing::Price price{.id = "q"};
  for (std::int64_t line = 0; line < 200; ++line) price.lines.push_back({Decimal{199 + line * 37, 2}, line % 13});
  return toJson(price).value();
}

/// A whole `step` whose handler computes, on the VM or as generated C++. Routing has decoded the message.
void handler(benchmark::State& state, JsonMessage (*make)(), bool native) {
  const auto program = programOf<pricing::Quote>(native);
  const Versions versions{{program}};
  const JsonMessage json = make();
  const MessageType& type = *std::ranges::find(program->messages, json.type, &MessageType::wireName);
  const Input input =
      Arrival{std::make_shared<const Message>(Message{.type = json.type, .id = "m", .data = json.data}), program.get(),
              program->messages.idOf(type), decodeJson(*program, type.shape, json.data).value()};
  for ([[maybe_unused]] auto iteration : state) {
    Instance instance{.serial = 1, .key = Value::string("q")};
    Decision decision = step(versions, instance, input, {});
    benchmark::DoNotOptimize(decision);
    if (instance.status() != Status::Succeeded) return state.SkipWithError("the handler failed");
  }
}
BENCHMARK_CAPTURE(handler, loanOnVm, loan, false);
BENCHMARK_CAPTURE(handler, loanAsCpp, loan, true);
BENCHMARK_CAPTURE(handler, basketOnVm, basket, false);
BENCHMARK_CAPTURE(handler, basketAsCpp, basket, true);

}  // namespace
}  // namespace skald::bench
