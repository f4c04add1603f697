#pragma once

#include "runtime/engine/workspace.hpp"

namespace skald {

/// A message that is refused again at the same place keeps its dead letter's id.
[[nodiscard]] std::string deadLetterIdOf(const Address& address, const Message& message);

/// Turns the effects of a step on `row` into writes of the open batch. It uses them up.
void recordEffects(Workspace& workspace, const RowPointer& row, Decision& decision);

/// Keeps a message that came in as a dead letter.
void bury(Workspace& workspace, Address address, const Message& message, Problem problem);
/// The letter has the event, its subscriber, the problem and the attempts.
void buryEvent(Workspace& workspace, DeadLetter letter);

/// Keeps a message or an answer whose data could not be read, within bounds. Other problems keep nothing.
void quarantine(Workspace& workspace, const Address& caller, const Message& message, const Problem& problem);

/// The audit record of what an operator does to a dead letter.
[[nodiscard]] Note noteOn(const DeadLetter& letter, std::string_view action, const Operator& by);
void writeNote(Workspace& workspace, Note note);

}  // namespace skald
