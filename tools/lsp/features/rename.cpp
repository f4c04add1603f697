#include "tools/lsp/features/rename.hpp"

#include <fmt/format.h>

#include "compiler/source/unicode.hpp"
#include "tools/lsp/features/blocks.hpp"
#include "tools/lsp/features/navigation.hpp"
#include "tools/lsp/features/ties.hpp"

namespace skald::lsp {
namespace {

template <class... Arguments>
Problem cannotRename(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return {"cannot_rename", fmt::format(format, std::forward<Arguments>(arguments)...)};
}

/// A rename moves declarations but keeps their order, so this names one both before and after it.
std::ptrdiff_t ordinalOf(const Snapshot& snapshot, Span declaration) {
  const Symbol* symbol = snapshot.symbolAt(declaration);
  return symbol != nullptr ? symbol - snapshot.symbols().data() : -1;
}

class Renamer {
 public:
  Renamer(const Snapshot& snapshot, const Symbol& symbol, const std::string& newName)
      : before_{snapshot},
        old_{symbol.name()},
        new_{newName},
        ties_{tiesOf(snapshot)},
        targets_{tiedTo(symbol.span(), ties_, TieKind::Joint)} {}

  Result<std::vector<Edit>> run(const std::vector<std::string>& paths, const compiler::FileReader& reader) {
    if (auto problem = badName()) return *problem;
    if (compiler::composed(new_) == old_) return std::vector<Edit>{};
    if (auto problem = outOfReach()) return *problem;
    renameMentions();
    keepCarrying();
    std::ranges::sort(edits_, {}, &Edit::span);
    compiler::MemoryReader edited{&reader};
    applyEdits(edited);
    const Snapshot after{paths, edited};
    if (auto problem = newError(after)) return *problem;
    if (auto problem = changedMention(after)) return *problem;
    if (auto problem = changedTie(after)) return *problem;
    return std::move(edits_);
  }

 private:
  using Refusal = std::optional<Problem>;

  [[nodiscard]] Refusal badName() const {
    const std::vector<Lexeme> lexemes = compiler::lex(new_);
    if (lexemes.size() != 1 || !lexemes[0].isWord() || lexemes[0].text != new_ || new_.find('.') != std::string::npos) {
      return cannotRename("`{}` is not a name", new_);
    }
    const bool wantsUpper = compiler::lex(old_).front().kind == LexemeKind::UpperName;
    if (wantsUpper == (lexemes[0].kind == LexemeKind::UpperName)) return std::nullopt;
    return cannotRename("the new name for `{}` must {}start with an upper-case letter", old_, wantsUpper ? "" : "not ");
  }

  /// Refuses if a library has a part in it, or if an error keeps the compiler from understanding a use of the name.
  [[nodiscard]] Refusal outOfReach() const {
    for (const Span target : targets_) {
      if (!before_.isLibrary(target.file)) continue;
      return cannotRename("`{}` must match its namesake in `{}`", old_, before_.source(target.file).path());
    }
    std::set<FileId> doubtful;
    for (const compiler::semantic::Unit& unit : before_.analysis().units) {
      if (unit.damaged) doubtful.insert(unit.file);
    }
    for (const compiler::Diagnostic& error : before_.earlyErrors()) doubtful.insert(error.span.file);
    for (const FileId file : doubtful) {
      if (std::ranges::none_of(targets_, [&](Span target) { return before_.sees(file, target.file); })) continue;
      for (const Lexeme& lexeme : before_.lexemes(file)) {
        const Span span{file, lexeme.begin, lexeme.end()};
        const std::string name = lexeme.isWord() ? compiler::composed(lexeme.text) : std::string{};
        if ((name != old_ && name != new_) || !before_.mentionsAt(span).empty()) continue;
        if (lexeme.kind == LexemeKind::Keyword && symbolsAt(before_, span).empty()) continue;
        return cannotRename("an error hides what `{}` means at {}; fix that first", name, before_.placeOf(span));
      }
    }
    return std::nullopt;
  }

  void renameMentions() {
    for (const Mention& mention : before_.mentions()) {
      if (!targets_.contains(mention.target) || (!edits_.empty() && edits_.back().span == mention.span)) continue;
      const std::span<const Mention> shared = before_.mentionsAt(mention.span);
      const bool isShorthand = shared.front().isLabel && !shared.back().isLabel;
      const std::string& label = targets_.contains(shared.front().target) ? new_ : old_;
      const std::string& value = targets_.contains(shared.back().target) ? new_ : old_;
      edits_.push_back({mention.span, isShorthand && label != value ? fmt::format("{}: {}", label, value) : new_});
    }
  }

