#pragma once

#include "runtime/core/step/turn.hpp"

// Getting a call, send or undo to its service: attempts, retries and giving up.

namespace skald::stepping {

/// The record of a message that this instance sent, or null. Adding or dropping any record invalidates it.
inline CallRecord* editCall(Turn& turn, Number number) { return turn.calls.edit(number); }

/// Sends the first attempt, or starts afresh under the same id after a fault.
void startDelivery(Turn& turn, Number number, CallRecord& call);
void deliverAgain(Turn& turn, Number number, CallRecord& call);
void stopDelivery(Turn& turn, Number number, CallRecord& call);
/// Takes the command out of the outbox for good, while its call goes on waiting.
void noteAcceptance(Turn& turn, Number number, std::uint32_t attempt);

/// Notes a failed attempt, and arranges the next if the failure is transient and the policy has one left.
[[nodiscard]] bool retryAfterFailure(Turn& turn, Number number, CallRecord& call, const CallError& error);

/// Gives up on a command: it becomes a `Fault` event and a dead letter.
void giveUp(Turn& turn, Number number, CallRecord& call, Problem problem);

/// Drops the record if it has succeeded and nothing more can follow from it.
void dropIfSpent(Turn& turn, Number number);

}  // namespace skald::stepping
