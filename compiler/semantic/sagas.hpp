#pragma once

#include "compiler/semantic/declarations.hpp"

namespace skald::compiler::semantic {

/// Everything but the fingerprint.
[[nodiscard]] model::Saga checkSaga(Workspace& workspace, Declarations& declarations, const ast::Saga& syntax);

}  // namespace skald::compiler::semantic
