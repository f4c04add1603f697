#include "compiler/lower/lower.hpp"

#include <map>

#include "compiler/lower/emit_bytecode.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler {

Result<std::vector<Program>> lower(const Compilation& compilation) {
  require(compilation.ok(), "only a compilation without errors is lowered");
  std::map<std::pair<std::string, std::uint32_t>, const model::Saga*> sagas;
  for (const model::Saga& saga : compilation.model.sagas) sagas[{saga.name, saga.version}] = &saga;
  std::vector<Program> programs;
  for (const auto& [name, saga] : sagas) {
    Result<Program> program = emitBytecode(compilation, planSaga(compilation, *saga));
    if (!program) return program.problem();
    programs.push_back(std::move(*program));
  }
  return programs;
}

}  // namespace skald::compiler
