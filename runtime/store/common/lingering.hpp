#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace skald {

/// Waking a sleeping core takes tens of microseconds, and a step wakes several in turn. So while its waits have been
/// short, a thread goes on looking for work for a moment before it sleeps. Any other thread may have the core
/// meanwhile.
class Lingering {
 public:
  /// `look` says at once whether there was work, and `sleep` waits for some.
  void await(auto look, auto sleep) {
    using Clock = std::chrono::steady_clock;
    if (look()) return;
    const Clock::time_point began = Clock::now();
    while (credit_ > 0 && Clock::now() - began < longest) {
      std::this_thread::yield();
      if (look()) return note(true);
    }
    const bool hasLingered = credit_ > 0;
    sleep();
    note(!hasLingered && Clock::now() - began < longest + usualWaking);
  }

 private:
  static constexpr std::chrono::microseconds longest{200};
  static constexpr std::chrono::microseconds usualWaking{100};
  static constexpr int mostCredit = 8;

  void note(bool wasShort) { credit_ = std::clamp(credit_ + (wasShort ? 1 : -1), -mostCredit, mostCredit); }

  int credit_ = 0;
};

}  // namespace skald
