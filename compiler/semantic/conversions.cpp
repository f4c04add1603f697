#include <numeric>

#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {
namespace {

/// How much an expression's type depends on what is expected of it.
int pliancyOf(const ast::Expr& expr) {
  switch (expr.kind) {
    case ast::ExprKind::Literal: return expr.value.isNone() ? 3 : expr.value.kind() == Kind::String ? 1 : 0;
    case ast::ExprKind::List:
    case ast::ExprKind::Map: return expr.operands.empty() ? 2 : 1;
    default: return 0;
  }
}

/// How to write a conversion that does not happen by itself. `{}` stands for the value.
std::string_view conversionAdvice(TypeKind from, TypeKind to) {
  if (from == TypeKind::Decimal && to == TypeKind::Int)
    return "`{}.toInt()` drops the fraction; or make the other side a `decimal`";
  if (from == TypeKind::Set && to == TypeKind::List) return "write `{}.toList()`";
  if (from == TypeKind::List && to == TypeKind::Set) return "write `{}.toSet()`";
  if (from == TypeKind::Int && to == TypeKind::Duration) return "give it a unit, as in `30s` or `{} * 1s`";
  if (from == TypeKind::Duration && to == TypeKind::Timestamp)
    return "write `now + {}`; `after` and `in` take a duration";
  if (from == TypeKind::Timestamp && to == TypeKind::Duration) return "write `{} - now`; `at` takes a timestamp";
  if (from == TypeKind::String && to == TypeKind::Uuid) return "`{}.toUuid()` gives a `uuid?`";
  if (from == TypeKind::String && to == TypeKind::Int) return "`{}.toInt()` gives an `int?`";
  if (from == TypeKind::Optional && to == TypeKind::Bool) return "write `{} != none`";
  if (to == TypeKind::String && (from < TypeKind::Json || from == TypeKind::Enum)) return "write `\"${{{}}}\"`";
  return {};
}

}  // namespace

ExprId Expressions::unnarrowed(ExprId expr) const {
  const auto* node = std::get_if<model::Convert>(&workspace_.model.exprs[expr].node);
  return node != nullptr && node->conversion == model::Conversion::Unwrap ? node->operand : expr;
}

std::optional<ExprId> Expressions::convert(ExprId expr, TypeId type) {
  const TypeId from = typeOf(expr);
  const Span span = workspace_.spanOf(expr);
  if (from == type || from == unknownType) return expr;
  if (type == unknownType) return invalid(span);
  if (from == intType && type == decimalType)
    return add(span, type, model::Convert{model::Conversion::IntToDecimal, expr});
  if (!workspace_.isOptional(type)) return std::nullopt;
  if (from == workspace_.optionalOf(intType) && type == workspace_.optionalOf(decimalType)) {
    return ifPresent(expr, span, [&](ExprId content) { return *convert(content, decimalType); });
  }
  const std::optional<ExprId> content = convert(expr, workspace_.contentOf(type));
  return content ? std::optional{add(span, type, model::Convert{model::Conversion::Wrap, *content})} : std::nullopt;
}

ExprId Expressions::coerce(ExprId expr, TypeId type) {
  if (const std::optional<ExprId> converted = convert(expr, type)) return *converted;
  const TypeId from = typeOf(expr);
  const Span span = workspace_.spanOf(expr);
  const bool isNone =
      workspace_.isOptional(from) && std::holds_alternative<model::Literal>(workspace_.model.exprs[expr].node);
  if (isNone) {
    workspace_.error(Code::TypeMismatch, span, "expected `{}`, but this is `none`", workspace_.nameOf(type)).help =
        fmt::format("only an optional type such as `{}?` can be `none`", workspace_.nameOf(type));
    return invalid(span);
  }
  if (workspace_.isOptional(from) && join(workspace_.contentOf(from), type) == type) return requirePresent(expr);
  Diagnostic& error = workspace_.error(Code::TypeMismatch, span, "expected `{}`, but this is `{}`",
                                       workspace_.nameOf(type), workspace_.nameOf(from));
  const std::string_view advice =
      conversionAdvice(workspace_.kindOf(from), workspace_.kindOf(workspace_.contentOf(type)));
  error.help = fmt::format(fmt::runtime(advice), workspace_.quote(span));
  if (workspace_.isSequence(from) && workspace_.elementOf(from) == intType &&
      workspace_.contentOf(type) == workspace_.listOf(decimalType)) {
    error.help = fmt::format("write `{}.map(n => n.toDecimal())`", workspace_.quote(span));
  }
  if (workspace_.nameOf(type) == workspace_.nameOf(from)) error.help = "two files each declare a type of this name";
  return invalid(span);
}

