#pragma once

#include "runtime/core/step/turn.hpp"

// Moving an instance to a higher version.

namespace skald::stepping {

void receive(Turn& turn, const Migrate& order);

/// Makes the migration that was waiting for a compensation to end, if it now has.
void migrateIfOwed(Turn& turn);

}  // namespace skald::stepping
