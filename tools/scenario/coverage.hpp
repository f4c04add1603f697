#pragma once

#include <map>
#include <optional>
#include <vector>

#include "runtime/sim/simulation.hpp"
#include "tools/scenario/suite.hpp"
#include "tools/scenario/targets.hpp"

namespace skald::scenario {

/// Gathers, over all tests, what they reached and whether each state refuses what the transition table calls illegal.
class Coverage {
 public:
  explicit Coverage(const compiler::Compilation& compilation) : compilation_{compilation} {}

  /// Reports on these sagas, apart from those that `file` imports from the standard library.
  void include(const Suite& suite, const std::vector<const HostedSaga*>& sagas, compiler::FileId file);
  void record(const Suite& suite, const std::vector<effect::Reached>& trace);
  /// Tries the illegal messages on forks, for each instance that has stepped since that position in the timeline.
  void probe(const Suite& suite, Simulation& simulation, std::size_t firstHappening);
  [[nodiscard]] std::vector<SagaCoverage> report() const;

 private:
  struct Probe {
    model::MessageId message;
    IllegalCell cell;
  };
  struct Subject {
    const HostedSaga* saga = nullptr;
    ReachedParts reached;
    /// By leaf; the root stands for a key with no instance.
    std::map<StateId, std::vector<Probe>> probes;
  };

  void planProbes(Subject& subject) const;
  static void probeWithoutInstance(const Suite& suite, Subject& subject);
  void probeInstance(const Suite& suite, const Simulation& simulation, const InstanceView& view);

  const compiler::Compilation& compilation_;
  std::map<model::SagaId, Subject> subjects_;
};

}  // namespace skald::scenario
