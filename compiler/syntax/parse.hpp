#pragma once

#include "compiler/diagnostics/diagnostic.hpp"
#include "compiler/syntax/ast.hpp"

namespace skald::compiler {

/// Of braces. With the next limit it bounds every recursion over a tree.
inline constexpr std::uint32_t maxBraceDepth = 60;
/// Of one expression, and of blocks when each `else if` counts as a level.
inline constexpr std::uint32_t maxTreeHeight = 200;

/// Reports what is wrong with the text and gives the tree of all the rest.
[[nodiscard]] ast::File parse(FileId file, const std::string& text, Diagnostics& diagnostics);

}  // namespace skald::compiler
