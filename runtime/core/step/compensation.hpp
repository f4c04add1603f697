#pragma once

#include "runtime/core/step/turn.hpp"

// Running a `compensate` statement's undos in order.

namespace skald::stepping {

/// Both give the move to the target, or to the `else` state, once the compensation is over.
[[nodiscard]] std::optional<Move> beginCompensation(Turn& turn, const Rollback& rollback);
[[nodiscard]] std::optional<Move> continueCompensation(Turn& turn);

/// Makes an applied step of something already recorded on a call, going on with the compensation if there is one.
void concludeAnswer(Turn& turn, std::string_view label);

/// Ends the compensation where it is. Undos that have not succeeded stay registered.
void stopCompensation(Turn& turn);

/// For an operator: sends each failed undo again under a new id, or gives it up.
void retryFailedUndos(Turn& turn);
void skipFailedUndos(Turn& turn);

}  // namespace skald::stepping
