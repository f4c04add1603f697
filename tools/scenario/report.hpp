#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/render.hpp"

namespace skald::scenario {

struct Location {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct TestFailure {
  Location location;
  std::string sourceLine;
  std::string message;               ///< What was expected and what was found.
  std::vector<std::string> details;  ///< Near misses and hints, a line each.
  std::vector<std::string> timeline;
};

struct TestResult {
  std::string name;
  Location location;
  std::optional<TestFailure> failure;
};

enum class Feature : std::uint8_t { Transition, Handler, Timeout, Deadline, Compensation };
inline constexpr std::array allFeatures{Feature::Transition, Feature::Handler, Feature::Timeout, Feature::Deadline,
                                        Feature::Compensation};

[[nodiscard]] std::string_view nameOf(Feature feature);

struct Score {
  std::size_t reached = 0;
  std::size_t total = 0;
};

/// Something in a saga that a test can reach.
struct Target {
  Feature feature = Feature::Transition;
  std::string state;  ///< Empty at saga level.
  std::string text;   ///< As in the source.
  Location location;
  bool reached = false;
};

/// A message that the transition table says a state refuses.
struct IllegalCell {
  enum class Verdict : std::uint8_t {
    Rejected,      ///< It was tried, was rejected and changed nothing.
    Unreached,     ///< No test rests in the state.
    Uncorrelated,  ///< No such message could be made to find the instance.
    Violated,
  };

  std::string state;
  std::string message;
  Location location;
  Verdict verdict = Verdict::Unreached;
  std::string violation;
};

struct SagaCoverage {
  std::string saga;
  std::uint32_t version = 0;
  Location location;
  std::vector<Target> targets;
  std::vector<IllegalCell> illegalCells;

  [[nodiscard]] Score score(Feature feature) const;
  [[nodiscard]] std::size_t count(IllegalCell::Verdict verdict) const;
};

struct Report {
  std::vector<TestResult> tests;
  std::size_t filteredOut = 0;
  std::optional<std::vector<SagaCoverage>> coverage;

  [[nodiscard]] std::size_t failures() const;
  /// No test failed and no illegal message was taken.
  [[nodiscard]] bool passed() const;
};

/// Where it failed, why, and the timeline.
[[nodiscard]] std::string renderText(const TestFailure& failure);
[[nodiscard]] std::string renderText(const Report& report, compiler::Colour colour = compiler::Colour::Off);
[[nodiscard]] std::string renderJson(const Report& report);
[[nodiscard]] std::string renderJUnit(const Report& report);

}  // namespace skald::scenario