ExprId Expressions::requirePresent(ExprId expr) {
  if (!workspace_.isOptional(typeOf(expr))) return expr;
  const Span span = workspace_.spanOf(expr);
  const std::string written = workspace_.quote(span);
  workspace_.error(Code::MaybeNone, span, "this `{}` may be `none`", workspace_.nameOf(typeOf(expr))).help =
      fmt::format("{}, or give a fallback with `{} ?? ...`", narrowing.adviceFor(expr, written), written);
  return invalid(span);
}

std::optional<TypeId> Expressions::join(TypeId left, TypeId right) {
  if (left == right) return left;
  if (left == unknownType || right == unknownType) return unknownType;
  if (workspace_.isOptional(left) || workspace_.isOptional(right)) {
    const std::optional<TypeId> content = join(workspace_.contentOf(left), workspace_.contentOf(right));
    return content ? std::optional{workspace_.optionalOf(*content)} : std::nullopt;
  }
  if (std::min(left, right) == intType && std::max(left, right) == decimalType) return decimalType;
  return std::nullopt;
}

std::vector<ExprId> Expressions::inferTogether(const std::vector<const ast::Expr*>& exprs, Hint hint,
                                               const std::function<void(std::size_t)>& prepare) {
  std::vector<std::size_t> order(exprs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) {
    return std::pair{isUntypedOld(*exprs[index]) ? 2 : pliancyOf(*exprs[index]), index};
  });
  std::vector<ExprId> inferred(exprs.size());
  for (const std::size_t index : order) {
    if (prepare) prepare(index);
    inferred[index] = infer(*exprs[index], hint);
    if (index == order.front()) hint = typeOf(inferred[index]);
  }
  return inferred;
}

TypeId Expressions::unify(std::vector<ExprId>& exprs) {
  TypeId common = typeOf(exprs.front());
  for (const ExprId expr : exprs) common = join(common, typeOf(expr)).value_or(common);
  for (ExprId& expr : exprs) expr = coerce(expr, common);
  return common;
}

ExprId Expressions::ifPresent(ExprId subject, Span span, const std::function<ExprId(ExprId)>& access) {
  const TypeId content = workspace_.contentOf(typeOf(subject));
  const LocalId present = workspace_.model.locals.add({{"present", workspace_.spanOf(subject)}, content});
  narrowing.alias(present, subject);
  const ExprId inner = access(add(workspace_.spanOf(subject), content, model::ReadLocal{present}));
  const TypeId type = workspace_.optionalOf(typeOf(inner));
  return add(span, type, model::IfPresent{subject, present, coerce(inner, type)});
}

ExprId Expressions::toText(ExprId expr) {
  if (typeOf(expr) == stringType || typeOf(expr) == unknownType) return expr;
  return add(workspace_.spanOf(expr), stringType, model::Convert{model::Conversion::ToText, expr});
}

std::optional<ExprId> Expressions::zeroOf(TypeId type, Span span) {
  switch (workspace_.kindOf(type)) {
    case TypeKind::Int: return add(span, type, model::Literal{Value::integer(0)});
    case TypeKind::Decimal: return add(span, type, model::Literal{Value::decimal(0)});
    case TypeKind::Duration: return add(span, type, model::Literal{Value::duration({})});
    case TypeKind::String: return add(span, type, model::Literal{Value::string("")});
    case TypeKind::List:
    case TypeKind::Set: return add(span, type, model::MakeCollection{});
    default: return std::nullopt;
  }
}

}  // namespace skald::compiler::semantic
