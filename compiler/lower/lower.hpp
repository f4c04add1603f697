#pragma once

#include <vector>

#include "compiler/compile.hpp"
#include "runtime/core/program.hpp"

namespace skald::compiler {

/// A validated program for each saga of a compilation that is `ok()`, imported ones too, by name and then version.
/// Refuses two different sagas with one name and version.
[[nodiscard]] Result<std::vector<Program>> lower(const Compilation& compilation);

}  // namespace skald::compiler
