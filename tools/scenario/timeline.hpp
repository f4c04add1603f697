#pragma once

#include <string>
#include <variant>
#include <vector>

#include "runtime/sim/simulation.hpp"
#include "tools/scenario/suite.hpp"

namespace skald::scenario {

/// What a test did and what followed, kept to be shown if it fails.
class Timeline {
 public:
  /// A line of the test that acts.
  struct Action {
    Instant time;
    compiler::Span span;
    std::string remark;
  };

  void add(Action action);
  void add(const Happening& happening) { entries_.emplace_back(happening); }
  /// Adds to the latest action.
  void remark(const std::string& text);
  /// A long one loses its middle.
  [[nodiscard]] std::vector<std::string> render(const Suite& suite) const;

 private:
  std::vector<std::variant<Action, Happening>> entries_;
  std::size_t latestAction_ = 0;
};

}  // namespace skald::scenario
