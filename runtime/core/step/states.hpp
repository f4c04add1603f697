#pragma once

#include "runtime/core/step/turn.hpp"

// Moving between states.

namespace skald::stepping {

/// Makes the move, and each that an entry, `on done`, `on settled` or `when` then asks for, until the instance rests.
void follow(Turn& turn, std::optional<Move> move);

/// Leaves the active states below the nearest parent that they have in common with `target`.
void leaveFor(Turn& turn, StateId target);

/// The position of an active state in `Instance::active`.
[[nodiscard]] std::optional<std::size_t> depthOf(const Instance& instance, StateId state);

/// Whether an item's guard, if it has one, holds for these arguments.
[[nodiscard]] bool allows(Turn& turn, const Item& item, std::span<const Value> arguments);

void traceItem(Turn& turn, StateId state, const Item& item);

}  // namespace skald::stepping
