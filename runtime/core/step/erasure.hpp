#pragma once

#include "runtime/core/step/turn.hpp"

// Removing the data of a finished instance, and what its calls' answers do afterwards.

namespace skald::stepping {

/// What the instance still needs its data for.
[[nodiscard]] std::optional<std::string> objectionToErasing(const Turn& turn, Repair::Waive waive);

/// Leaves the key, the state, and what is needed to know a repeated message or answer.
void eraseData(Turn& turn);

/// A success that would have been undone becomes a dead letter, as its undo can no longer be built.
void receiveAfterErasure(Turn& turn, const Answer& answer, const CallRecord& call);

}  // namespace skald::stepping
