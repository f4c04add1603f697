#pragma once

#include "runtime/core/step/turn.hpp"

namespace skald::stepping {

/// Creates the marker if there is none.
Marker& editMarker(Turn& turn, const std::string& id);

/// Notes a message's outcome and where it left the instance, for a repeat of its id.
void remember(Turn& turn, const std::string& id, Outcome outcome, const std::optional<Problem>& error);

}  // namespace skald::stepping
