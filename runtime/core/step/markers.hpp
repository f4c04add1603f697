#pragma once

#include "runtime/core/step/transaction.hpp"

namespace skald::stepping {

/// Creates the marker if there is none.
void editMarker(Turn& turn, const std::string& id, const auto& change) {
  turn.decision.changed = true;
  if (turn.savepoint != nullptr) turn.savepoint->keepMarkers();
  turn.instance.markers.edit(id, change);
}

/// Notes a message's outcome and where it left the instance, for a repeat of its id.
void remember(Turn& turn, const std::string& id, Outcome outcome, const std::optional<Problem>& error);

}  // namespace skald::stepping
