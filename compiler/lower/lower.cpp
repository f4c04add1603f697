#include "compiler/lower/lower.hpp"

#include <fmt/core.h>

#include <map>

#include "compiler/graph/graph_json.hpp"
#include "compiler/lower/emit_bytecode.hpp"
#include "compiler/table/render_table.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler {
namespace {

/// A table grows with the product of states and messages, and nobody could read one past these sizes on a screen.
void addDrawings(Program& program, const Compilation& compilation, const model::Saga& saga) {
  constexpr std::size_t mostStates = 300;
  constexpr std::size_t mostCells = 30'000;
  if (program.states.size() > mostStates) return;
  const model::SagaId id = compilation.model.sagas.idOf(saga);
  program.graph = graph::graphJson(compilation.model, compilation.sources, id);
  if (std::size_t{program.states.size()} * program.messages.size() > mostCells) return;
  program.table = table::tableJson(table::buildTable(compilation.model, compilation.sources, id));
}

}  // namespace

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
    addDrawings(programs.emplace_back(std::move(*program)), compilation, *saga);
  }
  return programs;
}

}  // namespace skald::compiler
