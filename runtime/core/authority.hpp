#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skald {

/// What the sender of a message may do. Only a step can tell which call a message answers, so this goes with it.
struct Authority {
  bool sends = true;  // events and commands
  /// Whose calls it may take, extend and answer. Nothing means all.
  std::optional<std::vector<std::string>> services;

  [[nodiscard]] bool serves(std::string_view service) const {
    return !services || std::ranges::find(*services, service) != services->end();
  }
};

}  // namespace skald
