#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

namespace skald::testing {

/// Runs `property` once for each seed from 1 to `count`; a failure prints its seed. SKALD_SEED=N runs that seed alone.
template <class Property>
void forSeeds(std::uint64_t count, Property property) {
  const char* chosen = std::getenv("SKALD_SEED");
  const std::uint64_t first = chosen != nullptr ? std::stoull(chosen) : 1;
  const std::uint64_t last = chosen != nullptr ? first : count;
  for (std::uint64_t seed = first; seed <= last; ++seed) {
    INFO("SKALD_SEED=", seed);
    std::mt19937_64 random{seed};
    property(random);
  }
}

}  // namespace skald::testing
