#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"
#include "runtime/core/spelling.hpp"

namespace skald::compiler {

/// `a, b or c`. A long list ends in a count of the rest.
[[nodiscard]] std::string listOf(const std::vector<std::string>& items, std::string_view conjunction);

/// The error for a name that starts with the wrong letter case.
[[nodiscard]] Diagnostic wrongCase(Span span, std::string_view name, bool wantsUpperCase);

class Suggestion : public ClosestName {
 public:
  using ClosestName::ClosestName;

  /// If a candidate is close enough, makes it the help and the fix for `span`.
  void offer(Diagnostic& diagnostic, Span span) const;
};

}  // namespace skald::compiler
