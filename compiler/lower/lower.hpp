#pragma once

#include <vector>

#include "compiler/compile.hpp"
#include "runtime/core/program.hpp"

namespace skald::compiler {

/// A validated program for each saga of a compilation that is `ok()`, imported ones too, by name and then version.
/// A problem means that one is past a limit of the runtime.
[[nodiscard]] Result<std::vector<Program>> lower(const Compilation& compilation);

}  // namespace skald::compiler
