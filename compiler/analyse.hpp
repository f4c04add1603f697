#pragma once

#include "compiler/compile.hpp"
#include "compiler/semantic/check.hpp"
#include "compiler/semantic/name_index.hpp"

namespace skald::compiler {

/// A compilation with all that an editor needs besides.
struct Analysis : Compilation {
  std::vector<semantic::Unit> units;
  semantic::NameIndex names;
};

/// The first half of `compile`: it resolves names and types.
[[nodiscard]] Analysis analyse(const std::vector<std::string>& paths, const FileReader& reader);

/// The second half, which adds only diagnostics.
void finishChecks(Compilation& compilation);

}  // namespace skald::compiler
