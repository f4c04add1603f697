#pragma once

#include "compiler/compile.hpp"
#include "runtime/choreography/declaration.hpp"

namespace skald::compiler {

/// What a server hosts. Messages are numbered in order of first mention. The model must be free of errors.
[[nodiscard]] choreography::Declaration declare(const model::Model& model, const model::Choreography& source);

/// All of them, by name. The problem is `invalid_program`, if two of one name differ.
[[nodiscard]] Result<choreography::Declarations> declareAll(const Compilation& compilation);

}  // namespace skald::compiler
