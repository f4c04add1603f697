#include "compiler/lower/lower.hpp"

#include <fmt/format.h>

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
    return Problem{"duplicate_saga",
                   fmt::format("{}: saga {} version {} differs from the one at {}; rename one or raise its version",
                               locate(compilation.sources, saga.span), saga.name, saga.version,
                               locate(compilation.sources, first.span))};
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
