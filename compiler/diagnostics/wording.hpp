#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"

namespace skald::compiler {

/// `a, b or c`. A long list ends in a count of the rest.
[[nodiscard]] std::string listOf(const std::vector<std::string>& items, std::string_view conjunction);

/// The error for a name that starts with the wrong letter case.
[[nodiscard]] Diagnostic wrongCase(Span span, std::string_view name, bool wantsUpperCase);

/// Finds the candidate that a misspelt name most likely stands for.
class Suggestion {
 public:
  explicit Suggestion(std::string_view written) : written_{written}, distance_{(written.size() + 2) / 3 + 1} {}

  void consider(std::string_view candidate);
  /// Chooses a name whatever its spelling.
  void insistOn(std::string_view name) {
    best_ = name;
    distance_ = 0;
  }
  /// If a candidate is close enough, makes it the help and the fix for `span`.
  void offer(Diagnostic& diagnostic, Span span) const;

 private:
  std::string written_;
  std::string best_;
  std::size_t distance_;  ///< What a candidate must beat.
};

}  // namespace skald::compiler
