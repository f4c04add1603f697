#pragma once

#include "compiler/syntax/ast.hpp"
#include "compiler/syntax/tokens.hpp"

namespace skald::compiler::syntax {

/// The enumerator whose position is that of the token's type in `words`.
template <class Enum>
Enum chosenBy(const Token* token, std::initializer_list<std::size_t> words, Enum first = Enum{}) {
  const auto position = std::ranges::find(words, token->getType()) - words.begin();
  return static_cast<Enum>(static_cast<std::ptrdiff_t>(first) + position);
}

[[nodiscard]] model::BinaryOperator operatorWritten(std::string_view symbol);

/// Turns ANTLR's parse tree into the AST, skipping the lines that `Recovery` gave up.
class Builder {
 public:
  explicit Builder(Tokens& tokens) : tokens_{tokens} {}

  ast::File file(Grammar::FileContext* context);

 private:
  using Context = antlr4::ParserRuleContext;
  using Terminal = antlr4::tree::TerminalNode;

  // build_declarations.cpp
  Span spanOf(Context* context) const;
  ast::Name nameOf(const Token* token) const;
  ast::Name nameOf(Context* context) const { return nameOf(context->getStart()); }
  ast::Name nameOf(Terminal* terminal) const { return nameOf(terminal->getSymbol()); }
  std::vector<ast::Name> namesOf(Grammar::UpperNamesContext* context) const;
  ast::Name declaredName(ast::Name name);
  ast::Header header(Context* context, ast::Name name, Grammar::AnnotationContext* annotation = nullptr);
  void misplaced(Span span, std::string message, std::string help);
  void declaration(Grammar::DeclarationContext* context);
  void definition(Grammar::DefinitionContext* context);
  ast::TypeName type(Grammar::TypeReferenceContext* context);
  std::optional<ast::TypeName> optionalType(Grammar::TypeReferenceContext* context);
  std::vector<ast::Field> fields(Grammar::FieldListContext* context);
  std::vector<ast::Field> parameters(Grammar::ParametersContext* context);
  void event(Grammar::EventDeclarationContext* context);
  void setRetry(std::optional<ast::Name>& retry, Grammar::RetryClauseContext* context);
  ast::Command command(Grammar::CommandDeclarationContext* context);
  ast::Service service(Grammar::ServiceDeclarationContext* context);
  ast::Choreography choreography(Grammar::ChoreographyDeclarationContext* context);
  ast::Reaction reaction(Grammar::ReactionContext* context);

  // build_sagas.cpp
  ast::Saga saga(Grammar::SagaDeclarationContext* context);
  void sagaMember(Grammar::MemberContext* context, ast::Saga& saga);
  bool stateMember(Grammar::MemberContext* context, ast::State& state);
  bool fits(Grammar::MemberContext* context, const ast::State& state);
  ast::State state(Grammar::StateDeclarationContext* context);
  ast::Trigger trigger(Grammar::TriggerContext* context) const;
  ast::Item item(Context* context, ast::ItemKind kind, Grammar::ExpressionContext* expression,
                 Grammar::BlockContext* body);
  ast::Item handler(Grammar::HandlerContext* context);
  ast::Item disposal(Grammar::DisposalContext* context);
  ast::Migration migration(Grammar::MigrationContext* context);

  // build_statements.cpp
  ast::Block block(Grammar::BlockContext* context);
  void statement(Grammar::StatementContext* context, ast::Block& block);
  ast::Let let(Grammar::LetStatementContext* context);
  ast::If branches(Grammar::IfStatementContext* context);
  ast::Call call(Grammar::CallStatementContext* context);
  ast::Compensate compensate(Grammar::CompensateStatementContext* context);
  ast::Statement simpleStatement(Grammar::SimpleStatementContext* context);
  ast::Test test(Grammar::TestDeclarationContext* context);
  ast::TestStep given(Grammar::GivenStepContext* context);
  ast::TestStep expect(Grammar::ExpectStepContext* context);
  ast::TestStep transit(Grammar::TransitStepContext* context);
  std::optional<std::uint32_t> pick(Grammar::PickContext* context);
  ast::TestStep operate(Grammar::OperatorStepContext* context);
  ast::Instance instance(Grammar::InstanceContext* context);

  // build_expressions.cpp
  ast::Expr expression(Grammar::ExpressionContext* context);
  /// The expression directly inside a context that may be absent.
  std::optional<ast::Expr> expressionIn(Context* context);
  ast::Expr measured(ast::Expr expr);
  ast::Expr chain(Context* context);
  ast::Expr binary(ast::Expr left, antlr4::tree::ParseTree* symbol, ast::Expr right);
  ast::Expr operand(Grammar::OperandContext* context);
  ast::Expr primary(Grammar::PrimaryContext* context);
  ast::Expr nameOrCall(Grammar::NameContext* name, Grammar::ArgumentsContext* arguments);
  ast::Expr suffixed(ast::Expr subject, const std::vector<Grammar::SuffixContext*>& suffixes);
  void addArguments(ast::Expr& call, Grammar::ArgumentsContext* context);
  ast::Expr collection(Grammar::CollectionContext* context);
  ast::Expr record(ast::Name name, Grammar::FieldValuesContext* context);
  ast::Expr message(Grammar::MessageContext* context);

  // build_literals.cpp
  ast::Expr literal(const Token* token);
  std::uint32_t smallNumber(const Token* token, std::uint32_t least);
  std::string unescape(const Token* token);
  ast::Expr string(Grammar::StringContext* context);
  ast::Name plainString(Grammar::StringContext* context);

  Tokens& tokens_;
  ast::File file_;
  std::size_t blockDepth_ = 0;
};

}  // namespace skald::compiler::syntax
