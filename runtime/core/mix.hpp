#pragma once

#include <cstdint>

namespace skald {

/// Well-scattered bits that depend only on the arguments: the source of all ids and jitter.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t sequence) {
  std::uint64_t bits = seed + (sequence + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

}  // namespace skald
