#pragma once

#include "tools/lsp/project/snapshot.hpp"

// Edits that add a line in the layout of the text around it.
namespace skald::lsp {

[[nodiscard]] std::string_view lineEndingOf(const SourceFile& file);

/// As it is written between quotes.
[[nodiscard]] std::string escapedInString(std::string_view text);

/// As the last line of the declaration whose name or head this is. It adds the braces if there are none.
[[nodiscard]] Edit appendTo(const Snapshot& snapshot, Span head, std::string_view line);

/// Before the statement or item that starts at `next`.
[[nodiscard]] Edit insertBefore(const Snapshot& snapshot, Span next, std::string_view line);

/// As the first line of a declaration.
[[nodiscard]] Edit prependTo(const Snapshot& snapshot, Span head, std::string_view line);

}  // namespace skald::lsp
