#include "compiler/syntax/recovery.hpp"

#include "compiler/syntax/syntax_errors.hpp"

namespace skald::compiler::syntax {
namespace {

constexpr std::size_t maxRecoveries = 200;

bool isLineRule(std::size_t rule) {
  switch (rule) {
    case Grammar::RuleDeclaration:
    case Grammar::RuleServiceMember:
    case Grammar::RuleFieldDeclaration:
    case Grammar::RuleMember:
    case Grammar::RuleStatement:
    case Grammar::RuleMigrationLine:
    case Grammar::RuleTestStep:
    case Grammar::RuleChoreographyLine: return true;
    default: return false;
  }
}

}  // namespace

/// All that could have come next, including the optional parts that the parser has just passed over.
antlr4::misc::IntervalSet Recovery::expectedAt(antlr4::Parser* parser,
                                               const antlr4::RecognitionException& error) const {
  const antlr4::atn::ATN& atn = parser->getATN();
  antlr4::misc::IntervalSet expected;
  const auto* deadEnd = dynamic_cast<const antlr4::NoViableAltException*>(&error);
  if (deadEnd != nullptr && deadEnd->getStartToken() != error.getOffendingToken()) {
    for (const auto& config : deadEnd->getDeadEndConfigs()->configs) expected.addAll(atn.nextTokens(config->state));
    return expected;
  }
  expected.addAll(error.getExpectedTokens());
  if (current_ != error.getOffendingToken()) return expected;
  for (const std::size_t state : choices_) expected.addAll(atn.nextTokens(atn.states[state]));
  return expected;
}

void Recovery::skipLine(antlr4::Parser* parser, const Token* first) {
  if (++errors_ > maxRecoveries) throw GiveUp{};
  const std::uint32_t depth = tokens_.depthOf(first);
  for (Token* next = parser->getCurrentToken(); next->getType() != Token::EOF; next = parser->getCurrentToken()) {
    const bool closesList = next->getType() == Grammar::CLOSE_BRACE && depth > 0;
    const bool nextLine = tokens_.startsLine(next) && next->getType() != Grammar::OPEN_BRACE &&
                          next->getCharPositionInLine() <= first->getCharPositionInLine();
    if (next != first && tokens_.depthOf(next) == depth && (closesList || nextLine)) break;
    parser->getTokenStream()->consume();
  }
  const Token* last = first == parser->getCurrentToken() ? first : tokens_.before(parser->getCurrentToken());
  tokens_.lose(tokens_.spanOf(first).through(tokens_.spanOf(last)));
}

void Recovery::sync(antlr4::Parser* parser) {
  if (current_ != parser->getCurrentToken()) choices_.clear();
  current_ = parser->getCurrentToken();
  choices_.push_back(parser->getState());
  if (contentsOf(parser->getContext()->getRuleIndex()).empty()) return;
  const antlr4::atn::ATN& atn = parser->getATN();
  const antlr4::misc::IntervalSet& expected = atn.nextTokens(atn.states[parser->getState()]);
  for (Token* next = parser->getCurrentToken(); next->getType() != Token::EOF && !expected.contains(next->getType());
       next = parser->getCurrentToken()) {
    tokens_.report(describeStrayLine(tokens_, next, parser->getContext()->getRuleIndex(), expected));
    skipLine(parser, next);
  }
}

Token* Recovery::recoverInline(antlr4::Parser* parser) {
  // The missing brace is already reported; pretending that it is there keeps the tree of what it would close.
  const bool closesList = !contentsOf(parser->getContext()->getRuleIndex()).empty() &&
                          parser->getExpectedTokens().contains(static_cast<std::size_t>(Grammar::CLOSE_BRACE));
  if (closesList && parser->getCurrentToken()->getType() == Token::EOF) return parser->getCurrentToken();
  throw antlr4::InputMismatchException{parser};
}

void Recovery::reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) {
  if (std::exchange(unwinding_, true)) return;
  antlr4::ParserRuleContext* line = parser->getContext();
  while (!isLineRule(line->getRuleIndex()) && line->parent != nullptr) {
    line = static_cast<antlr4::ParserRuleContext*>(line->parent);
  }
  tokens_.report(describeMismatch(tokens_, line->getStart(), error.getOffendingToken(), expectedAt(parser, error)));
}

void Recovery::recover(antlr4::Parser* parser, std::exception_ptr error) {
  antlr4::ParserRuleContext* context = parser->getContext();
  if (context->parent == nullptr) throw GiveUp{};
  if (!isLineRule(context->getRuleIndex())) std::rethrow_exception(error);
  unwinding_ = false;
  skipLine(parser, context->getStart());
}

}  // namespace skald::compiler::syntax
