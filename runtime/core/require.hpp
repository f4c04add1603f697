#pragma once

#include <source_location>

namespace skald {

[[noreturn]] void reportBug(const char* expectation, std::source_location where = std::source_location::current());

/// States what Skald's own code guarantees. It stays on in release builds; input must never be able to trip it.
inline void require(bool holds, const char* expectation, std::source_location where = std::source_location::current()) {
  if (!holds) reportBug(expectation, where);
}

}  // namespace skald
