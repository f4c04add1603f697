#pragma once

#include "runtime/core/step/turn.hpp"

// Which trace a step belongs to, and which headers it passes on.

namespace skald::stepping {

/// Sets the cause of the steps that follow, which is null for a timer. `call` is the one that it answers, if any.
void beginCause(Turn& turn, MessagePointer cause, Number call = 0);
/// A run continues the trace of the message that starts it, or has one of its own. It inherits nothing from the last.
void beginLineageOfRun(Turn& turn);
/// Of the step under way.
[[nodiscard]] Lineage lineageOfStep(const Turn& turn);
/// Likewise, but with the headers of the call that is undone.
[[nodiscard]] Lineage lineageOfUndo(const Turn& turn, const CallRecord& undone);

}  // namespace skald::stepping
