#include "runtime/core/step/markers.hpp"

namespace skald::stepping {

void remember(Turn& turn, const std::string& id, Outcome outcome, const std::optional<Problem>& error) {
  editMarker(turn, id, [&](Marker& marker) {
    marker.outcome = outcome;
    marker.error = error;
    marker.state = turn.stateName();
    marker.status = turn.instance.status();
    marker.revision = turn.instance.revision;
    marker.run = turn.instance.run;
  });
}

}  // namespace skald::stepping
