#pragma once

#include <string>
#include <vector>

#include "compiler/source/file_reader.hpp"
#include "runtime/core/program.hpp"

namespace skald::cli {

/// The sagas of source files, folders and bytecode files. Prints diagnostics, and throws `Refused` for an error or if
/// there is no saga. Source is read through `reader`.
[[nodiscard]] std::vector<Program> loadPrograms(const std::vector<std::string>& paths,
                                                const compiler::FileReader& reader = compiler::DiskReader{});

}  // namespace skald::cli
