#pragma once

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/model/model.hpp"

namespace skald::compiler {

/// Adds what can go wrong along the paths of each saga. The model must be free of name and type errors.
void checkFlow(const model::Model& model, Diagnostics& diagnostics);

}  // namespace skald::compiler
