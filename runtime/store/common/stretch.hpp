#pragma once

#include <cstdint>
#include <string>

#include "runtime/engine/store.hpp"

// A cursor is the position of the last row that a page looked at.

namespace skald {

[[noreturn]] void refuseCursor();
/// 0 for the empty cursor. Throws `Refused`.
[[nodiscard]] std::uint64_t positionOf(const std::string& cursor);

/// The positions from `low` to `high`, both included, and the way in which a list goes through them.
struct Stretch {
  std::uint64_t low = 1;
  std::uint64_t high = INT64_MAX;
  bool backwards = false;

  /// What is left of a list. Throws `Refused`.
  [[nodiscard]] static Stretch after(const PageRequest& request);
  [[nodiscard]] bool contains(std::uint64_t position) const { return low <= position && position <= high; }
  [[nodiscard]] std::uint64_t last() const { return backwards ? low : high; }
};

}  // namespace skald
