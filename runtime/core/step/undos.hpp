#pragma once

#include "runtime/core/step/turn.hpp"

// The life of one call's undo: the rules under "A timeout is uncertainty".

namespace skald::stepping {

/// Sends the undo of a call under a new id, for the compensation under way to await.
void launchUndo(Turn& turn, Number call);

/// Update a call's undo now that its success or rejection is known.
void undoAfterSuccess(Turn& turn, Number number, CallRecord& call);
void undoAfterRejection(Turn& turn, Number number, CallRecord& call);

void undoSucceeded(Turn& turn, Number undo);
/// It was rejected, failed for good or outlasted its policy.
void undoFailed(Turn& turn, Number undo, const std::string& error);
/// Its dead letter is replayed.
void resumeUndo(Turn& turn, Number undo);

/// Takes a failed undo off the compensation's count, leaving it in `state`.
void releaseFailedUndo(Turn& turn, Number call, UndoState state);

/// `commit`
void forgetUndos(Turn& turn);

/// What `succeeded(..)` and `undone(..)` say about the command of a call, or of the call that an undo reverses.
/// Null if the call belongs to an earlier run, or the instance's version does not know its command.
Tally* editTally(Turn& turn, Number number, const CallRecord& call);

}  // namespace skald::stepping
