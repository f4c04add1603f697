#pragma once

#include <string>

#include "compiler/compile.hpp"

namespace skald::compiler {

/// One JSON Schema (draft 2020-12) whose `$defs` hold the data of every message of a compilation that is `ok()`, and
/// the types that they use. It describes what Skald writes, all of which Skald also reads.
[[nodiscard]] std::string writeJsonSchema(const Compilation& compilation);

}  // namespace skald::compiler
