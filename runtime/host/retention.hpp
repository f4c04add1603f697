#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/time.hpp"

namespace skald {

struct Retention {
  std::optional<Duration> eraseAfter;          // a finished instance's last step; nothing keeps all data
  std::vector<std::string> sagas;              // empty for all
  Duration scrubAfter = std::chrono::days{1};  // the oldest erasure that has not been scrubbed
};

}  // namespace skald
