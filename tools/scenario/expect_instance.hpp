#pragma once

#include "runtime/sim/simulation.hpp"
#include "tools/scenario/suite.hpp"

namespace skald::scenario {

[[nodiscard]] Address addressOf(const Suite& suite, const model::InstanceName& name, Instant now);

/// Throws `Mismatch` unless the instance is as the line says.
void expectInstance(const Suite& suite, Simulation& simulation, const model::ExpectInstance& line);

}  // namespace skald::scenario
