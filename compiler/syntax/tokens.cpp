#include "compiler/syntax/tokens.hpp"

#include <SkaldLexer.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include "compiler/syntax/parse.hpp"
#include "runtime/core/mix.hpp"

namespace skald::compiler::syntax {
namespace {

constexpr std::size_t maxSyntaxErrors = 50;
constexpr std::size_t maxLookahead = 1000;
constexpr std::size_t maxTokens = 500'000;

/// Valid UTF-8, read in place, so that the positions of tokens are byte offsets.
class Utf8Stream final : public antlr4::CharStream {
 public:
  explicit Utf8Stream(std::string_view text) : text_{text} {}

  void consume() override {
    do {
      ++position_;
    } while (position_ < text_.size() && (text_[position_] & 0xC0) == 0x80);
  }
  /// The lexer only ever asks for the next character.
  size_t LA(ssize_t /*offset*/) override {
    if (position_ >= text_.size()) return Token::EOF;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text_.data()) + position_;
    utf8proc_int32_t codePoint = *bytes;
    if (codePoint >= 0x80) utf8proc_iterate(bytes, static_cast<ssize_t>(text_.size() - position_), &codePoint);
    return static_cast<size_t>(codePoint);
  }
  ssize_t mark() override { return -1; }
  void release(ssize_t /*marker*/) override {}
  size_t index() override { return position_; }
  void seek(size_t index) override { position_ = index; }
  size_t size() override { return text_.size(); }
  [[nodiscard]] std::string getSourceName() const override { return {}; }
  std::string getText(const antlr4::misc::Interval& interval) override {
    return std::string{text_.substr(static_cast<size_t>(interval.a), interval.length())};
  }
  [[nodiscard]] std::string toString() const override { return std::string{text_}; }

 private:
  std::string_view text_;
  std::size_t position_ = 0;
};

/// Survives a `}` that closes nothing.
class TolerantLexer : public skald_grammar::SkaldLexer {
 public:
  using SkaldLexer::SkaldLexer;
  size_t popMode() override { return modeStack.empty() ? mode : SkaldLexer::popMode(); }
};

/// Adds a `}` before the token at each offset, or leaves that token out.
class BalancingLexer final : public TolerantLexer {
 public:
  BalancingLexer(antlr4::CharStream* characters, std::vector<std::size_t> offsets, bool adds)
      : TolerantLexer{characters}, offsets_{std::move(offsets)}, adds_{adds} {}

  std::unique_ptr<Token> nextToken() override {
    if (!held_) held_ = TolerantLexer::nextToken();
    while (next_ < offsets_.size() && held_->getStartIndex() >= offsets_[next_]) {
      const std::size_t offset = offsets_[next_++];
      if (adds_) {
        return getTokenFactory()->create({this, getInputStream()}, CLOSE_BRACE, "}", Token::DEFAULT_CHANNEL, offset,
                                         offset - 1, line_, 0);
      }
      held_ = TolerantLexer::nextToken();
    }
    line_ = held_->getLine();
    return std::move(held_);
  }

 private:
  std::vector<std::size_t> offsets_;
  bool adds_;
  std::size_t next_ = 0;
  std::size_t line_ = 1;
  std::unique_ptr<Token> held_;
};

/// Bounds how far one prediction reads, since the memory and stack that it needs grow with that.
class BoundedStream final : public antlr4::CommonTokenStream {
 public:
  using CommonTokenStream::CommonTokenStream;

  ssize_t mark() override {
    allowance_ = maxLookahead;
    return 0;
  }
  void release(ssize_t /*marker*/) override { allowance_ = SIZE_MAX; }
  void consume() override {
    if (--allowance_ == 0) throw TooDeep{};
    CommonTokenStream::consume();
  }

 private:
  std::size_t allowance_ = SIZE_MAX;
};

bool isComment(const Token* token) { return token->getChannel() != Token::DEFAULT_CHANNEL; }
bool opensBrace(std::size_t type) { return type == Grammar::OPEN_BRACE || type == Grammar::OPEN_HOLE; }

}  // namespace

Tokens::Tokens(FileId file, std::string_view text, Diagnostics& diagnostics)
    : file_{file},
      text_{text},
      diagnostics_{diagnostics},
      characters_{std::make_unique<Utf8Stream>(text)},
      lexer_{std::make_unique<TolerantLexer>(characters_.get())},
      stream_{std::make_unique<BoundedStream>(lexer_.get())} {
  lexer_->removeErrorListeners();
}

