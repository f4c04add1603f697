#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/sim/simulation.hpp"
#include "tools/scenario/suite.hpp"
#include "tools/verify/search/watch.hpp"

namespace skald::scenario {

/// Applies the checks of `verify` to what the engine of a test has stored.
class FlawFinder {
 public:
  FlawFinder(const Suite& suite, Simulation& simulation) : suite_{suite}, simulation_{simulation} {}

  /// Call it after each line that acts.
  void catchUp();
  void noteFailedMigration(const Problem& problem) { letters_.push_back(verify::failedMigration(problem.message)); }
  /// The first such flaw so far. A dead end is one that the instances are in now.
  [[nodiscard]] std::optional<std::string> find(model::Flaw flaw, const std::vector<MessagePointer>& inTransit) const;

 private:
  const Suite& suite_;
  Simulation& simulation_;
  std::size_t happeningsSeen_ = 0;
  std::set<Address> addresses_;
  std::shared_ptr<const Catalog> catalog_;
  std::vector<verify::Subject> subjects_;
  std::vector<verify::Buried> letters_;  // since the last line
  verify::Watch watch_;
  std::map<model::Flaw, std::string> found_;
};

}  // namespace skald::scenario
