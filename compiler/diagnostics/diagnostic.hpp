#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "compiler/diagnostics/codes.hpp"
#include "compiler/source/source.hpp"

namespace skald::compiler {

enum class Severity : std::uint8_t { Error, Warning };

struct Label {
  Span span;
  std::string message;
};

/// Replaces the text of `span`; an empty span inserts.
struct Edit {
  Span span;
  std::string replacement;
};

struct Diagnostic {
  Code code;
  Span span;
  std::string message;
  std::vector<Label> labels;  ///< Other places involved, shown with their source lines.
  std::vector<Label> path;    ///< The steps that lead here, in order, shown one a line.
  std::string help;
  std::optional<Edit> fix;
  std::vector<Span> subjects;  ///< The names of the declarations from which an editor builds further fixes.

  [[nodiscard]] Severity severity() const {
    return infoOf(code).id.starts_with('W') ? Severity::Warning : Severity::Error;
  }
};

using Diagnostics = std::vector<Diagnostic>;

[[nodiscard]] inline bool hasErrors(const Diagnostics& diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& one) { return one.severity() == Severity::Error; });
}

}  // namespace skald::compiler
