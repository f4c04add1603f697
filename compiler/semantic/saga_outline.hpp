#pragma once

#include "compiler/semantic/declarations.hpp"
#include "compiler/semantic/saga_scope.hpp"

namespace skald::compiler::semantic {

/// Declares a saga's slots, states, actions and call sites, and finds the messages that it sends and handles, so that
/// its bodies can be checked in any order. Gives the syntax of each state, by id.
[[nodiscard]] std::vector<const ast::State*> outlineSaga(Workspace& workspace, Declarations& declarations,
                                                         const ast::Saga& syntax, SagaScope& scope);

}  // namespace skald::compiler::semantic
