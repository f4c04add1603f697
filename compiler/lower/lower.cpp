#include "compiler/lower/lower.hpp"

#include <fmt/core.h>

#include <map>

#include "compiler/lower/emit_bytecode.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler {

Result<std::vector<Program>> lower(const Compilation& compilation) {
  require(compilation.ok(), "only a compilation without errors is lowered");
  std::map<std::pair<std::string, std::uint32_t>, const model::Saga*> sagas;
  for (const model::Saga& saga : compilation.model.sagas) {
    const model::Saga& first = *sagas.try_emplace({saga.name, saga.version}, &saga).first->second;
    if (first.fingerprint == saga.fingerprint) continue;
    return Problem{"invalid_program",
                   fmt::format("{} and {} both declare version {} of {}, and differ: name only one of the files",
                               locate(compilation.sources, first.span), locate(compilation.sources, saga.span),
                               saga.version, saga.name)};
  }
  std::vector<Program> programs;
  for (const auto& [name, saga] : sagas) {
    Result<Program> program = emitBytecode(compilation, planSaga(compilation, *saga));
    if (!program) return program.problem();
    programs.push_back(std::move(*program));
  }
  return programs;
}

}  // namespace skald::compiler
