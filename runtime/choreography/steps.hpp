#pragma once

#include "runtime/choreography/run.hpp"

// The two halves of `reconstruct`.

namespace skald::choreography {

/// Fills in what was observed: the steps for the run's messages, and what each emitted. A declared reaction of which
/// nothing was observed gets a step that is `Awaited`.
void traceSteps(Run& run, Membership& membership, std::size_t declaration);

/// Compares the steps with the declaration and the time, giving the findings and the status.
void judge(Run& run, Membership& membership, std::size_t declaration, Instant now);

}  // namespace skald::choreography
