#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "runtime/core/decision.hpp"
#include "tools/scenario/hosted_sagas.hpp"
#include "tools/scenario/report.hpp"

namespace skald::scenario {

/// The parts of one saga that have run.
class ReachedParts {
 public:
  void add(const effect::Reached& part);
  /// Every transition, handler, timeout, deadline and compensation of the saga, in source order.
  [[nodiscard]] std::vector<Target> targets(const compiler::Compilation& compilation, const HostedSaga& saga) const;

 private:
  class Finder;

  /// The state is the root except for items and timers. An `else` is kept under the number of its rollback.
  std::set<std::tuple<effect::Reached::Part, StateId, std::uint32_t>> parts_;
  std::vector<RollbackId> begun_;
};

}  // namespace skald::scenario
