#pragma once

#include "runtime/core/migration/plan.hpp"
#include "runtime/core/step/turn.hpp"

namespace skald::stepping {

/// Rewrites an instance that is not compensating in the terms of the plan's new version, and gives the move that
/// `enter` asks for. Calls keep the version that made them, which still delivers, retries and undoes them.
/// Throws `Failure` if this instance cannot move.
[[nodiscard]] std::optional<Move> translate(Turn& turn, const MigrationPlan& plan);

}  // namespace skald::stepping
