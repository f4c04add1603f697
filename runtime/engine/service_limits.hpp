#pragma once

#include <cstdint>
#include <optional>

#include "runtime/core/time.hpp"

namespace skald {

struct BreakerPolicy {
  std::uint32_t failures = 20;  // different calls that fail transiently, with no other answer between; 0 never opens
  Duration pause = std::chrono::seconds{1};  // before the first probe; it grows by a quarter with each one
  Duration longestPause = std::chrono::seconds{15};
  bool onlyUnreachable = false;  // a failure that the service itself reports counts as an answer
};

/// Commands are spread evenly over the period.
struct Rate {
  std::uint32_t count = 1;
  Duration period = std::chrono::seconds{1};
};

/// How fast a service is given its commands. Those that have to wait stay in the outbox and spend no attempts.
struct ServiceLimits {
  std::size_t concurrency = 100'000;  // commands under a lease
  std::optional<Rate> rate;
  // A service that reports failures is up, and holding its commands back would only defeat their retry policies.
  BreakerPolicy breaker{.onlyUnreachable = true};
  bool pushed = false;  // the host delivers its commands itself, so workers cannot poll for them
};

}  // namespace skald
