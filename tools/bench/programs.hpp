#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/lower/lower.hpp"
#include "runtime/core/versions.hpp"

namespace skald::bench {

/// The sagas of a file, given by its path in the source tree.
inline std::vector<ProgramPointer> programsIn(const std::string& path) {
  const auto compilation = compiler::compile({SKALD_SOURCE_DIR "/" + path});
  if (!compilation.ok()) throw std::runtime_error{path + " does not compile"};
  std::vector<ProgramPointer> programs;
  for (Program& program : compiler::lower(compilation).value()) {
    programs.push_back(std::make_shared<const Program>(std::move(program)));
  }
  return programs;
}

}  // namespace skald::bench
