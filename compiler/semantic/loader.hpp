#pragma once

#include "compiler/semantic/check.hpp"
#include "compiler/source/file_reader.hpp"

namespace skald::compiler::semantic {

/// Reads and parses the given files and folders and all that they import, each once, in the order that `check` needs.
[[nodiscard]] std::vector<Unit> load(const std::vector<std::string>& paths, const FileReader& reader, Sources& sources,
                                     Diagnostics& diagnostics);

}  // namespace skald::compiler::semantic
