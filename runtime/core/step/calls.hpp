#pragma once

#include "runtime/core/step/turn.hpp"

// The calls of a state: making them under their limit, counting their answers, and abandoning them.

namespace skald::stepping {

void openCall(Turn& turn, ActiveState& owner, CallRecord&& call);
void sendCommand(Turn& turn, MessageId command, const Value& data);

/// Makes the calls that a `limit` held back and now has room for. It comes last in a step, so that a handler that
/// leaves the state sends none of them.
void makeQueuedCalls(Turn& turn);

/// Counts what the owner of an open call has taken from it.
void settleCall(Turn& turn, Number number, Taken taken);

/// Stops waiting for an open call. Its undo stays as it is.
void abandonCall(Turn& turn, Number number);
void abandonCalls(Turn& turn, const ActiveState& owner);

Lane& laneFor(std::vector<Lane>& lanes, const CallRecord& call);

/// Visits the number of each record from `first` on. `visit` may change, add and drop records.
template <class Visit>
void forCallsFrom(const Instance& instance, Number first, Visit visit) {
  while (const auto* entry = instance.calls.firstFrom(first)) {
    first = entry->key + 1;
    visit(first - 1, entry->value);
  }
}

}  // namespace skald::stepping