  /// What a migration carried over by its name, it must now map.
  void keepCarrying() {
    for (const Tie& tie : ties_) {
      if (tie.kind != TieKind::Carried || targets_.contains(tie.one) == targets_.contains(tie.other)) continue;
      const std::string& from = targets_.contains(tie.one) ? new_ : old_;
      const std::string& to = targets_.contains(tie.other) ? new_ : old_;
      const bool isState = before_.symbolAt(tie.one)->kind == SymbolKind::State;
      edits_.push_back(prependTo(before_, tie.migration->span,
                                 isState ? fmt::format("{} -> {}", from, to) : fmt::format("{} = old.{}", to, from)));
      addedLines_.push_back(edits_.back());
    }
  }

  void applyEdits(compiler::MemoryReader& edited) {
    for (auto edit = edits_.begin(); edit != edits_.end();) {
      const FileId file = edit->span.file;
      const std::string& original = before_.source(file).text();
      std::string text;
      std::uint32_t copied = 0;
      for (; edit != edits_.end() && edit->span.file == file; ++edit) {
        text.append(original, copied, edit->span.begin - copied);
        const auto begin = static_cast<std::uint32_t>(text.size());
        text += edit->replacement;
        copied = edit->span.end;
        if (std::ranges::count(addedLines_, edit->span, &Edit::span) == 0) continue;
        added_.push_back({file, begin, static_cast<std::uint32_t>(text.size())});
      }
      edited.put(before_.source(file).path(), text.append(original, copied));
    }
  }

  [[nodiscard]] Refusal newError(const Snapshot& after) const {
    std::multiset<std::pair<FileId, compiler::Code>> known;
    for (const compiler::Diagnostic& error : before_.earlyErrors()) known.emplace(error.span.file, error.code);
    for (const compiler::Diagnostic& error : after.earlyErrors()) {
      if (known.extract({error.span.file, error.code})) continue;
      return cannotRename("`{}` would give an error at {}: {}", new_, after.placeOf(error.span), error.message);
    }
    return std::nullopt;
  }

  [[nodiscard]] Refusal changedMention(const Snapshot& after) const {
    auto earlier = before_.mentions().begin();
    for (const Mention& mention : after.mentions()) {
      if (std::ranges::any_of(added_, [&](Span line) { return holds(line, mention.span); })) continue;
      if (earlier != before_.mentions().end() &&
          ordinalOf(before_, earlier->target) == ordinalOf(after, mention.target)) {
        ++earlier;
        continue;
      }
      return cannotRename("`{}` at {} would then mean the declaration at {}", after.text(mention.span),
                          after.placeOf(mention.span), after.placeOf(mention.target));
    }
    if (earlier == before_.mentions().end()) return std::nullopt;
    return cannotRename("`{}` would mean something else at {}", new_, before_.placeOf(earlier->span));
  }

  [[nodiscard]] Refusal changedTie(const Snapshot& after) const {
    const auto keyOf = [](const Snapshot& snapshot, const Tie& tie) {
      return std::pair{ordinalOf(snapshot, tie.one), ordinalOf(snapshot, tie.other)};
    };
    std::set<std::pair<std::ptrdiff_t, std::ptrdiff_t>> earlier;
    std::set<std::pair<std::ptrdiff_t, std::ptrdiff_t>> later;
    for (const Tie& tie : ties_) earlier.insert(keyOf(before_, tie));
    for (const Tie& tie : tiesOf(after)) {
      later.insert(keyOf(after, tie));
      if (earlier.contains(keyOf(after, tie))) continue;
      return cannotRename("the declarations at {} and {} would then match by name", after.placeOf(tie.one),
                          after.placeOf(tie.other));
    }
    for (const Tie& tie : ties_) {
      if (tie.kind == TieKind::Carried || later.contains(keyOf(before_, tie))) continue;
      return cannotRename("the declarations at {} and {} would no longer match by name", before_.placeOf(tie.one),
                          before_.placeOf(tie.other));
    }
    return std::nullopt;
  }

  const Snapshot& before_;
  const std::string& old_;
  const std::string& new_;
  std::vector<Tie> ties_;
  std::set<Span> targets_;
  std::vector<Edit> edits_;
  std::vector<Edit> addedLines_;
  std::vector<Span> added_;  ///< Those lines in the edited files.
};

}  // namespace

Result<const Symbol*> renamableAt(const Snapshot& snapshot, Span cursor) {
  const std::vector<const Symbol*> symbols = symbolsAt(snapshot, cursor);
  if (symbols.empty()) return cannotRename("there is no declared name here");
  const FileId file = symbols.back()->span().file;
  if (!snapshot.isLibrary(file)) return symbols.back();
  return cannotRename("`{}` belongs to `{}`", symbols.back()->name(), snapshot.source(file).path());
}

Result<std::vector<Edit>> rename(const Snapshot& snapshot, const std::vector<std::string>& paths,
                                 const compiler::FileReader& reader, Span cursor, const std::string& newName) {
  const Result<const Symbol*> symbol = renamableAt(snapshot, cursor);
  if (!symbol) return symbol.problem();
  return Renamer{snapshot, **symbol, newName}.run(paths, reader);
}

}  // namespace skald::lsp
