#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace skald {

/// Has the processor start to fetch these bytes, so that several waits for memory overlap. It never faults.
inline void prefetchBytes(const void* start, std::size_t bytes) {
  constexpr std::size_t cacheLine = 64;
  const auto first = reinterpret_cast<std::uintptr_t>(start);
  for (std::uintptr_t line = first & ~(cacheLine - 1); line < first + bytes; line += cacheLine) {
    __builtin_prefetch(std::bit_cast<const void*>(line));
    asm volatile("");  // g++ drops a loop, or a whole function, that does nothing but prefetch
  }
}

}  // namespace skald
