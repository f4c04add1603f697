#pragma once

#include "tools/lsp/project/project.hpp"

namespace skald::lsp {

/// The name that a cursor is on; empty if there is none.
[[nodiscard]] Span wordAt(const SourceFile& file, Span cursor);

/// What the name at the cursor stands for: two things in the shorthand `{ a }`, the field first. On a line that the
/// compiler could not read it goes by the name alone.
[[nodiscard]] std::vector<const Symbol*> symbolsAt(const Snapshot& snapshot, Span cursor);

/// The top-level declarations that a file can name without a qualifier, less those that a nearer one hides.
[[nodiscard]] std::vector<const Symbol*> globalsOf(const Snapshot& snapshot, FileId file);
[[nodiscard]] inline bool isGlobal(const Symbol& symbol) { return symbol.kind <= SymbolKind::Policy; }

/// Also leads from an import to the start of its file.
[[nodiscard]] std::vector<Span> definitionsAt(const Snapshot& snapshot, Span cursor);

/// Sorted. In a qualified name, a span leaves out the qualifier.
[[nodiscard]] std::vector<Span> referencesAt(const Snapshot& snapshot, Span cursor, bool withDeclarations);

struct Hover {
  Span span;
  std::string markdown;
};
[[nodiscard]] std::optional<Hover> hoverAt(const Snapshot& snapshot, Span cursor);

}  // namespace skald::lsp
