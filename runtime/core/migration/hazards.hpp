#pragma once

#include <vector>

#include "runtime/core/migration/plan.hpp"

namespace skald {

/// Everything that some instance of the old version could have, and the plan would leave with nowhere to go.
[[nodiscard]] std::vector<Hazard> findHazards(const MigrationPlan& plan);

}  // namespace skald
