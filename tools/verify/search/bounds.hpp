#pragma once

#include <cstdint>

namespace skald::verify {

inline constexpr std::uint32_t usualStates = 5'000'000;

/// How far a search goes. docs/verify.md says what each means.
struct Bounds {
  std::uint32_t mishaps = 2;
  std::uint32_t rounds = 3;
  std::uint32_t items = 2;
  std::uint32_t waiting = 1;
  std::uint32_t instances = 4;
  std::uint32_t values = 48;
  std::uint32_t depth = 100;
};

}  // namespace skald::verify
