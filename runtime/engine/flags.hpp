#pragma once

#include "runtime/engine/cache.hpp"

namespace skald {

/// The calls that have been undone but never answered. Of a large instance, it visits only those that have changed
/// since `row.unanswered` was counted.
[[nodiscard]] std::size_t countUnanswered(const Row& row);

[[nodiscard]] Flags flagsOf(const Row& row);

}  // namespace skald
