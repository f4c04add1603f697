#pragma once

#include <functional>

#include "runtime/engine/store_link.hpp"

namespace skald {

/// Asks the store which instances are due, a bounded batch at a time, and only when one can be.
class AlarmClock {
 public:
  using Waker = std::function<void(std::uint64_t serial, Callback<> done)>;

  AlarmClock(StoreLink& link, Waker wake) : link_{link}, wake_{std::move(wake)} {}

  /// An instance that wakes then has been stored.
  void expect(Instant wakeAt) { next_ = std::min(next_, wakeAt); }
  /// Looks again then, and not before.
  void pauseUntil(Instant time) {
    pausedUntil_ = time;
    next_ = Instant::min();
  }
  void stop() { pausedUntil_ = never; }

  void run(Instant now);
  [[nodiscard]] Instant wakeAt() const { return outstanding_ > 0 ? never : std::max(next_, pausedUntil_); }

 private:
  StoreLink& link_;
  Waker wake_;
  Instant next_ = Instant::min();
  Instant pausedUntil_ = Instant::min();
  std::size_t outstanding_ = 0;
};

}  // namespace skald
