#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

using model::BinaryOperator;

bool isNumber(TypeId type) { return type == intType || type == decimalType; }

/// The result of arithmetic in which a timestamp or duration takes part.
std::optional<TypeId> timeArithmetic(BinaryOperator op, TypeId left, TypeId right) {
  const bool durations = left == durationType && right == durationType;
  const bool shifts = left == timestampType && right == durationType;
  const bool scales = left == durationType && isNumber(right);
  switch (op) {
    case BinaryOperator::Add:
      if (shifts || (left == durationType && right == timestampType)) return timestampType;
      break;
    case BinaryOperator::Subtract:
      if (shifts) return timestampType;
      if (left == timestampType && right == timestampType) return durationType;
      break;
    case BinaryOperator::Multiply:
      return scales || (isNumber(left) && right == durationType) ? std::optional{durationType} : std::nullopt;
    case BinaryOperator::Divide:
      if (scales) return durationType;
      if (durations) return intType;
      break;
    default: break;
  }
  return durations ? std::optional{durationType} : std::nullopt;
}

bool isNoneLiteral(const ast::Expr& expr) { return expr.kind == ast::ExprKind::Literal && expr.value.isNone(); }

}  // namespace

ExprId Expressions::negate(const ast::Expr& expr) {
  const ExprId operand = requirePresent(infer(expr.operands[0]));
  const TypeId type = typeOf(operand);
  if (isNumber(type) || type == durationType || type == unknownType) {
    return add(expr.span, type, model::Unary{model::UnaryOperator::Negate, operand});
  }
  workspace_.error(Code::BadOperands, expr.span, "`-` does not apply to `{}`", workspace_.nameOf(type));
  return invalid(expr.span);
}

ExprId Expressions::binary(const ast::Expr& expr, Hint hint) {
  switch (expr.op) {
    case BinaryOperator::And:
    case BinaryOperator::Or: return logical(expr);
    case BinaryOperator::OrElse: return orElse(expr, hint);
    case BinaryOperator::In: return membership(expr);
    default: break;
  }
  if (expr.op > BinaryOperator::Remainder) return comparison(expr);
  const bool joinsLists = hint && workspace_.kindOf(workspace_.contentOf(*hint)) == TypeKind::List;
  const bool shiftsTime = hint && workspace_.contentOf(*hint) == timestampType;
  if (shiftsTime) {
    const ExprId left = infer(expr.operands[0], hint);
    return arithmetic(expr.op, expr.name, left, infer(expr.operands[1], hint));
  }
  const std::vector<ExprId> sides = inferTogether({&expr.operands[0], &expr.operands[1]}, joinsLists ? hint : Hint{});
  return arithmetic(expr.op, expr.name, sides[0], sides[1]);
}

ExprId Expressions::badOperands(const ast::Name& symbol, ExprId left, ExprId right) {
  Diagnostic& error = workspace_.error(Code::BadOperands, symbol.span, "`{}` does not apply to `{}` and `{}`",
                                       symbol.text, workspace_.nameOf(typeOf(left)), workspace_.nameOf(typeOf(right)));
  const bool adds = symbol.text.starts_with('+');
  if (symbol.text.ends_with('=') && workspace_.isSequence(typeOf(left)) && (adds || symbol.text == "-=")) {
    error.help = fmt::format("write `{}.{}(...)`", workspace_.quote(workspace_.spanOf(left)), adds ? "add" : "remove");
  } else if (adds && (typeOf(left) == stringType || typeOf(right) == stringType)) {
    error.help = "put values into a string as in `\"order ${number}\"`";
  } else if (std::min(typeOf(left), typeOf(right)) == intType &&
             (std::max(typeOf(left), typeOf(right)) == timestampType ||
              std::max(typeOf(left), typeOf(right)) == durationType)) {
    error.help = "give the number a unit, as in `30s` or `days * 1d`";
  }
  return invalid(workspace_.spanOf(left).through(workspace_.spanOf(right)));
}

ExprId Expressions::arithmetic(BinaryOperator op, const ast::Name& symbol, ExprId left, ExprId right) {
  const Span span = workspace_.spanOf(left).through(workspace_.spanOf(right));
  left = requirePresent(left);
  right = requirePresent(right);
  const TypeId first = typeOf(left);
  const TypeId second = typeOf(right);
  if (first == unknownType || second == unknownType) return invalid(span);
  if (isNumber(first) && isNumber(second)) {
    const TypeId type = *join(first, second);
    return add(span, type, model::Binary{op, coerce(left, type), coerce(right, type)});
  }
  const bool joins = op == BinaryOperator::Add && first == second &&
                     (first == stringType || workspace_.kindOf(first) == TypeKind::List);
  const std::optional<TypeId> type = joins ? first : timeArithmetic(op, first, second);
  return type ? add(span, *type, model::Binary{op, left, right}) : badOperands(symbol, left, right);
}

