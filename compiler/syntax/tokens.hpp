#pragma once

#include <SkaldParser.h>

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/diagnostics/diagnostic.hpp"

namespace skald::compiler::syntax {

using Grammar = skald_grammar::SkaldParser;
using antlr4::Token;

/// Thrown to stop parsing a file.
struct GiveUp {};

/// The tokens of one file, and the place where errors in them are reported.
class Tokens {
 public:
  Tokens(FileId file, std::string_view text, Diagnostics& diagnostics);

  /// Reports bad tokens and unbalanced braces, then throws `GiveUp` if the braces nest too deeply to parse.
  void check();
  /// After `check`: adds or leaves out the `}` that indentation shows to be missing or extra, so that what follows
  /// keeps its place in the tree.
  void balanceBraces();
  /// Lexes as far as `index`. Throws `GiveUp` past the limit on tokens.
  Token* read(std::size_t index);

  [[nodiscard]] antlr4::CommonTokenStream& stream() const { return *stream_; }
  [[nodiscard]] const antlr4::dfa::Vocabulary& vocabulary() const { return lexer_->getVocabulary(); }
  [[nodiscard]] Span spanOf(const Token* token) const;
  [[nodiscard]] std::string_view textOf(const Token* token) const;
  /// The nearest earlier token that is not a comment, or null.
  [[nodiscard]] Token* before(const Token* token) const;
  [[nodiscard]] bool startsLine(const Token* token) const;
  /// The braces that are open just before a token.
  [[nodiscard]] std::uint32_t depthOf(const Token* token) const { return depths_[token->getTokenIndex()]; }
  /// The `///` lines just before a token.
  [[nodiscard]] std::string docBefore(const Token* token) const;
  /// Leaves out comments, and commas that mean nothing.
  [[nodiscard]] std::uint64_t digest(const Token* first, const Token* last) const;

  /// Drops what can only be the echo of an unclosed string, comment or brace.
  void report(Diagnostic diagnostic);
  [[noreturn]] void refuseNesting(Span span);
  void lose(Span span) { lost_.push_back(span); }
  [[nodiscard]] const std::vector<Span>& lost() const { return lost_; }

 private:
  /// The offsets of the tokens before which a `}` is missing, or of the extra ones.
  [[nodiscard]] std::vector<std::size_t> misplacedBraces();
  void reportUnclosed(Span span, std::string message, std::string help);
  void reportUnbalanced(const Token* unmatched, const Token* suspect);
  [[nodiscard]] std::size_t indentationAt(const Token* token) const;

  FileId file_;
  std::string_view text_;
  Diagnostics& diagnostics_;
  std::unique_ptr<antlr4::CharStream> characters_;
  std::unique_ptr<antlr4::Lexer> lexer_;
  std::unique_ptr<antlr4::CommonTokenStream> stream_;
  std::vector<std::uint32_t> depths_;
  std::vector<Span> lost_;
  std::ptrdiff_t unclosed_ = 0;  ///< Opening less closing braces.
  std::uint32_t quietFrom_ = UINT32_MAX;
  std::size_t reported_ = 0;
};

/// Thrown when the parser would have to nest or look ahead absurdly far.
struct TooDeep {};

}  // namespace skald::compiler::syntax
