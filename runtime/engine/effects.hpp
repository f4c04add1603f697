#pragma once

#include "runtime/engine/workspace.hpp"

namespace skald {

/// Turns the effects of a step on `row` into writes of the open batch. It uses them up.
void recordEffects(Workspace& workspace, const RowPointer& row, Decision& decision);

/// Keeps a message that came in as a dead letter.
void bury(Workspace& workspace, Address address, const Message& message, Problem problem);
/// The letter has the event, its subscriber, the problem and the attempts.
void buryEvent(Workspace& workspace, DeadLetter letter);

}  // namespace skald
