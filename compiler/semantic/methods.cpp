#include "compiler/semantic/expressions.hpp"
#include "compiler/semantic/method_table.hpp"

namespace skald::compiler::semantic {
namespace {

/// What the last argument is when it is left out.
std::optional<std::int64_t> defaultArgument(Builtin builtin) {
  switch (builtin) {
    case Builtin::Round:
    case Builtin::RoundEven:
    case Builtin::Floor:
    case Builtin::Ceil: return 0;
    case Builtin::Substring: return INT64_MAX;
    default: return std::nullopt;
  }
}

const Method* findMethod(const Workspace& workspace, std::string_view name, TypeId receiver) {
  const auto found = std::ranges::find_if(methodTable(), [&, usual = usualSpelling(name)](const Method& method) {
    return method.name == usual && receives(workspace, method.receiver, receiver);
  });
  return found != methodTable().end() ? &*found : nullptr;
}

}  // namespace

ExprId Expressions::access(const ast::Expr& expr, Hint hint) {
  if (const std::optional<std::string> qualifier = qualifierOf(expr)) return qualified(expr, *qualifier, hint);
  const ExprId subject = infer(expr.operands[0]);
  seeMembers(expr.name, workspace_.contentOf(typeOf(subject)));
  if (!workspace_.isOptional(typeOf(subject))) return accessOn(expr, subject, hint);
  if (expr.safe) return ifPresent(subject, expr.span, [&](ExprId content) { return accessOn(expr, content, hint); });
  const std::string written = workspace_.quote(expr.operands[0].span);
  Diagnostic& error = workspace_.error(Code::MaybeNone, expr.operands[0].span, "this `{}` may be `none`",
                                       workspace_.nameOf(typeOf(subject)));
  error.help = narrowing.adviceFor(subject, written);
  if (expr.kind != ast::ExprKind::Index) {
    error.help += ", or reach into it with `?.`";
    error.fix = Edit{{expr.span.file, expr.operands[0].span.end, expr.name.span.begin}, "?."};
  }
  return invalid(expr.span);
}

ExprId Expressions::qualified(const ast::Expr& expr, const std::string& qualifier, Hint hint) {
  const ast::Name name{qualifier + "." + expr.name.text, expr.operands[0].span.through(expr.name.span)};
  const auto arguments = std::span{expr.operands}.subspan(1);
  seeQualified(expr.name, qualifier);
  if (expr.kind == ast::ExprKind::Member) {
    if (qualifier == "meta") return meta(expr);
    if (qualifier != "old") return global(name, expr.span);
    return oldField(expr, hint);
  }
  if (qualifier != "builtin" || arguments.empty()) return call(expr, name, arguments);
  const Method* calendar = findCalendarFunction(expr.name.text);
  if (calendar == nullptr) return method(expr, infer(arguments[0]), arguments.subspan(1));
  return apply(expr, *calendar, check(arguments[0], timestampType), arguments.subspan(1));
}

ExprId Expressions::accessOn(const ast::Expr& expr, ExprId subject, Hint hint) {
  if (typeOf(subject) == unknownType) return invalid(expr.span);
  if (expr.kind == ast::ExprKind::Member) return field(expr, subject);
  if (expr.kind == ast::ExprKind::Index) return index(expr.span, subject, expr.operands[1]);
  return method(expr, subject, std::span{expr.operands}.subspan(1), hint);
}

ExprId Expressions::field(const ast::Expr& expr, ExprId subject) {
  const TypeId type = typeOf(subject);
  if (workspace_.kindOf(type) != TypeKind::Record) {
    Diagnostic& error =
        workspace_.error(Code::UnknownMember, expr.name.span, "`{}` has no fields", workspace_.nameOf(type));
    if (type == jsonType) error.help = "`json` passes through untouched; declare a `type` for what the saga reads";
    if (findMethod(workspace_, expr.name.text, type) != nullptr) {
      error.help = fmt::format("write `{}()`", expr.name.text);
      error.fix = Edit{expr.name.span, expr.name.text + "()"};
    }
    return invalid(expr.span);
  }
  const model::Record& record = workspace_.model.records[workspace_.model.types[type].record];
  const Positions& names = workspace_.membersOf(type);
  const auto found = names.find(expr.name.text);
  if (found == names.end()) {
    reportNoMember(expr.name, record.name, names);
    return invalid(expr.span);
  }
  const model::Field& read = record.fields[found->second];
  workspace_.noteMention(expr.name.span, read.span);
  noteSharedField(workspace_.model.types[type].record, read);
  return add(expr.span, read.type, model::ReadField{subject, found->second});
}

ExprId Expressions::index(Span span, ExprId subject, const ast::Expr& position) {
  const model::Type type = workspace_.model.types[typeOf(subject)];
  if (type.kind == TypeKind::List) return add(span, type.element, model::Index{subject, check(position, intType)});
  if (type.kind == TypeKind::Map) {
    return add(span, workspace_.optionalOf(type.element), model::Index{subject, check(position, type.key)});
  }
  workspace_.error(Code::BadOperands, span, "`{}` cannot be indexed", workspace_.nameOf(typeOf(subject))).help =
      "only a list or a map can; a set has `in`, and a string has `substring`";
  return invalid(span);
}

ExprId Expressions::method(const ast::Expr& expr, ExprId receiver, std::span<const ast::Expr> arguments, Hint hint) {
  receiver = requirePresent(receiver);
  const TypeId type = typeOf(receiver);
  if (type == unknownType) return invalid(expr.span);
  if (expr.name.text == "toString")
    return countArguments(expr, arguments.size(), 0, 0) ? toText(receiver) : invalid(expr.span);
  if (workspace_.isSequence(type) && takesLambda(expr.name.text) && arguments.size() == 1 &&
      arguments[0].kind == ast::ExprKind::Lambda) {
    return lambdaMethod(expr, receiver, arguments[0], hint);
  }
  const Method* found = findMethod(workspace_, expr.name.text, type);
  return found != nullptr ? apply(expr, *found, receiver, arguments) : unknownMethod(expr, receiver);
}

ExprId Expressions::apply(const ast::Expr& expr, const Method& method, ExprId receiver,
                          std::span<const ast::Expr> arguments) {
  const std::size_t most = method.parameters.size();
  const std::optional<std::int64_t> fallback = defaultArgument(method.builtin);
  if (!countArguments(expr, arguments.size(), fallback ? most - 1 : most, most)) return invalid(expr.span);
  std::vector<ExprId> values{method.receiver == Shape::Decimal ? coerce(receiver, decimalType) : receiver};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const TypeId wanted = typeFor(workspace_, method.parameters[index], typeOf(receiver));
    const ExprId value = infer(arguments[index], wanted);
    // `max(0, total)` is a decimal if either is.
    const bool widens = method.parameters[index] == Shape::Same && wanted == intType && typeOf(value) == decimalType;
    if (widens) values[0] = coerce(receiver, decimalType);
    values.push_back(widens ? value : coerce(value, wanted));
  }
  if (arguments.size() < most) values.push_back(add(expr.span, intType, model::Literal{Value::integer(*fallback)}));
  const TypeId result = typeFor(workspace_, method.result, typeOf(values[0]));
  if (method.builtin == Builtin::Sum) values.push_back(*zeroOf(result, expr.span));
  return add(expr.span, method.mayGiveNone ? workspace_.optionalOf(result) : result,
             model::CallBuiltin{method.builtin, std::move(values)});
}

