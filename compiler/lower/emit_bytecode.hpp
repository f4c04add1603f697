#pragma once

#include "compiler/lower/plan.hpp"

namespace skald::compiler {

/// The plan's program with its code and constants. A problem means that it is past one of the runtime's limits.
[[nodiscard]] Result<Program> emitBytecode(const Compilation& compilation, const Plan& plan);

}  // namespace skald::compiler