ExprId Expressions::logical(const ast::Expr& expr) {
  const ExprId left = check(expr.operands[0], boolType);
  Narrowing::Facts before = narrowing.facts();
  narrowing.assume(left, expr.op == BinaryOperator::And);
  const ExprId right = check(expr.operands[1], boolType);
  narrowing.restore(std::move(before));
  return add(expr.span, boolType, model::Binary{expr.op, left, right});
}

ExprId Expressions::comparison(const ast::Expr& expr) {
  std::vector<ExprId> sides = inferTogether({&expr.operands[0], &expr.operands[1]}, {});
  const bool orders = expr.op != BinaryOperator::Equal && expr.op != BinaryOperator::NotEqual;
  for (std::size_t side = 0; side < 2; ++side) {
    if (orders) sides[side] = requirePresent(sides[side]);
    const ExprId subject = unnarrowed(sides[side]);
    const bool fromContext = std::holds_alternative<model::ReadContext>(workspace_.model.exprs[subject].node);
    if (!orders && isNoneLiteral(expr.operands[1 - side]) && !fromContext && typeOf(subject) != unknownType &&
        !workspace_.isOptional(typeOf(subject))) {
      workspace_.error(Code::BadOperands, expr.span, "this `{}` is never `none`", workspace_.nameOf(typeOf(subject)))
          .help = fmt::format("declare it as `{}?` if it may be absent", workspace_.nameOf(typeOf(subject)));
    }
  }
  const std::optional<TypeId> common = join(typeOf(sides[0]), typeOf(sides[1]));
  if (!common || (orders && (!workspace_.canBeKey(*common) || *common == boolType))) {
    return badOperands(expr.name, sides[0], sides[1]);
  }
  unify(sides);
  return add(expr.span, boolType, model::Binary{expr.op, sides[0], sides[1]});
}

ExprId Expressions::membership(const ast::Expr& expr) {
  std::optional<ExprId> item;
  if (expr.operands[1].kind == ast::ExprKind::List) item = infer(expr.operands[0]);
  const ExprId whole = requirePresent(infer(expr.operands[1], item ? Hint{workspace_.listOf(typeOf(*item))} : Hint{}));
  const model::Type type = workspace_.model.types[typeOf(whole)];
  const bool holdsItems = workspace_.isSequence(typeOf(whole)) || type.kind == TypeKind::Unknown;
  if (!holdsItems && type.kind != TypeKind::Map && type.kind != TypeKind::String) {
    workspace_.error(Code::BadOperands, expr.operands[1].span,
                     "`in` needs a list, set, map or string, but this is `{}`", workspace_.nameOf(typeOf(whole)));
    return invalid(expr.span);
  }
  const TypeId wanted = holdsItems ? type.element : type.kind == TypeKind::Map ? type.key : stringType;
  return add(expr.span, boolType,
             model::Binary{BinaryOperator::In, item ? *item : check(expr.operands[0], wanted), whole});
}

ExprId Expressions::orElse(const ast::Expr& expr, Hint hint) {
  if (hint && setting == Setting::Migration) hint = workspace_.optionalOf(*hint);
  const ExprId left = infer(expr.operands[0], hint);
  const TypeId content = workspace_.contentOf(typeOf(left));
  const ExprId right = infer(expr.operands[1], content);
  const std::optional<TypeId> type = join(content, typeOf(right));
  if (!type) return badOperands(expr.name, left, right);
  return add(expr.span, *type,
             model::Binary{BinaryOperator::OrElse, coerce(left, workspace_.optionalOf(*type)), coerce(right, *type)});
}

ExprId Expressions::conditional(const ast::Expr& expr, Hint hint) {
  const ExprId condition = check(expr.operands[0], boolType);
  const Narrowing::Facts before = narrowing.facts();
  std::vector<ExprId> branches = inferTogether({&expr.operands[1], &expr.operands[2]}, hint, [&](std::size_t branch) {
    narrowing.restore(before);
    narrowing.assume(condition, branch == 0);
  });
  narrowing.restore(before);
  const TypeId type = unify(branches);
  return add(expr.span, type, model::Conditional{condition, branches[0], branches[1]});
}

}  // namespace skald::compiler::semantic
