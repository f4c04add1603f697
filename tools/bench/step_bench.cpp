#include <benchmark/benchmark.h>

#include <algorithm>

#include "order.saga.hpp"
#include "runtime/core/json.hpp"
#include "runtime/core/step.hpp"
#include "tools/bench/back_ends.hpp"

namespace skald::bench {
namespace {

Input answerTo(Number call, std::string type, std::string data) {
  return Answer{std::make_shared<const Message>(Message{.type = std::move(type), .data = std::move(data)}), call};
}

/// `step` alone, with no engine or store: a new instance of the order sample through its four transitions.
/// Routing has decoded the first message; `step` decodes the three replies from JSON.
void stepOrder(benchmark::State& state, bool native) {
  const Versions versions{{programOf<order::Order>(native)}};
  const Program& program = versions.current();
  const auto submitted = std::make_shared<const Message>(Message{
      .type = "OrderSubmitted",
      .id = "m-1",
      .data = R"({"orderId":"o-1","lines":[{"sku":"tea","quantity":2},{"sku":"pot","quantity":1}],"total":12.50})"});
  const MessageType& type = *std::ranges::find(program.messages, submitted->type, &MessageType::wireName);
  const std::vector<Input> inputs{Arrival{submitted, &program, program.messages.idOf(type),
                                          decodeJson(program, type.shape, submitted->data).value()},
                                  answerTo(1, "StockReserved", "{}"),
                                  answerTo(2, "PaymentCharged", R"({"paymentId":"p-9"})"),
                                  answerTo(3, "OrderShipped", R"({"tracking":"T-1"})")};
  const Value key = Value::string("o-1");
  for ([[maybe_unused]] auto iteration : state) {
    Instance instance{.serial = 1, .key = key};
    for (const Input& input : inputs) {
      Decision decision = step(versions, instance, input, {});
      benchmark::DoNotOptimize(decision);
    }
    if (instance.status() != Status::Succeeded || instance.revision != inputs.size()) {
      return state.SkipWithError("the order did not complete");
    }
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(inputs));
}
BENCHMARK_CAPTURE(stepOrder, onVm, false);
BENCHMARK_CAPTURE(stepOrder, asCpp, true);

}  // namespace
}  // namespace skald::bench
