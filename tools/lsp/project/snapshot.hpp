#pragma once

#include <map>
#include <span>

#include "compiler/syntax/lexemes.hpp"
#include "tools/lsp/project/positions.hpp"
#include "tools/lsp/project/symbols.hpp"

namespace skald::lsp {

using compiler::Edit;
using compiler::Lexeme;
using compiler::LexemeKind;
using compiler::semantic::Mention;

/// Both ends count, as a cursor just after a name is on that name.
[[nodiscard]] inline bool holds(Span outer, Span inner) {
  return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

/// What is known of some files and their imports at one moment.
class Snapshot {
 public:
  Snapshot(const std::vector<std::string>& paths, const compiler::FileReader& reader);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  /// Whether every file that it needed still reads the same.
  [[nodiscard]] bool isCurrent(const compiler::FileReader& reader) const;

  [[nodiscard]] const compiler::Analysis& analysis() const { return analysis_; }
  [[nodiscard]] const model::Model& model() const { return analysis_.model; }
  [[nodiscard]] const SourceFile& source(FileId file) const { return analysis_.sources[file]; }
  [[nodiscard]] std::string_view text(Span span) const { return source(span.file).text(span); }
  /// `order.saga:12`.
  [[nodiscard]] std::string placeOf(Span span) const;
  /// The file of the first path.
  [[nodiscard]] FileId root() const { return root_; }
  /// As `FileReader::identity` gives it; the name of a library.
  [[nodiscard]] const std::string& identityOf(FileId file) const { return identities_[file.index]; }
  /// Null for a file that could not be read.
  [[nodiscard]] const compiler::semantic::Unit* unitOf(FileId file) const;
  [[nodiscard]] bool isLibrary(FileId file) const { return unitOf(file) != nullptr && !unitOf(file)->library.empty(); }
  [[nodiscard]] std::optional<FileId> targetOf(const compiler::ast::Import& import) const;
  /// The file itself, then all that it imports, nearest first.
  [[nodiscard]] std::span<const FileId> visibleFrom(FileId file) const;
  [[nodiscard]] bool sees(FileId file, FileId other) const;
  /// Whether the sagas of two files are likely to run together: they share a folder or an importer.
  [[nodiscard]] bool meet(FileId one, FileId other) const;

  /// The errors in syntax, names and types.
  [[nodiscard]] const compiler::Diagnostics& earlyErrors() const { return earlyErrors_; }
  /// All diagnostics. The first call runs the flow checks.
  [[nodiscard]] const compiler::Diagnostics& diagnostics() const;

  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  [[nodiscard]] std::span<const Symbol> symbolsIn(FileId file) const;
  [[nodiscard]] const Symbol* symbolAt(Span name) const;
  /// Declarations included. Sorted by span, with a label before the value that shares its span.
  [[nodiscard]] const std::vector<Mention>& mentions() const { return mentions_; }
  [[nodiscard]] std::span<const Mention> mentionsAt(Span cursor) const;

  [[nodiscard]] const model::Saga* sagaAt(Span place) const;
  /// The version that a migration starts from, if its file is among these.
  [[nodiscard]] const model::Saga* originOf(const model::Saga& saga, const model::Migration& migration) const;

  [[nodiscard]] const std::vector<Lexeme>& lexemes(FileId file) const;
  /// The lexemes from the first that starts at or after the end of `span`.
  [[nodiscard]] std::span<const Lexeme> lexemesAfter(Span span) const;
  /// From the `{` to the `}` of the declaration or item whose name or head this is.
  [[nodiscard]] std::optional<Span> bracesAfter(Span head) const;

 private:
  void mentionOldNames(const model::Saga& origin, const model::Migration& migration);
  void mentionNamesIn(const compiler::ast::Choreography& choreography);

  mutable compiler::Analysis analysis_;
  std::map<std::string, std::optional<std::string>> reads_;
  std::vector<std::string> identities_;
  std::map<FileId, const compiler::semantic::Unit*> units_;
  FileId root_;
  compiler::Diagnostics earlyErrors_;
  mutable bool finished_ = false;
  std::vector<Symbol> symbols_;
  std::vector<Mention> mentions_;
  mutable std::map<FileId, std::vector<Lexeme>> lexemes_;
};

/// The row of a table or list that has this name, or null.
template <class Rows>
[[nodiscard]] auto* findNamed(const Rows& rows, std::string_view name) {
  const auto found = std::ranges::find_if(rows, [&](const auto& row) { return row.name == name; });
  return found != rows.end() ? &*found : nullptr;
}

}  // namespace skald::lsp
