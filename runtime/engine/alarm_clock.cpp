#include "runtime/engine/alarm_clock.hpp"

namespace skald {

void AlarmClock::run(Instant now) {
  constexpr std::size_t instancesAtOnce = 512;
  if (wakeAt() > now) return;
  outstanding_ = 1;
  link_.store.due(now, instancesAtOnce, link_.expect<DueInstances>([this](const Result<DueInstances>& due) {
    outstanding_ = 0;
    if (!due) return pauseUntil(link_.now() + pauseAfterTrouble);
    next_ = due->next;
    outstanding_ = due->serials.size();
    for (const std::uint64_t serial : due->serials) {
      wake_(serial, [this](const Result<>& woken) {
        --outstanding_;
        if (!woken) next_ = Instant::min();
      });
    }
  }));
}

}  // namespace skald