Span Tokens::spanOf(const Token* token) const {
  const auto begin = static_cast<std::uint32_t>(token->getStartIndex());
  return {file_, begin, token->getType() == Token::EOF ? begin : static_cast<std::uint32_t>(token->getStopIndex()) + 1};
}

std::string_view Tokens::textOf(const Token* token) const {
  const Span span = spanOf(token);
  return text_.substr(span.begin, span.end - span.begin);
}

Token* Tokens::before(const Token* token) const {
  for (std::size_t index = token->getTokenIndex(); index-- > 0;) {
    if (!isComment(stream_->get(index))) return stream_->get(index);
  }
  return nullptr;
}

bool Tokens::startsLine(const Token* token) const {
  const Token* previous = before(token);
  return previous == nullptr || previous->getLine() != token->getLine();
}

std::string Tokens::docBefore(const Token* token) const {
  const Token* previous = before(token);
  std::vector<std::string_view> lines;
  for (std::size_t index = previous != nullptr ? previous->getTokenIndex() + 1 : 0; index < token->getTokenIndex();
       ++index) {
    const std::string_view comment = textOf(stream_->get(index));
    if (!comment.starts_with("///") || comment.starts_with("////")) continue;
    lines.push_back(comment.substr(comment.starts_with("/// ") ? 4 : 3));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::uint64_t Tokens::digest(const Token* first, const Token* last) const {
  std::uint64_t digest = 0;
  std::vector<bool> commasOptional{true};
  bool afterComma = false;
  for (std::size_t index = first->getTokenIndex(); index <= last->getTokenIndex(); ++index) {
    const Token* token = stream_->get(index);
    if (isComment(token)) continue;
    const std::size_t type = token->getType();
    const bool closes = type == Grammar::CLOSE_BRACE || type == Grammar::CLOSE_PAREN || type == Grammar::CLOSE_BRACKET;
    if (afterComma && !closes && !commasOptional.back()) digest = mix(digest, ',');
    afterComma = type == Grammar::COMMA;
    if (afterComma) continue;
    if (closes && commasOptional.size() > 1) commasOptional.pop_back();
    if (opensBrace(type)) commasOptional.push_back(true);
    if (type == Grammar::OPEN_PAREN || type == Grammar::OPEN_BRACKET) commasOptional.push_back(false);
    for (const char byte : textOf(token)) digest = mix(digest, static_cast<unsigned char>(byte));
    digest = mix(digest, 0x100);
  }
  return digest;
}

void Tokens::report(Diagnostic diagnostic) {
  if (diagnostic.span.begin >= quietFrom_ || ++reported_ > maxSyntaxErrors) return;
  diagnostics_.push_back(std::move(diagnostic));
}

void Tokens::refuseNesting(Span span) {
  report({.code = Code::LimitExceeded,
          .span = span,
          .message = "this is nested too deeply or chains too many operators",
          .help = "name the parts with `let`, `fn` or `action`"});
  throw GiveUp{};
}

void Tokens::reportUnclosed(Span span, std::string message, std::string help) {
  report({.code = Code::Unclosed, .span = span, .message = std::move(message), .help = std::move(help)});
  quietFrom_ = std::min(quietFrom_, span.begin);
}

std::size_t Tokens::indentationAt(const Token* token) const {
  const std::size_t lineStart = text_.find_last_of("\r\n", token->getStartIndex()) + 1;
  return text_.find_first_not_of(" \t", lineStart) - lineStart;
}

/// Counting finds the outermost brace, but indentation tells better which one the author forgot.
void Tokens::reportUnbalanced(const Token* unmatched, const Token* suspect) {
  if (unmatched->getType() == Grammar::CLOSE_BRACE) {
    reportUnclosed(spanOf(unmatched), "this `}` closes nothing", "remove it, or add the `{` that is missing above");
    if (suspect != nullptr) quietFrom_ = std::min(quietFrom_, spanOf(suspect).begin);
    return;
  }
  const Token* opener = suspect != nullptr ? suspect : unmatched;
  reportUnclosed(spanOf(opener), fmt::format("this `{}` is never closed", textOf(opener)), "add a `}` where it ends");
}

Token* Tokens::read(std::size_t index) {
  while (index >= stream_->size()) stream_->consume();
  Token* token = stream_->get(index);
  if (index < maxTokens) return token;
  report({.code = Code::LimitExceeded,
          .span = spanOf(token),
          .message = fmt::format("this file has more than {} words and symbols", maxTokens),
          .help = "split it into files that import each other"});
  throw GiveUp{};
}

void Tokens::check() {
  std::vector<const Token*> braces;
  std::vector<const Token*> quotes;
  const Token* suspect = nullptr;
  stream_->LA(1);
  for (std::size_t index = 0; index == 0 || stream_->get(index - 1)->getType() != Token::EOF; ++index) {
    const Token* token = read(index);
    const std::size_t type = token->getType();
    depths_.push_back(static_cast<std::uint32_t>(braces.size()));
    unclosed_ += (opensBrace(type) ? 1 : 0) - (type == Grammar::CLOSE_BRACE ? 1 : 0);
    if (type == Grammar::UNCLOSED_COMMENT) {
      lose(spanOf(token));
      const std::uint32_t begin = spanOf(token).begin;
      reportUnclosed({file_, begin, begin + 2}, "this comment is never closed", "end it with `*/`");
    } else if (opensBrace(type)) {
      braces.push_back(token);
      if (braces.size() > maxBraceDepth) refuseNesting(spanOf(token));
    } else if (type == Grammar::CLOSE_BRACE && braces.empty()) {
      reportUnbalanced(token, suspect);
    } else if (type == Grammar::CLOSE_BRACE) {
      if (suspect == nullptr && startsLine(token) && indentationAt(token) < indentationAt(braces.back())) {
        suspect = braces.back();
      }
      braces.pop_back();
    } else if (type == Grammar::OPEN_QUOTE) {
      quotes.push_back(token);
    } else if (!quotes.empty() && (type == Grammar::BROKEN_STRING || type == Token::EOF)) {
      reportUnclosed(spanOf(quotes.front()), "this string is not closed on its line",
                     "end it with `\"`, and each `${` in it with `}`; write `\\n` for a line break");
      quotes.pop_back();
    } else if (!quotes.empty() && type == Grammar::CLOSE_QUOTE) {
      quotes.pop_back();
    }
  }
  if (!braces.empty() && quietFrom_ == UINT32_MAX) reportUnbalanced(braces.back(), suspect);
  stream_->seek(0);
}

std::vector<std::size_t> Tokens::misplacedBraces() {
  std::vector<std::size_t> offsets;
  std::vector<std::pair<const Token*, std::size_t>> open;  // each with the indentation of its line
  const auto wanted = static_cast<std::size_t>(std::abs(unclosed_));
  std::size_t indentation = 0;
  for (std::size_t index = 0; index < stream_->size() && offsets.size() < wanted; ++index) {
    const Token* token = stream_->get(index);
    if (isComment(token)) continue;
    const bool closes = token->getType() == Grammar::CLOSE_BRACE;
    const bool atEnd = token->getType() == Token::EOF;
    const bool leads = atEnd || startsLine(token);
    if (leads) indentation = atEnd ? 0 : token->getCharPositionInLine();
    while (unclosed_ > 0 && leads && offsets.size() < wanted && !open.empty() &&
           open.back().second >= indentation + (closes ? 1 : 0)) {
      offsets.push_back(token->getStartIndex());
      lose(spanOf(open.back().first));
      open.pop_back();
    }
    if (opensBrace(token->getType())) open.emplace_back(token, indentation);
    if (!closes) continue;
    if (open.empty() || (unclosed_ < 0 && leads && indentation > open.back().second)) {
      if (unclosed_ < 0) offsets.push_back(token->getStartIndex());
    } else {
      open.pop_back();
    }
  }
  return offsets;
}

void Tokens::balanceBraces() {
  if (unclosed_ == 0) return;
  std::vector<std::size_t> offsets = misplacedBraces();
  characters_->seek(0);
  auto lexer = std::make_unique<BalancingLexer>(characters_.get(), std::move(offsets), std::exchange(unclosed_, 0) > 0);
  lexer->removeErrorListeners();
  stream_ = std::make_unique<BoundedStream>(lexer.get());
  lexer_ = std::move(lexer);
  depths_.clear();
  check();
}

}  // namespace skald::compiler::syntax
