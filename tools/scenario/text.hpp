#pragma once

#include <string>
#include <string_view>

#include "compiler/source/source.hpp"
#include "compiler/source/unicode.hpp"
#include "tools/scenario/report.hpp"

namespace skald::scenario {

using compiler::printable;

[[nodiscard]] Location locationOf(const compiler::Sources& sources, compiler::Span span);
/// `file:line:column`
[[nodiscard]] std::string describe(const Location& location);

/// Cuts text that is too long for one line of a report.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t characters = 400);
/// Source text on one line.
[[nodiscard]] std::string excerpt(const compiler::Sources& sources, compiler::Span span);
/// `1 test`, `2 tests`
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace skald::scenario
