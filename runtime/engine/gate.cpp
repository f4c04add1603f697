#include "runtime/engine/gate.hpp"

#include <algorithm>

namespace skald {
namespace {

constexpr std::size_t mostLeasedBytes = std::size_t{256} << 20U;
// Timers are not exact, so a high rate is reached only if commands may go a little ahead of their turn.
constexpr Duration rateSlack = std::chrono::milliseconds{10};

}  // namespace

Instant Gate::opensAt() const {
  if (leases_ >= limits.concurrency || leasedBytes_ >= mostLeasedBytes) return never;
  return std::max({paceAt_ - rateSlack, pausedUntil_, probeAt_.value_or(Instant{})});
}

void Gate::keepTime(Instant now) {
  const Duration lost = std::exchange(latest_, now) - now;
  if (lost <= Duration{}) return;
  paceAt_ -= lost;
  pausedUntil_ -= lost;
  if (probeAt_) *probeAt_ -= lost;
}

void Gate::pass(Instant now) {
  if (const auto& rate = limits.rate) {
    paceAt_ = std::max(paceAt_, now) + (rate->period + Duration{rate->count - 1}) / rate->count;
  }
  if (!isBroken()) return;
  ++probes_;
  pause_ = std::min(pause_ + pause_ / 4, limits.breaker.longestPause);
  probeAt_ = now + pause_;
}

void Gate::leaseBegan(std::size_t weight) {
  ++leases_;
  leasedBytes_ += weight;
}

void Gate::leaseEnded(std::size_t weight) {
  --leases_;
  leasedBytes_ -= weight;
}

void Gate::noteAnswer() {
  failing_.clear();
  probeAt_.reset();
}

void Gate::noteTransientFailure(Sender call, Instant now) {
  if (isBroken() || limits.breaker.failures == 0) return;
  failing_.emplace(call.serial, call.number);
  if (failing_.size() < limits.breaker.failures) return;
  probes_ = 0;
  pause_ = limits.breaker.pause;
  probeAt_ = now + pause_;
}

}  // namespace skald
