#pragma once

#include "runtime/core/step/deferral.hpp"

// Replies, acknowledgements and failures. What an answer says about the world is recorded first and for good;
// only then is it offered to the state, which may defer it, refuse it or fail.

namespace skald::stepping {

void receive(Turn& turn, const Answer& answer);
void receive(Turn& turn, const Resume& resume);

/// Handles a reply that came with no call's id. False if the message is not one.
[[nodiscard]] bool receiveUnaddressedReply(Turn& turn, const Arrival& arrival);

[[nodiscard]] Verdict offerDeferredReply(Turn& turn, const Deferred& entry);
/// If the handler fails, the instance is stuck and the fault is to be kept.
[[nodiscard]] Verdict offerFault(Turn& turn, Number call);

/// An undo has had no answer for as long as its policy allows.
void expireUndo(Turn& turn, Number undo);

}  // namespace skald::stepping
