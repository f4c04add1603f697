#pragma once

#include <string>

#include "compiler/diagnostics/diagnostic.hpp"

namespace skald::compiler {

enum class Colour : std::uint8_t { Off, On };

/// For a terminal: each diagnostic with its source lines, and a blank line after it.
[[nodiscard]] std::string renderText(const Diagnostics& diagnostics, const Sources& sources,
                                     Colour colour = Colour::Off);

/// A JSON array of `{code, severity, message, file, line, column, endLine, endColumn, labels, path, help, fix}`.
[[nodiscard]] std::string renderJson(const Diagnostics& diagnostics, const Sources& sources);

}  // namespace skald::compiler
