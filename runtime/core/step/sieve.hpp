#pragma once

#include <cstdint>
#include <optional>

#include "runtime/core/step/turn.hpp"

// Each deferred message is due to be offered again after each step, which would take quadratic time. So a state
// remembers those that it is sure to defer again, and they are passed over: those that no guard was asked about, and
// those whose guards compare the message with the data, as for sequence numbers, until the data's side reaches theirs.

namespace skald::stepping {

/// Must come before the first offer after a step.
void updateSieve(Turn& turn);
/// The position of the first message from there on that the state may take.
[[nodiscard]] std::optional<std::uint64_t> nextWorthOffering(Instance& instance, std::uint64_t from);
/// The state has deferred it again, having been offered all that came before it.
void noteDeferredAgain(Turn& turn, std::uint64_t position, bool conditional);

}  // namespace skald::stepping
