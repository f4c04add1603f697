#include "compiler/syntax/builder.hpp"
#include "compiler/syntax/parse.hpp"

namespace skald::compiler::syntax {
namespace {

using ast::ExprKind;
using model::BinaryOperator;

constexpr std::array binaryOperators = std::to_array<std::pair<std::string_view, BinaryOperator>>({
    {"+", BinaryOperator::Add},
    {"-", BinaryOperator::Subtract},
    {"*", BinaryOperator::Multiply},
    {"/", BinaryOperator::Divide},
    {"%", BinaryOperator::Remainder},
    {"==", BinaryOperator::Equal},
    {"!=", BinaryOperator::NotEqual},
    {"<", BinaryOperator::Less},
    {"<=", BinaryOperator::LessEqual},
    {">", BinaryOperator::Greater},
    {">=", BinaryOperator::GreaterEqual},
    {"in", BinaryOperator::In},
    {"!in", BinaryOperator::In},
    {"&&", BinaryOperator::And},
    {"||", BinaryOperator::Or},
    {"??", BinaryOperator::OrElse},
});

template <class... Operands>
ast::Expr nodeOf(ExprKind kind, Span span, Operands... operands) {
  ast::Expr expr{.kind = kind, .span = span};
  expr.operands.reserve(sizeof...(operands));
  (expr.operands.push_back(std::move(operands)), ...);
  return expr;
}

}  // namespace

BinaryOperator operatorWritten(std::string_view symbol) {
  return std::ranges::find_if(binaryOperators, [&](const auto& row) { return row.first == symbol; })->second;
}

ast::Expr Builder::measured(ast::Expr expr) {
  for (const ast::Expr& operand : expr.operands) expr.height = std::max(expr.height, operand.height + 1);
  if (expr.height > maxTreeHeight) tokens_.refuseNesting(expr.span);
  return expr;
}

ast::Expr Builder::expression(Grammar::ExpressionContext* context) {
  ast::Expr first = chain(context->disjunction());
  if (context->children.size() == 1) return first;
  ast::Expr whenTrue = expression(context->expression(0));
  return measured(nodeOf(ExprKind::Conditional, spanOf(context), std::move(first), std::move(whenTrue),
                         expression(context->expression(1))));
}

std::optional<ast::Expr> Builder::expressionIn(Context* context) {
  auto* inner = context != nullptr ? context->getRuleContext<Grammar::ExpressionContext>(0) : nullptr;
  return inner != nullptr ? std::optional{expression(inner)} : std::nullopt;
}

/// Any of the rules whose children are operands and operators in turn.
ast::Expr Builder::chain(Context* context) {
  while (context->getRuleIndex() != Grammar::RuleOperand && context->children.size() == 1) {
    context = static_cast<Context*>(context->children[0]);
  }
  if (context->getRuleIndex() == Grammar::RuleOperand) return operand(static_cast<Grammar::OperandContext*>(context));
  const auto& children = context->children;
  ast::Expr left = chain(static_cast<Context*>(children[0]));
  for (std::size_t index = 1; index < children.size(); index += 2) {
    left = binary(std::move(left), children[index], chain(static_cast<Context*>(children[index + 1])));
  }
  return left;
}

ast::Expr Builder::binary(ast::Expr left, antlr4::tree::ParseTree* symbol, ast::Expr right) {
  const Span span = left.span.through(right.span);
  ast::Expr expr = nodeOf(ExprKind::Binary, span, std::move(left), std::move(right));
  auto* terminal = dynamic_cast<Terminal*>(symbol);
  expr.name =
      terminal != nullptr ? nameOf(terminal) : ast::Name{symbol->getText(), spanOf(static_cast<Context*>(symbol))};
  expr.op = operatorWritten(expr.name.text);
  if (expr.name.text == "!in") expr = nodeOf(ExprKind::Not, span, measured(std::move(expr)));
  return measured(std::move(expr));
}

ast::Expr Builder::operand(Grammar::OperandContext* context) {
  Grammar::PrimaryContext* core = context->primary();
  if (context->children.size() == 1) return primary(core);
  // The lowest `int` has no positive twin to negate.
  if (context->children.size() == 2 && tokens_.textOf(context->getStart()) == "-" &&
      tokens_.textOf(core->getStart()) == "9223372036854775808") {
    return {.kind = ExprKind::Literal, .span = spanOf(context), .value = Value::integer(INT64_MIN)};
  }
  ast::Expr expr = suffixed(primary(core), context->suffix());
  for (auto prefix = std::ranges::find(context->children, core); prefix != context->children.begin();) {
    const Token* token = static_cast<Terminal*>(*--prefix)->getSymbol();
    const Span span = tokens_.spanOf(token).through(expr.span);
    expr = measured(nodeOf(token->getType() == Grammar::NOT ? ExprKind::Not : ExprKind::Negate, span, std::move(expr)));
  }
  return expr;
}

ast::Expr Builder::primary(Grammar::PrimaryContext* context) {
  const Span span = spanOf(context);
  if (context->literal != nullptr) return literal(context->literal);
  if (context->query != nullptr) {
    return {
        .kind = ExprKind::Query, .span = span, .name = nameOf(context->query), .names = namesOf(context->upperNames())};
  }
  switch (context->getStart()->getType()) {
    case Grammar::OPEN_QUOTE: return string(context->string());
    case Grammar::OPEN_BRACKET: return collection(context->collection());
    case Grammar::OPEN_PAREN: {
      ast::Expr inner = expression(context->expression());
      inner.span = span;
      return inner;
    }
    case Grammar::UPPER_NAME:
      if (auto* values = context->fieldValues()) return record(nameOf(context), values);
      return {.kind = ExprKind::EnumCase, .span = span, .name = nameOf(context), .names = {nameOf(context->getStop())}};
    default: return nameOrCall(context->name(), context->arguments());
  }
}

ast::Expr Builder::nameOrCall(Grammar::NameContext* name, Grammar::ArgumentsContext* arguments) {
  ast::Expr expr{.kind = ExprKind::Name, .span = spanOf(name), .name = nameOf(name)};
  if (arguments == nullptr) return expr;
  expr.kind = ExprKind::Call;
  addArguments(expr, arguments);
  return measured(std::move(expr));
}

ast::Expr Builder::suffixed(ast::Expr subject, const std::vector<Grammar::SuffixContext*>& suffixes) {
  bool safe = false;
  for (Grammar::SuffixContext* suffix : suffixes) {
    const Span span = subject.span.through(spanOf(suffix));
    ast::Expr expr = nodeOf(ExprKind::Member, span, std::move(subject));
    safe = safe || suffix->getStart()->getType() == Grammar::SAFE_DOT;
    expr.safe = safe;
    if (auto* index = suffix->expression()) {
      expr.kind = ExprKind::Index;
      expr.operands.push_back(expression(index));
    } else {
      expr.name = nameOf(suffix->fieldName());
    }
    if (auto* arguments = suffix->arguments()) {
      expr.kind = ExprKind::Method;
      addArguments(expr, arguments);
    }
    subject = measured(std::move(expr));
  }
  return subject;
}

void Builder::addArguments(ast::Expr& call, Grammar::ArgumentsContext* context) {
  call.span = call.span.through(spanOf(context));
  for (Grammar::ArgumentContext* argument : context->argument()) {
    ast::Expr value = expression(argument->expression());
    if (auto* parameter = argument->name()) {
      value = measured(nodeOf(ExprKind::Lambda, spanOf(argument), std::move(value)));
      value.name = nameOf(parameter);
    }
    call.operands.push_back(std::move(value));
  }
}

ast::Expr Builder::collection(Grammar::CollectionContext* context) {
  const std::vector<Grammar::ElementContext*> elements = context->element();
  const bool isMap = elements.empty() ? context->children.size() == 3 : elements.front()->children.size() == 3;
  ast::Expr expr{.kind = isMap ? ExprKind::Map : ExprKind::List, .span = spanOf(context)};
  for (Grammar::ElementContext* element : elements) {
    if (isMap != (element->children.size() == 3)) {
      tokens_.report({.code = Code::Syntax,
                      .span = spanOf(element),
                      .message = "this mixes the elements of a list with the entries of a map",
                      .help = "write `[1, 2]` or `[\"a\": 1, \"b\": 2]`"});
      return {.span = expr.span};
    }
    for (Grammar::ExpressionContext* part : element->expression()) expr.operands.push_back(expression(part));
  }
  return measured(std::move(expr));
}

ast::Expr Builder::record(ast::Name name, Grammar::FieldValuesContext* context) {
  ast::Expr expr{.kind = ExprKind::Record, .span = name.span, .name = std::move(name)};
  if (context == nullptr) return expr;
  expr.span = expr.span.through(spanOf(context));
  for (Grammar::FieldValueContext* field : context->fieldValue()) {
    expr.names.push_back(nameOf(field));
    auto* value = field->expression();
    expr.operands.push_back(value != nullptr ? expression(value) : nameOrCall(field->name(), nullptr));
  }
  return measured(std::move(expr));
}

ast::Expr Builder::message(Grammar::MessageContext* context) { return record(nameOf(context), context->fieldValues()); }

}  // namespace skald::compiler::syntax
