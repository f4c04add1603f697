#pragma once

#include "compiler/semantic/declarations.hpp"

namespace skald::compiler::semantic {

/// Adds the tests of the current file to the model, which already holds its sagas.
void checkTests(Workspace& workspace, Declarations& declarations, const std::vector<ast::Test>& tests);

}  // namespace skald::compiler::semantic
