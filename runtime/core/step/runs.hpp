#pragma once

#include "runtime/core/step/deferral.hpp"
#include "runtime/core/step/handlers.hpp"

// Starting a run of a key.

namespace skald::stepping {

[[nodiscard]] bool startsOn(const Program& program, MessageId type);

/// Starts a run on `version`, whose reading of `turn.cause` this is. Gives nothing if no `start on` fits.
[[nodiscard]] std::optional<Verdict> startRun(Turn& turn, const Program& version, const Reading& reading);

/// For a start message that meets a run whose state says nothing about it.
[[nodiscard]] Verdict repeatStart(Turn& turn, const Reading& reading);

}  // namespace skald::stepping
