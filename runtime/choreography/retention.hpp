#pragma once

#include <chrono>
#include <cstdint>

#include "runtime/core/time.hpp"

namespace skald::choreography {

/// Past either limit, the run of the message that was observed first is dropped whole.
struct ObservationLimits {
  Duration keep = std::chrono::days{30};
  std::int64_t messages = 500'000;
};

}  // namespace skald::choreography
