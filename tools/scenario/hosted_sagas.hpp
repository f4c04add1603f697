#pragma once

#include <map>
#include <vector>

#include "compiler/lower/plan.hpp"
#include "runtime/core/versions.hpp"
#include "tools/scenario/scenario.hpp"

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
  HostedSagas(const compiler::Compilation& compilation, const Options& options)
      : compilation_{compilation}, options_{options} {}

  /// They live as long as this does.
  [[nodiscard]] Result<std::vector<const HostedSaga*>> of(const model::File& file);

 private:
  const compiler::Compilation& compilation_;
  const Options& options_;
  std::map<model::SagaId, HostedSaga> sagas_;
};

}  // namespace skald::scenario
