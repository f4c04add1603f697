#pragma once

#include <algorithm>

#include "runtime/core/instance.hpp"

namespace skald {

/// The time after a start in which answers that could not be handed in during the downtime are still arriving.
class Recovery {
 public:
  void begin(Instant now, Duration quiet) {
    startedAt_ = now;
    quiet_ = quiet;
    endsAt_ = now + quiet;
  }

  void noteAnswer(const CallRecord* call, Instant now) {
    constexpr Duration longest = std::chrono::minutes{1};
    if (now < endsAt_ && call != nullptr && predatesStart(*call))
      endsAt_ = std::min(now + quiet_, startedAt_ + longest);
  }

  /// Until when the instance's timeouts wait, which may be in the past.
  [[nodiscard]] Instant holdsUntil(const Instance& instance, Instant now) const {
    if (now < startedAt_ || now >= endsAt_) return {};
    for (const auto& [number, call] : instance.calls) {
      if (call.open && predatesStart(call)) return endsAt_;
    }
    return {};
  }

 private:
  [[nodiscard]] bool predatesStart(const CallRecord& call) const {
    return call.delivery == Delivery::Out && call.queuedAt < startedAt_;
  }

  Instant startedAt_;
  Instant endsAt_;
  Duration quiet_{};
};

}  // namespace skald
