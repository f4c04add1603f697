#pragma once

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/model/model.hpp"

namespace skald::compiler {

/// Follows the messages of a choreography whose names have all been resolved.
void checkChoreographyFlow(const model::Model& model, const model::Choreography& choreography,
                           Diagnostics& diagnostics);

}  // namespace skald::compiler
