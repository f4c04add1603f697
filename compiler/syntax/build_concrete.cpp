#include "compiler/syntax/build_concrete.hpp"

#include <algorithm>
#include <utility>

namespace skald::compiler::syntax {
namespace {

concrete::Kind concreteKindOf(std::size_t rule) {
  using enum concrete::Kind;
  switch (rule) {
    case Grammar::RuleFile: return File;
    case Grammar::RuleTypeReference:
    case Grammar::RuleComparator:
    case Grammar::RuleInstance: return Compact;
    case Grammar::RuleSagaDeclaration:
    case Grammar::RuleServiceDeclaration:
    case Grammar::RuleTestDeclaration:
    case Grammar::RuleChoreographyDeclaration: return Section;
    case Grammar::RuleStateDeclaration: return State;
    case Grammar::RuleBody:
    case Grammar::RuleServiceBody:
    case Grammar::RuleTestBody:
    case Grammar::RuleChoreographyBody: return Members;
    case Grammar::RuleBlock:
    case Grammar::RuleMigrationBody: return Block;
    case Grammar::RuleFieldList:
    case Grammar::RuleFieldValues: return Fields;
    case Grammar::RuleParameters:
    case Grammar::RuleArguments: return Arguments;
    case Grammar::RuleCollection: return Collection;
    case Grammar::RuleEnumDeclaration:
    case Grammar::RulePolicyDeclaration: return Listing;
    case Grammar::RuleTriggers:
    case Grammar::RuleUpperNames: return Series;
    case Grammar::RuleAnnotation: return Annotation;
    case Grammar::RuleEventDeclaration:
    case Grammar::RuleCommandDeclaration: return Message;
    case Grammar::RuleAnswers: return Answers;
    case Grammar::RuleRetryClause: return Retry;
    case Grammar::RuleCallStatement: return Call;
    case Grammar::RuleIfStatement: return If;
    case Grammar::RuleGuard:
    case Grammar::RuleReason:
    case Grammar::RuleAnswered:
    case Grammar::RuleOutcomes: return Clause;
    case Grammar::RuleConstDeclaration:
    case Grammar::RuleFunctionDeclaration:
    case Grammar::RuleInvariantDeclaration:
    case Grammar::RuleAssumption:
    case Grammar::RuleLetStatement:
    case Grammar::RuleAssignment: return Definition;
    case Grammar::RuleExpression: return Choice;
    case Grammar::RuleDisjunction:
    case Grammar::RuleConjunction:
    case Grammar::RuleComparison:
    case Grammar::RuleFallback:
    case Grammar::RuleSum:
    case Grammar::RuleProduct: return Operation;
    case Grammar::RuleOperand: return Operand;
    case Grammar::RuleSuffix:
    case Grammar::RulePick: return Suffix;
    case Grammar::RuleString: return String;
    default: return Phrase;
  }
}

bool hasListCommas(std::size_t rule) {
  using enum concrete::Kind;
  const concrete::Kind kind = concreteKindOf(rule);
  return kind == Fields || kind == Arguments || kind == Collection || kind == Listing ||
         rule == Grammar::RuleFieldDeclaration || rule == Grammar::RuleServiceMember ||
         rule == Grammar::RuleMigrationLine;
}

std::size_t countLineEnds(std::string_view space) {
  return static_cast<std::size_t>(std::max(std::ranges::count(space, '\n'), std::ranges::count(space, '\r')));
}

class ConcreteBuilder {
 public:
  ConcreteBuilder(const Tokens& tokens, std::string_view text) : tokens_{tokens}, text_{text} {}

  concrete::Document build(antlr4::ParserRuleContext* file) {
    concrete::Node root = nodeOf(file);
    return {std::move(words_), std::move(root)};
  }

 private:
  concrete::Node nodeOf(antlr4::ParserRuleContext* context) {
    const std::size_t rule = context->getRuleIndex();
    concrete::Node node{concreteKindOf(rule), nextWord()};
    for (antlr4::tree::ParseTree* child : context->children) {
      if (!child->children.empty()) {
        node.parts.push_back(nodeOf(static_cast<antlr4::ParserRuleContext*>(child)));
        continue;
      }
      const Token* token = dynamic_cast<antlr4::tree::TerminalNode&>(*child).getSymbol();
      readUpTo(token);
      if (token->getType() == Grammar::COMMA && hasListCommas(rule)) {
        for (concrete::Comment& comment : comments_) comment.precedesComma = true;
        continue;
      }
      const bool isName = rule == Grammar::RuleName || rule == Grammar::RuleFieldName;
      node.parts.push_back({isName ? concrete::Kind::Name : concrete::Kind::Symbol, nextWord()});
      words_.push_back({tokens_.textOf(token), std::exchange(comments_, {}), std::exchange(lineEnds_, 0) > 1});
    }
    if (node.parts.size() == 1 && rule != Grammar::RuleFile) return std::move(node.parts.front());
    return node;
  }

  [[nodiscard]] std::uint32_t nextWord() const { return static_cast<std::uint32_t>(words_.size()); }

  void readUpTo(const Token* last) {
    for (; nextToken_ <= last->getTokenIndex(); ++nextToken_) {
      const Token* token = tokens_.stream().get(nextToken_);
      const Span span = tokens_.spanOf(token);
      lineEnds_ = std::max(lineEnds_, countLineEnds(text_.substr(offset_, span.begin - offset_)));
      offset_ = span.end;
      if (token == last) continue;
      comments_.push_back({tokens_.textOf(token), lineEnds_ > 0 || nextToken_ == 0, lineEnds_ > 1});
      lineEnds_ = 0;
    }
  }

  const Tokens& tokens_;
  std::string_view text_;
  std::vector<concrete::Word> words_;
  std::vector<concrete::Comment> comments_;
  std::size_t nextToken_ = 0;
  std::size_t offset_ = 0;
  std::size_t lineEnds_ = 0;  ///< The most in a row since the last word or comment.
};

}  // namespace

concrete::Document buildConcrete(const Tokens& tokens, std::string_view text, Grammar::FileContext* file) {
  return ConcreteBuilder{tokens, text}.build(file);
}

}  // namespace skald::compiler::syntax
