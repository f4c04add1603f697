#include "tools/scenario/hosted_sagas.hpp"

#include "compiler/lower/emit_bytecode.hpp"
#include "runtime/core/program_file.hpp"

namespace skald::scenario {

Result<std::vector<const HostedSaga*>> HostedSagas::of(const model::File& file) {
  std::vector<const HostedSaga*> seen;
  for (const model::SagaId id : file.sagas) {
    if (!sagas_.contains(id)) {
      compiler::Plan plan = compiler::planSaga(compilation_, compilation_.model.sagas[id]);
      Result<Program> program = compiler::emitBytecode(compilation_, plan);
      if (!program) return program.problem();
      if (viaBytecodeFile_) program = decodePrograms(encodePrograms({&*program, 1})).value().front();
      if (substitute_) substitute_(*program);
      sagas_.emplace(id, HostedSaga{id, std::move(plan), std::make_shared<const Program>(std::move(*program))});
    }
    seen.push_back(&sagas_.at(id));
  }
  return seen;
}

}  // namespace skald::scenario
