#pragma once

#include <functional>
#include <map>
#include <vector>

#include "compiler/lower/plan.hpp"
#include "runtime/core/versions.hpp"

namespace skald::scenario {

namespace model = compiler::model;

/// A saga's program, with the way back to its source.
struct HostedSaga {
  model::SagaId id;
  compiler::Plan plan;
  ProgramPointer program;
};

/// Lowers each saga once, however many files see it.
class HostedSagas {
 public:
  HostedSagas(const compiler::Compilation& compilation, bool viaBytecodeFile,
              std::function<void(Program&)> substitute = {})
      : compilation_{compilation}, viaBytecodeFile_{viaBytecodeFile}, substitute_{std::move(substitute)} {}

  /// They live as long as this does.
  [[nodiscard]] Result<std::vector<const HostedSaga*>> of(const model::File& file);

 private:
  const compiler::Compilation& compilation_;
  bool viaBytecodeFile_;
  std::function<void(Program&)> substitute_;
  std::map<model::SagaId, HostedSaga> sagas_;
};

}  // namespace skald::scenario
