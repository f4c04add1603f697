#include "tools/lsp/features/surroundings.hpp"

#include <array>
#include <ranges>

namespace skald::lsp {
namespace {

using compiler::Lexeme;
using compiler::LexemeKind;

/// The words that, first in a line, give its `{` a meaning.
constexpr std::array scopesByWord = std::to_array<std::pair<std::string_view, Scope>>({
    {"saga", Scope::Saga},
    {"state manual success failure", Scope::State},
    {"service", Scope::Service},
    {"type event command returns rejects data", Scope::Fields},
    {"enum", Scope::Enum},
    {"policy", Scope::Policy},
    {"choreography", Scope::Choreography},
    {"test", Scope::Test},
    {"migrate", Scope::Migration},
});

std::optional<Scope> scopeStartedBy(std::string_view word) {
  for (const auto& [words, scope] : scopesByWord) {
    if (isAmong(word, words)) return scope;
  }
  return std::nullopt;
}

std::string_view closerFor(std::string_view opener) {
  if (opener == "(") return ")";
  if (opener == "[") return "]";
  return opener == "\"" ? opener : "}";
}

bool isSymbol(const Lexeme& lexeme, std::string_view symbols) {
  return lexeme.kind == LexemeKind::Symbol && isAmong(lexeme.text, symbols);
}

/// The column of the first lexeme on the line of this one.
std::size_t indentationOf(std::span<const Lexeme> lexemes, std::size_t index) {
  while (!lexemes[index].startsLine && index > 0) --index;
  const std::string_view before{lexemes[index].text.data() - lexemes[index].begin, lexemes[index].begin};
  return before.size() - (before.find_last_of("\r\n") + 1);
}

}  // namespace

bool isAmong(std::string_view word, std::string_view words) {
  for (std::size_t begin = 0; begin < words.size();) {
    const std::size_t end = std::min(words.find(' ', begin), words.size());
    if (words.substr(begin, end - begin) == word) return true;
    begin = end + 1;
  }
  return false;
}

Surroundings::Surroundings(std::span<const Lexeme> lexemes, std::size_t cursor) : lexemes_{lexemes}, cursor_{cursor} {
  for (std::size_t index = 0; index < cursor; ++index) {
    notePhrase(index);
    take(index);
  }
  notePhrase(cursor);
}

const Surroundings::Frame& Surroundings::list() const {
  return *std::ranges::find_if(frames_ | std::views::reverse,
                               [](const Frame& one) { return one.scope < Scope::Values; });
}

bool Surroundings::phraseHas(std::string_view text) const {
  return std::ranges::count(phrase(), text, &Lexeme::text) > 0;
}

bool Surroundings::isFollowedBy(std::string_view text) const {
  return cursor_ + 1 < lexemes_.size() && lexemes_[cursor_ + 1].text == text;
}

void Surroundings::notePhrase(std::size_t index) {
  const Lexeme& lexeme = lexemes_[index];
  const bool isOperator = lexeme.kind == LexemeKind::Symbol && lexeme.text != "@";
  // A bracket that an earlier line left open must not swallow the rest.
  while (lexeme.startsLine && index < cursor_ && !isOperator && frames_.back().scope >= Scope::Values &&
         indentationOf(lexemes_, index) <= indentationOf(lexemes_, frames_.back().opener)) {
    frames_.pop_back();
  }
  Frame& frame = frames_.back();
  if (index == 0 || frame.scope >= Scope::Values || isOperator) return;
  const Lexeme& previous = lexemes_[index - 1];
  const bool commaSeparates =
      frame.scope == Scope::Fields || frame.scope == Scope::Policy || frame.scope == Scope::Migration;
  if (previous.text == "," && commaSeparates) {
    if (textBefore(index, 4) != "map") frame.head = index;
  } else if (lexeme.startsLine && (previous.kind != LexemeKind::Symbol || isSymbol(previous, "} ) ] \" ? >"))) {
    frame.head = index;
  }
}

void Surroundings::take(std::size_t index) {
  const Lexeme& lexeme = lexemes_[index];
  if (frames_.back().scope == Scope::String) {
    if (lexeme.text == "${") frames_.push_back({Scope::Group, index});
    if (lexeme.text == "\"" || lexeme.text == "\n" || lexeme.text == "\r") frames_.pop_back();
  } else if (lexeme.kind != LexemeKind::Symbol) {
    return;
  } else if (isSymbol(lexeme, "( [ \"")) {
    frames_.push_back({lexeme.text == "\"" ? Scope::String : Scope::Group, index});
  } else if (lexeme.text == "{") {
    frames_.push_back({scopeOfBrace(index), index, index + 1});
  } else if (isSymbol(lexeme, ") ]")) {
    if (frames_.size() > 1 && closerFor(lexemes_[frames_.back().opener].text) == lexeme.text) frames_.pop_back();
  } else if (lexeme.text == "}") {
    while (frames_.size() > 1 && closerFor(lexemes_[frames_.back().opener].text) != "}") frames_.pop_back();
    if (frames_.size() == 1) return;
    const bool endsPhrase = frames_.back().scope < Scope::Values;
    frames_.pop_back();
    if (endsPhrase) frames_.back().head = index + 1;
  }
}

Scope Surroundings::scopeOfBrace(std::size_t index) const {
  const Frame& frame = frames_.back();
  if (frame.scope >= Scope::Values || frame.scope == Scope::Fields || frame.scope == Scope::Test) return Scope::Values;
  if (frame.scope == Scope::Service) return Scope::Fields;
  const std::span<const Lexeme> phrase = phraseIn(frame, index);
  const auto has = [&](std::string_view text) { return std::ranges::count(phrase, text, &Lexeme::text) > 0; };
  const std::string_view head = phrase.empty() ? std::string_view{} : phrase.front().text;
  if (head == "fn" && !has("=")) return Scope::Group;
  if (index == 0 || lexemes_[index - 1].kind != LexemeKind::UpperName) {
    return frame.scope == Scope::Block ? Scope::Block : scopeStartedBy(head).value_or(Scope::Block);
  }
  if (const auto declared = scopeStartedBy(textBefore(index, 2))) return *declared;
  const bool endsHead = textBefore(index, 2) == "." || (isAmong(head, "on start deadline") && !has("if"));
  return endsHead ? Scope::Block : Scope::Values;
}

std::optional<std::size_t> Surroundings::closerOf(const Frame& frame, std::size_t from) const {
  const std::string_view wanted = closerFor(lexemes_[frame.opener].text);
  const std::size_t indentation = indentationOf(lexemes_, frame.opener);
  std::size_t depth = 0;
  for (std::size_t index = from; index < lexemes_.size(); ++index) {
    const Lexeme& lexeme = lexemes_[index];
    const bool closes = isSymbol(lexeme, ") ] }") || (lexeme.text == wanted && depth == 0);
    if (lexeme.startsLine && indentationOf(lexemes_, index) + (closes ? 1 : 0) <= indentation) break;
    if (closes && depth == 0) return lexeme.text == wanted ? std::optional{index} : std::nullopt;
    if (closes) --depth;
    if (isSymbol(lexeme, "( [ { ${")) ++depth;
  }
  return std::nullopt;
}

std::string Surroundings::missingEnd() const {
  std::string end;
  for (auto frame = frames_.rbegin(); frame->scope >= Scope::Values; ++frame) {
    if (closerOf(*frame, cursor_ + 1)) return end;
    end += closerFor(lexemes_[frame->opener].text);
  }
  const bool needsBlock = isAmong(head(), "on start if else for when after at every");
  const bool endsLine = cursor_ + 1 == lexemes_.size() || isFollowedBy("}") ||
                        (lexemes_[cursor_ + 1].startsLine && lexemes_[cursor_ + 1].kind != LexemeKind::Symbol);
  return needsBlock && endsLine ? end + " {}" : end;
}

}  // namespace skald::lsp
