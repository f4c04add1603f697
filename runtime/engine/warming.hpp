#pragma once

#include <cstddef>

#include "runtime/engine/cache.hpp"

// Between two steps of an instance, hundreds of others push it out of the processor's cache. So a loop over a batch has
// the items ahead of it fetched meanwhile. Each depth follows the pointers that the one before it has brought in.

namespace skald {

inline constexpr std::size_t warmingDepths = 5;

/// To be called for each `position` in turn. `warm(item, depth)` sees an item once at each depth, rising from 0.
void warmAhead(const auto& items, std::size_t position, auto warm) {
  for (std::size_t depth = 0; depth < warmingDepths; ++depth) {
    const std::size_t ahead = position + warmingDepths - depth;
    if (ahead < items.size()) warm(items[ahead], depth);
  }
}

void warm(const Row& row, std::size_t depth);
void warm(const Message& message, std::size_t depth);
void warm(const Unit& unit, std::size_t depth);

}  // namespace skald
