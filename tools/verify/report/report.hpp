#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/scenario/report.hpp"
#include "tools/verify/search/bounds.hpp"

namespace skald::verify {

enum class Verdict : std::uint8_t {
  Clean,  ///< No violation within the bounds.
  Violated,
  Exhausted,
  NeverStarted,
  Unconfirmed,  ///< The search found a violation that the full engine did not repeat.
};

/// One input of a story, and what the sagas did about it.
struct Scene {
  std::string input;
  std::vector<std::string> consequences;
};

struct Violation {
  std::string kind;
  std::string message;
  std::string help;
  std::vector<Scene> story;
  std::string testName;
  std::string test;
};

struct Warning {
  std::string kind;
  std::string message;
  scenario::Location location;
};

struct ValuesUsed {
  std::string field;  ///< `Message.field`
  std::vector<std::string> values;
  bool followsInstance = false;  ///< More were tried, from the clock or the instance's data.
};

/// The search of one saga with its children.
struct SagaReport {
  std::string saga;
  std::uint32_t version = 0;
  std::string migratedFrom;  ///< Such as `Order version 1`.
  std::vector<std::string> companions;
  scenario::Location location;
  std::string testFile;  ///< Where the test belongs.
  Verdict verdict = Verdict::Clean;
  std::size_t states = 0;
  std::uint64_t steps = 0;
  std::uint32_t depth = 0;
  std::optional<Violation> violation;
  std::string doubt;  ///< Why it is unconfirmed.
  std::vector<std::string> boundsMet;
  std::vector<ValuesUsed> values;
  std::vector<Warning> warnings;
};

struct Report {
  Bounds bounds;
  std::vector<SagaReport> sagas;

  [[nodiscard]] bool has(Verdict verdict) const;
  [[nodiscard]] bool isClean() const;
};

[[nodiscard]] std::string renderText(const Report& report);
[[nodiscard]] std::string renderJson(const Report& report);

}  // namespace skald::verify
