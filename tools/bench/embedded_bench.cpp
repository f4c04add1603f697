#include <benchmark/benchmark.h>

#include <atomic>
#include <latch>
#include <skald/host.hpp>

#include "checkout.saga.hpp"
#include "tests/support/temporary_folder.hpp"

namespace skald::bench {
namespace {

/// Buyers who each confirm their next cart when their last has ended. Every tenth debit is refused.
class Buyers {
 public:
  Buyers(Host& host, std::int64_t carts) : host_{host}, carts_{carts}, ended_{carts} {}

  /// Whether each cart ended as it should.
  bool shop(std::int64_t buyers) {
    for (std::int64_t buyer = 0; buyer < buyers; ++buyer) confirmNext();
    ended_.wait();
    return !wrong_;
  }

 private:
  void confirmNext() {
    const std::int64_t sequence = next_++;
    if (sequence >= carts_) return;
    const bool refused = sequence % 10 == 0;
    const checkout::CartConfirmed cart{.cartId = Uuid::derive(1, static_cast<std::uint64_t>(sequence)),
                                       .sequence = sequence,
                                       .buyer = "buyer-" + std::to_string(sequence % 1000),
                                       .articles = {{"SKU-10001", 2}, {"SKU-20002", 1}},
                                       .cents = 4990,
                                       .destination = "12 Harbour Street, 41105 Gothenburg",
                                       .token = refused ? "tok_refused" : "tok_accepted"};
    host_.publish(cart, {.untilFinal = true}, [this, refused](const Result<Accepted>& accepted) {
      if (!accepted || accepted->instances.front().state != (refused ? "Refused" : "Sold")) wrong_ = true;
      confirmNext();
      ended_.count_down();
    });
  }

  Host& host_;
  const std::int64_t carts_;
  std::atomic<std::int64_t> next_ = 0;
  std::atomic<bool> wrong_ = false;
  std::latch ended_;
};

/// Whole sagas through the public API, durable on SQLite under TMPDIR, with so many in flight.
void embeddedSagas(benchmark::State& state) {
  const testing::TemporaryFolder folder;
  Host host{{.data = folder.path()}};
  host.add<checkout::Checkout>();
  host.serve<checkout::Hold, checkout::Unhold, checkout::Dispatch>([](auto&) {});
  host.serve<checkout::Debit>([](const checkout::Debit& debit) -> checkout::Debit::Reply {
    if (debit.token == "tok_refused") return checkout::DebitRefused{};
    return checkout::Debited{};
  });
  host.start();
  const std::int64_t carts = std::min<std::int64_t>(100'000, 2000 * state.range(0));
  Buyers buyers{host, carts};
  for ([[maybe_unused]] auto iteration : state) {
    if (!buyers.shop(state.range(0))) state.SkipWithError("a saga did not end as it should");
  }
  host.stop();
  state.SetItemsProcessed(carts);
}
BENCHMARK(embeddedSagas)
    ->ArgName("inFlight")
    ->Arg(1)
    ->Arg(64)
    ->Arg(256)
    ->Arg(1024)
    ->Iterations(1)
    ->UseRealTime()
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace skald::bench
