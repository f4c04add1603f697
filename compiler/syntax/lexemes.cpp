#include "compiler/syntax/lexemes.hpp"

#include "compiler/syntax/tokens.hpp"

namespace skald::compiler {
namespace {

LexemeKind lexemeKindOf(std::size_t type) {
  using syntax::Grammar;
  if (type < Grammar::UPPER_NAME) return LexemeKind::Keyword;
  if (type == Grammar::UPPER_NAME) return LexemeKind::UpperName;
  if (type == Grammar::LOWER_NAME) return LexemeKind::Name;
  if (type <= Grammar::BAD_NUMBER) return LexemeKind::Number;
  if (type >= Grammar::LINE_COMMENT && type <= Grammar::UNCLOSED_COMMENT) return LexemeKind::Comment;
  return type >= Grammar::ESCAPE ? LexemeKind::Text : LexemeKind::Symbol;
}

}  // namespace

std::vector<Lexeme> lex(std::string_view text) {
  Diagnostics ignored;
  syntax::Tokens tokens{FileId{}, text, ignored};
  std::vector<Lexeme> lexemes;
  tokens.stream().LA(1);
  try {
    for (const auto* token = tokens.read(0); token->getType() != syntax::Token::EOF;
         token = tokens.read(lexemes.size())) {
      const std::uint32_t begin = tokens.spanOf(token).begin;
      const std::uint32_t gap = lexemes.empty() ? 0 : lexemes.back().end() - 1;
      const bool startsLine = lexemes.empty() || text.substr(gap, begin - gap).find_first_of("\r\n") != text.npos;
      lexemes.push_back({lexemeKindOf(token->getType()), tokens.textOf(token), begin, startsLine});
    }
  } catch (const syntax::GiveUp&) {
    return {};
  }
  return lexemes;
}

}  // namespace skald::compiler
