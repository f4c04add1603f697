#pragma once

#include "runtime/core/step/deferral.hpp"

// Events and commands: duplicates, starting a run, missing instances, and what the state makes of them.

namespace skald::stepping {

void receive(Turn& turn, const Arrival& arrival);

/// Decodes the entry if that has not been done.
[[nodiscard]] Verdict offerDeferredMessage(Turn& turn, Deferred& entry);

/// Records the verdict on `turn.cause`: its marker, audit record, dead letter and the answer to its caller.
void conclude(Turn& turn, const Verdict& verdict);

}  // namespace skald::stepping
