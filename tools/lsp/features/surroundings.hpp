#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "compiler/syntax/lexemes.hpp"

namespace skald::lsp {

/// What a bracket holds.
enum class Scope : std::uint8_t {
  File,
  Service,
  Fields,
  Enum,
  Policy,
  Choreography,
  Test,
  Saga,
  State,
  Migration,
  Block,
  // Parts of one line.
  Values,
  Group,  ///< `(`, `[`, `${` or the braces of a function.
  String,
};

/// The brackets that are open at the end of some lexemes, told from the words alone, since a line that is being typed
/// has no tree.
class Surroundings {
 public:
  struct Frame {
    Scope scope = Scope::File;
    std::size_t opener = 0;
    std::size_t head = 0;  ///< The first lexeme of the latest declaration, item or statement in it.
  };

  /// `lexemes` holds no comments, and the one at `cursor` is the word that is being typed.
  Surroundings(std::span<const compiler::Lexeme> lexemes, std::size_t cursor);

  /// The text of the lexeme so many before the cursor; empty before the start.
  [[nodiscard]] std::string_view back(std::size_t distance) const { return textBefore(cursor_, distance); }
  [[nodiscard]] bool isBack(std::size_t distance, compiler::LexemeKind kind) const {
    return distance <= cursor_ && lexemes_[cursor_ - distance].kind == kind;
  }
  [[nodiscard]] const Frame& innermost() const { return frames_.back(); }
  /// The innermost frame that holds whole lines.
  [[nodiscard]] const Frame& list() const;
  [[nodiscard]] bool isInside(Scope scope) const { return std::ranges::count(frames_, scope, &Frame::scope) > 0; }
  [[nodiscard]] bool startsPhrase() const { return list().head == cursor_; }
  /// From the start of the declaration, item or statement up to the cursor.
  [[nodiscard]] std::span<const compiler::Lexeme> phrase() const { return phraseIn(list(), cursor_); }
  [[nodiscard]] std::string_view head() const { return phrase().empty() ? std::string_view{} : phrase().front().text; }
  [[nodiscard]] bool phraseHas(std::string_view text) const;
  [[nodiscard]] std::string_view beforeOpener() const { return textBefore(innermost().opener, 1); }
  [[nodiscard]] bool isFollowedBy(std::string_view text) const;

  /// What must be written after the cursor to close the brackets of its line and give a handler or `if` its block.
  [[nodiscard]] std::string missingEnd() const;

 private:
  [[nodiscard]] std::string_view textBefore(std::size_t index, std::size_t distance) const {
    return distance <= index ? lexemes_[index - distance].text : std::string_view{};
  }
  [[nodiscard]] std::span<const compiler::Lexeme> phraseIn(const Frame& frame, std::size_t end) const {
    return lexemes_.subspan(std::min(frame.head, end), end - std::min(frame.head, end));
  }
  void notePhrase(std::size_t index);
  void take(std::size_t index);
  [[nodiscard]] Scope scopeOfBrace(std::size_t index) const;
  /// The position of the lexeme that closes a frame, looking from `from` as far as the line's statement can reach.
  [[nodiscard]] std::optional<std::size_t> closerOf(const Frame& frame, std::size_t from) const;

  std::span<const compiler::Lexeme> lexemes_;
  std::size_t cursor_;
  std::vector<Frame> frames_{Frame{}};
};

/// Whether `word` is one of those that spaces separate in `words`.
[[nodiscard]] bool isAmong(std::string_view word, std::string_view words);

}  // namespace skald::lsp
