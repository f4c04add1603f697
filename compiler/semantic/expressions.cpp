#include "compiler/semantic/expressions.hpp"

#include "runtime/core/json.hpp"

namespace skald::compiler::semantic {
namespace {

using ast::ExprKind;

TypeId literalType(const Value& value) {
  switch (value.kind()) {
    case Kind::Bool: return boolType;
    case Kind::Int: return intType;
    case Kind::Decimal: return decimalType;
    default: return durationType;
  }
}

}  // namespace

ExprId Expressions::infer(const ast::Expr& expr, Hint hint) {
  const Workspace::Descent descent{workspace_, expr.span};
  if (descent.tooDeep()) return invalid(expr.span);
  const ExprId id = dispatch(expr, hint);
  if (!workspace_.isOptional(typeOf(id)) || !narrowing.isPresent(id)) return id;
  return add(expr.span, workspace_.contentOf(typeOf(id)), model::Convert{model::Conversion::Unwrap, id});
}

ExprId Expressions::dispatch(const ast::Expr& expr, Hint hint) {
  switch (expr.kind) {
    case ExprKind::Invalid: break;
    case ExprKind::Literal: return literal(expr, hint);
    case ExprKind::Interpolation: {
      model::Interpolate pieces;
      for (const ast::Expr& piece : expr.operands) pieces.parts.push_back(text(piece));
      return add(expr.span, stringType, std::move(pieces));
    }
    case ExprKind::Name: seeValues(expr.name, hint); return name(expr.name, expr.span);
    case ExprKind::EnumCase: return enumCase(expr);
    case ExprKind::Query: return query(expr);
    case ExprKind::List: return collection(expr, hint);
    case ExprKind::Map: return map(expr, hint);
    case ExprKind::Record: return namedRecord(expr);
    case ExprKind::Member:
    case ExprKind::Method:
    case ExprKind::Index: return access(expr, hint);
    case ExprKind::Call: seeValues(expr.name, hint); return call(expr, expr.name, expr.operands);
    case ExprKind::Not:
      return add(expr.span, boolType, model::Unary{model::UnaryOperator::Not, check(expr.operands[0], boolType)});
    case ExprKind::Negate: return negate(expr);
    case ExprKind::Binary: return binary(expr, hint);
    case ExprKind::Conditional: return conditional(expr, hint);
    case ExprKind::Lambda:
      workspace_.error(Code::WrongArguments, expr.span, "a value is expected here, not `{} => ...`", expr.name.text);
  }
  return invalid(expr.span);
}

ExprId Expressions::checkDeclared(const ast::Expr& expr, const std::optional<ast::TypeName>& type) {
  if (!type) return infer(expr);
  const TypeId declared = declarations_.type(*type);
  const ExprId value = check(expr, declared);
  // The written type stands even if the value is wrong.
  return typeOf(value) == declared ? value : add(expr.span, declared, model::Invalid{});
}

ExprId Expressions::checkPositive(const ast::Expr& expr, TypeId type, std::string_view what) {
  const ExprId id = check(expr, type);
  const std::optional<Value> value = workspace_.tryFold(id);
  if (value && (type == intType ? value->asInt() <= 0 : value->asDuration() <= Duration{})) {
    workspace_.error(Code::BadLiteral, expr.span, "{} must be above zero", what);
  }
  return id;
}

ExprId Expressions::text(const ast::Expr& expr) { return toText(infer(expr)); }

ExprId Expressions::needsType(const ast::Expr& expr, Hint hint) {
  if (!hint) {
    workspace_.error(Code::BadType, expr.span, "nothing says what type this `{}` has", workspace_.quote(expr.span))
        .help =
        "write the type where the name is declared, as in `let names: list<string> = []` or `let note: string? = none`";
  } else if (*hint != unknownType) {
    workspace_.error(Code::TypeMismatch, expr.span, "expected `{}`, but this is a collection",
                     workspace_.nameOf(*hint));
  }
  return invalid(expr.span);
}

ExprId Expressions::literal(const ast::Expr& expr, Hint hint) {
  if (expr.value.isNone()) {
    return hint ? add(expr.span, workspace_.optionalOf(*hint), model::Literal{}) : needsType(expr, hint);
  }
  if (expr.value.kind() == Kind::String) return stringLiteral(expr, workspace_.contentOf(hint.value_or(stringType)));
  return add(expr.span, literalType(expr.value), model::Literal{expr.value});
}

ExprId Expressions::stringLiteral(const ast::Expr& expr, TypeId wanted) {
  const std::string_view written = expr.value.asText();
  std::string help;
  if (wanted == uuidType) {
    if (const auto uuid = Uuid::parse(written)) return add(expr.span, wanted, model::Literal{Value::uuid(*uuid)});
    help = "one is written like `\"123e4567-e89b-42d3-a456-426614174000\"`";
  } else if (wanted == timestampType) {
    if (const auto time = parseInstant(written)) return add(expr.span, wanted, model::Literal{Value::timestamp(*time)});
    help = "one is written like `\"2027-03-27T12:00:00Z\"`, with `Z` or an offset";
  } else if (wanted == jsonType) {
    if (isWellFormedJson(written)) return add(expr.span, wanted, model::Literal{Value::json(written)});
    help = R"(the string holds the JSON text, as in `"{\"size\": 2}"`)";
  } else {
    return add(expr.span, stringType, model::Literal{expr.value});
  }
  workspace_.error(Code::BadLiteral, expr.span, "this is not a valid `{}`", workspace_.nameOf(wanted)).help = help;
  return invalid(expr.span);
}

/// Every `stride`th operand, all of one type: `type`, or else the one that they have in common.
std::vector<ExprId> Expressions::elements(const ast::Expr& expr, std::size_t first, std::size_t stride, Hint type) {
  std::vector<const ast::Expr*> chosen;
  for (std::size_t index = first; index < expr.operands.size(); index += stride)
    chosen.push_back(&expr.operands[index]);
  std::vector<ExprId> checked;
  if (type) {
    for (const ast::Expr* element : chosen) checked.push_back(check(*element, *type));
  } else {
    checked = inferTogether(chosen, {});
    unify(checked);
  }
  return checked;
}

ExprId Expressions::collection(const ast::Expr& expr, Hint hint) {
  const TypeId wanted = workspace_.contentOf(hint.value_or(boolType));
  if (workspace_.kindOf(wanted) == TypeKind::Map && expr.operands.empty()) return map(expr, hint);
  if (workspace_.isSequence(wanted) || wanted == unknownType) {
    return add(expr.span, wanted, model::MakeCollection{elements(expr, 0, 1, workspace_.elementOf(wanted))});
  }
  if (expr.operands.empty()) return needsType(expr, hint);
  std::vector<ExprId> items = elements(expr, 0, 1, {});
  const TypeId type = workspace_.bounded(workspace_.listOf(typeOf(items.front())), expr.span);
  return add(expr.span, type, model::MakeCollection{std::move(items)});
}

ExprId Expressions::map(const ast::Expr& expr, Hint hint) {
  TypeId type = workspace_.contentOf(hint.value_or(boolType));
  const model::Type wanted = workspace_.model.types[type];
  const bool guided = wanted.kind == TypeKind::Map || type == unknownType;
  if (!guided && expr.operands.empty()) return needsType(expr, hint);
  const std::vector<ExprId> keys = elements(expr, 0, 2, guided ? Hint{wanted.key} : Hint{});
  const std::vector<ExprId> values = elements(expr, 1, 2, guided ? Hint{wanted.element} : Hint{});
  if (!guided) {
    const TypeId key = declarations_.requireMapKey(typeOf(keys.front()), workspace_.spanOf(keys.front()));
    type = workspace_.bounded(workspace_.mapOf(key, typeOf(values.front())), expr.span);
  }
  model::MakeMap node;
  for (std::size_t index = 0; index < keys.size(); ++index) node.entries.emplace_back(keys[index], values[index]);
  return add(expr.span, type, std::move(node));
}

void Expressions::reportNoMember(const ast::Name& name, std::string_view owner, const Positions& names) {
  Diagnostic& error = workspace_.error(Code::UnknownMember, name.span, "`{}` has no `{}`", owner, name.text);
  workspace_.suggest(error, name, names);
  constexpr std::size_t mostListed = 50;
  if (!error.help.empty() || names.empty() || names.size() > mostListed) return;
  std::vector<std::string> listed(names.size());
  for (const auto& [member, position] : names) listed[position] = fmt::format("`{}`", member);
  error.help = "it has " + listOf(listed, "and");
}

std::vector<model::FieldValue> Expressions::fieldValues(const ast::Expr& expr, const Positions& names,
                                                        const MemberAt& memberAt) {
  std::vector<model::FieldValue> values;
  std::map<std::uint32_t, Span> given;
  for (std::size_t index = 0; index < expr.names.size(); ++index) {
    const ast::Name& name = expr.names[index];
    const auto field = names.find(name.text);
    if (field == names.end()) {
      reportNoMember(name, expr.name.text, names);
      explore({&expr.operands[index], 1});
      seeLabels(expr, name, names, memberAt);
    } else if (const auto [first, isNew] = given.try_emplace(field->second, name.span); !isNew) {
      Diagnostic& error = workspace_.error(Code::DuplicateName, name.span, "`{}` is given twice", name.text);
      error.labels.push_back({first->second, "it is first given here"});
    } else {
      const Member member = memberAt(field->second);
      workspace_.noteMention(name.span, member.span, true);
      values.push_back({field->second, check(expr.operands[index], member.type)});
    }
  }
  return values;
}

std::vector<model::FieldValue> Expressions::fieldValues(const ast::Expr& expr, model::RecordId id) {
  const Table<model::Record>& records = workspace_.model.records;
  return fieldValues(expr, workspace_.membersOf(records[id].type), [&](std::uint32_t field) {
    return Member{records[id].fields[field].span, records[id].fields[field].type};
  });
}

ExprId Expressions::record(const ast::Expr& expr, model::RecordId id) {
  const std::vector<model::FieldValue> values = fieldValues(expr, id);
  const model::Record& shape = workspace_.model.records[id];
  std::vector<std::optional<ExprId>> given(shape.fields.size());
  for (const model::FieldValue& value : values) given[value.field] = value.value;
  model::MakeRecord node{id};
  std::vector<std::string> missing;
  std::vector<Span> missingFields;
  for (const model::Field& field : shape.fields) {
    if (const std::optional<ExprId> value = given[node.fields.size()]) {
      node.fields.push_back(*value);
    } else if (field.defaultValue || workspace_.isOptional(field.type) || field.type == unknownType) {
      node.fields.push_back(add(expr.span, field.type, model::Literal{field.defaultValue.value_or(Value{})}));
    } else {
      missing.push_back(fmt::format("`{}`", field.name));
      missingFields.push_back(field.span);
      node.fields.push_back(invalid(expr.span));
    }
  }
  // A misspelt field is already reported, and is most likely the missing one.
  if (!missing.empty() && values.size() == expr.names.size()) {
    Diagnostic& error =
        workspace_.error(Code::MissingField, expr.name.span, "`{}` needs {}", shape.name, listOf(missing, "and"));
    error.labels.push_back({shape.span, "it is declared here"});
    error.help = "give each a value; only an optional field or one with a default may be left out";
    error.subjects = std::move(missingFields);
  }
  return add(expr.span, shape.type, std::move(node));
}

ExprId Expressions::namedRecord(const ast::Expr& expr) {
  const Declaration* declaration = declarations_.need(Space::Types, expr.name, "type");
  if (declaration == nullptr) return invalid(expr.span);
  if (declaration->kind == DeclarationKind::Record) return record(expr, model::RecordId{declaration->row});
  if (declaration->kind == DeclarationKind::Message) {
    return record(expr, workspace_.model.messages[MessageId{declaration->row}].record);
  }
  workspace_.error(Code::WrongKind, expr.name.span, "`{}` is an enum, so it has no fields", expr.name.text).help =
      fmt::format("write one of its values as `{}.SomeValue`", expr.name.text);
  return invalid(expr.span);
}

ExprId Expressions::enumCase(const ast::Expr& expr) {
  const Declaration* declaration = declarations_.need(Space::Types, expr.name, "enum");
  if (declaration == nullptr) return invalid(expr.span);
  if (declaration->kind != DeclarationKind::Enum) {
    workspace_.error(Code::WrongKind, expr.name.span, "`{}` is not an enum", expr.name.text);
    return invalid(expr.span);
  }
  const TypeId type = workspace_.model.enums[model::EnumId{declaration->row}].type;
  const Positions& cases = workspace_.membersOf(type);
  const auto found = cases.find(expr.names[0].text);
  if (found == cases.end()) {
    reportNoMember(expr.names[0], expr.name.text, cases);
    return invalid(expr.span);
  }
  workspace_.noteMention(expr.names[0].span,
                         workspace_.model.enums[model::EnumId{declaration->row}].cases[found->second].span);
  return add(expr.span, type, model::Literal{Value::enumCase(found->second)});
}

}  // namespace skald::compiler::semantic
