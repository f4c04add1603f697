#pragma once

#include "compiler/semantic/declarations.hpp"

namespace skald::compiler::semantic {

/// Resolves the current file's choreographies and adds them to the model.
void checkChoreographies(Workspace& workspace, Declarations& declarations, const std::vector<ast::Choreography>& all);

}  // namespace skald::compiler::semantic
