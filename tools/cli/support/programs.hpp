#pragma once

#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "runtime/choreography/declaration.hpp"
#include "runtime/core/program.hpp"

namespace skald::cli {

struct Deployable {
  std::vector<Program> programs;
  choreography::Declarations choreographies;
};

/// What source files, folders and bytecode files hold. Prints diagnostics, and throws `Refused` for an error or if
/// there is nothing. Source is read through `reader`.
[[nodiscard]] Deployable loadDeployable(const std::vector<std::string>& paths,
                                        const compiler::FileReader& reader = compiler::DiskReader{});
/// Throws `Refused` if it declares nothing.
[[nodiscard]] Deployable deployableOf(const compiler::Compilation& compilation);
[[nodiscard]] std::string encodeBytecode(const Deployable& deployable);

}  // namespace skald::cli
