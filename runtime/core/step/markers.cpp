#include "runtime/core/step/markers.hpp"

namespace skald::stepping {

Marker& editMarker(Turn& turn, const std::string& id) {
  turn.decision.changed = true;
  return turn.instance.markers.edit(id);
}

void remember(Turn& turn, const std::string& id, Outcome outcome, const std::optional<Problem>& error) {
  Marker& marker = editMarker(turn, id);
  marker.outcome = outcome;
  marker.error = error;
  marker.state = turn.stateName();
  marker.status = turn.instance.status();
  marker.revision = turn.instance.revision;
  marker.run = turn.instance.run;
}

}  // namespace skald::stepping
