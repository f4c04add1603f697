#pragma once

#include "tools/verify/search/play.hpp"

namespace skald::verify {

/// Counts what the move used of the bounds, and marks it if it went past one.
void applyBounds(const System& system, const World& before, const Move& move, Played& played, Sightings& sightings);

}  // namespace skald::verify
