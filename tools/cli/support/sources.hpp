#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "compiler/compile.hpp"
#include "compiler/diagnostics/render.hpp"

namespace skald::cli {

[[nodiscard]] compiler::Colour colourOf(std::FILE* stream);

void printDiagnostics(const compiler::Compilation& compilation);
/// Such as `2 errors and 1 warning`; empty if there are none.
[[nodiscard]] std::string countDiagnostics(const compiler::Diagnostics& diagnostics);

/// Prints the diagnostics, and throws `Refused` if there is an error among them.
[[nodiscard]] compiler::Compilation compileOrRefuse(const std::vector<std::string>& paths,
                                                    const compiler::FileReader& reader = compiler::DiskReader{});

/// The sagas called `name`, imported or not; without a name, those that the files named by the user declare.
/// Throws `Refused` if there are none.
[[nodiscard]] std::vector<compiler::model::SagaId> selectSagas(const compiler::Compilation& compilation,
                                                               const std::string& name);

/// Throws `Refused` if writing to `path` would replace source.
void protectSources(const compiler::Compilation& compilation, const std::string& path);

using Choreographies = std::vector<const compiler::model::Choreography*>;
/// The one that is named, else those of the files that were asked for, which may be none.
[[nodiscard]] Choreographies selectChoreographies(const compiler::Compilation& compilation, const std::string& name);

/// `2 sagas`, `1 choreography`, or `2 sagas and 1 choreography`.
[[nodiscard]] std::string countWorkflows(std::size_t sagas, std::size_t choreographies);

struct Workflows {
  std::vector<compiler::model::SagaId> sagas;
  Choreographies choreographies;
};
/// What is named, else all of both kinds. It is never empty.
[[nodiscard]] Workflows selectWorkflows(const compiler::Compilation& compilation, const std::string& saga,
                                        const std::string& choreography);

}  // namespace skald::cli
