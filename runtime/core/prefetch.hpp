#pragma once

#include <cstddef>

namespace skald {

/// Has the processor start to fetch these bytes, so that several waits for memory overlap. It never faults.
inline void prefetchBytes(const void* start, std::size_t bytes) {
  constexpr std::size_t cacheLine = 64;
  for (std::size_t offset = 0; offset < bytes; offset += cacheLine) {
    __builtin_prefetch(static_cast<const char*>(start) + offset);
  }
}

}  // namespace skald
