#pragma once

#include "tools/lsp/project/snapshot.hpp"

namespace skald::lsp {

struct Heading {
  std::string name;
  std::string detail;
  std::optional<SymbolKind> kind;  ///< A test has none.
  Span span;                       ///< Of the name.
  Span extent;
  std::vector<Heading> children;
};

/// The declarations and tests of a file, in source order.
[[nodiscard]] std::vector<Heading> outlineOf(const Snapshot& snapshot, FileId file);

/// Whether the name holds the query's characters in order, in any letter case.
[[nodiscard]] bool matchesQuery(std::string_view name, std::string_view query);

/// The types of semantic tokens, in the order of `Colour::type`.
inline constexpr std::array<std::string_view, 13> colourNames{
    "keyword", "string", "number",     "comment",  "type",     "class",   "namespace",
    "event",   "enum",   "enumMember", "function", "property", "variable"};

struct Colour {
  Span span;  ///< Within one line.
  std::uint32_t type = 0;
};

[[nodiscard]] std::vector<Colour> coloursOf(const Snapshot& snapshot, FileId file);

}  // namespace skald::lsp