ExprId Expressions::lambdaMethod(const ast::Expr& expr, ExprId receiver, const ast::Expr& lambda, Hint hint) {
  using model::Iteration;
  const std::string& name = expr.name.text;
  if (name == "any") return iterate(expr.span, Iteration::Any, receiver, lambda, {});
  if (name == "all") return iterate(expr.span, Iteration::All, receiver, lambda, {});
  if (name == "count") return iterate(expr.span, Iteration::Count, receiver, lambda, {});
  if (name == "filter") return iterate(expr.span, Iteration::Filter, receiver, lambda, {});
  if (name == "map") {
    const bool guided = hint && workspace_.isSequence(workspace_.contentOf(*hint));
    return iterate(expr.span, Iteration::Map, receiver, lambda,
                   guided ? workspace_.elementOf(workspace_.contentOf(*hint)) : Hint{});
  }
  // `lines.sum(l => l.price)` means `lines.map(l => l.price).sum()`, and `first` filters likewise.
  const bool maps = name == "sum" || name == "min" || name == "max";
  return method(expr, iterate(expr.span, maps ? Iteration::Map : Iteration::Filter, receiver, lambda, {}), {});
}

ExprId Expressions::iterate(Span span, model::Iteration iteration, ExprId receiver, const ast::Expr& lambda,
                            Hint element) {
  const std::size_t outer = localCount();
  const LocalId local = bind(lambda.name, workspace_.elementOf(typeOf(receiver)));
  const bool maps = iteration == model::Iteration::Map;
  ExprId body = maps ? infer(lambda.operands[0], element) : check(lambda.operands[0], boolType);
  unbind(outer);
  if (element) body = convert(body, *element).value_or(body);
  TypeId type = iteration == model::Iteration::Count ? intType : boolType;
  if (maps) type = workspace_.bounded(workspace_.listOf(typeOf(body)), span);
  if (iteration == model::Iteration::Filter) type = typeOf(receiver);
  return add(span, type, model::Iterate{iteration, receiver, local, body});
}

ExprId Expressions::unknownMethod(const ast::Expr& expr, ExprId receiver) {
  const TypeId type = typeOf(receiver);
  const std::string& name = expr.name.text;
  const bool isSequence = workspace_.isSequence(type);
  if (isSequence && takesLambda(name)) {
    workspace_.error(Code::WrongArguments, expr.span, "on `{1}`, `{0}` is written like `{0}(x => ...)`", name,
                     workspace_.nameOf(type));
    return invalid(expr.span);
  }
  Diagnostic& error =
      workspace_.error(Code::UnknownMember, expr.name.span, "`{}` has no method `{}`", workspace_.nameOf(type), name);
  std::vector<std::string> listed;
  Suggestion suggestion{name};
  for (const Method& method : methodTable()) {
    if (!receives(workspace_, method.receiver, type)) continue;
    listed.push_back(fmt::format("`{}`", method.name));
    suggestion.consider(method.name);
  }
  if (isSequence) {
    for (const std::string_view other : {"map", "filter", "any", "all", "count"}) suggestion.consider(other);
  }
  if (!listed.empty()) error.help = "it has " + listOf(listed, "and");
  suggestion.offer(error, expr.name.span);
  const auto advise = [&](std::string help) {
    error.help = std::move(help);
    error.fix.reset();
  };
  const bool isMap = workspace_.kindOf(type) == TypeKind::Map;
  if (isSequence && (name == "add" || name == "remove"))
    advise("that changes the collection, so it is a statement of its own");
  if (isSequence && (name == "push" || name == "append" || name == "insert")) advise("write `add`");
  if (isMap && takesLambda(name)) advise(fmt::format("write `.values().{0}` or `.keys().{0}`", name));
  if (isMap && (name == "add" || name == "put" || name == "set")) advise("set an entry with `entries[key] = value`");
  if (findCalendarFunction(name) != nullptr) advise(fmt::format("`import std.time` and write `time.{}(t, ...)`", name));
  return invalid(expr.span);
}

}  // namespace skald::compiler::semantic
