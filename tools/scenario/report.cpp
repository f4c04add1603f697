#include "tools/scenario/report.hpp"

#include <algorithm>

namespace skald::scenario {

std::string_view nameOf(Feature feature) {
  constexpr std::array<std::string_view, allFeatures.size()> names{"transition", "handler", "timeout", "deadline",
                                                                   "compensation"};
  return names[static_cast<std::size_t>(feature)];
}

Score SagaCoverage::score(Feature feature) const {
  Score score;
  for (const Target& target : targets) {
    score.total += target.feature == feature ? 1 : 0;
    score.reached += target.feature == feature && target.reached ? 1 : 0;
  }
  return score;
}

std::size_t SagaCoverage::count(IllegalCell::Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(illegalCells, verdict, &IllegalCell::verdict));
}

std::size_t Report::failures() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(tests, [](const TestResult& test) { return test.failure.has_value(); }));
}

bool Report::passed() const {
  const auto isViolated = [](const SagaCoverage& saga) { return saga.count(IllegalCell::Verdict::Violated) > 0; };
  return failures() == 0 && !(coverage && std::ranges::any_of(*coverage, isViolated));
}

}  // namespace skald::scenario
