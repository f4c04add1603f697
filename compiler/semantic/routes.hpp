#pragma once

#include "compiler/semantic/declarations.hpp"
#include "compiler/semantic/saga_scope.hpp"

namespace skald::compiler::semantic {

/// Works out how each message that a checked saga names finds its instance, and what happens when there is none.
void checkRoutes(Workspace& workspace, Declarations& declarations, const ast::Saga& syntax, const SagaScope& scope);

}  // namespace skald::compiler::semantic
