#include "tools/verify/search/expression_usage.hpp"

#include <algorithm>

#include "compiler/model/evaluate.hpp"

namespace skald::verify {
namespace {

const model::Type& withoutOptional(const model::Model& model, model::TypeId id) {
  const model::Type& type = model.types[id];
  return type.kind == model::TypeKind::Optional ? model.types[type.element] : type;
}

}  // namespace

bool ExpressionUsage::isConstant(model::ExprId id) const {
  const model::Expr& expr = model_.exprs[id];
  if (std::holds_alternative<model::Literal>(expr.node) || std::holds_alternative<model::ReadConstant>(expr.node)) {
    return true;
  }
  const std::vector<model::ExprId> operands = model::operandsOf(expr);
  return !operands.empty() && std::ranges::all_of(operands, [&](model::ExprId operand) { return isConstant(operand); });
}

std::optional<Value> ExpressionUsage::constantOf(model::ExprId id) const {
  if (!isConstant(id)) return std::nullopt;
  Result<Value> value = model::evaluate(model_, id);
  return value ? std::optional{std::move(*value)} : std::nullopt;
}

Usage::Place ExpressionUsage::trace(model::ExprId id) {
  if (const auto known = expressions_.find(id); known != expressions_.end()) return known->second;
  const Place result = expressions_[id] = usage_.fresh();
  const model::Expr& expr = model_.exprs[id];
  if (const std::optional<Value> constant = constantOf(id)) {
    note(result, expr.type, *constant, &Kinship::constants);
  } else {
    std::visit([&](const auto& node) { this->flow(node, expr, result); }, expr.node);
  }
  return result;
}

Usage::Place ExpressionUsage::local(model::LocalId id) {
  const auto known = locals_.find(id);
  return known != locals_.end() ? known->second : locals_[id] = usage_.fresh();
}

Usage::Place ExpressionUsage::slot(model::SlotId id) {
  return usage_.named(Usage::slotName(saga_->name, saga_->slots[id].name));
}

Usage::Place ExpressionUsage::field(model::RecordId record, std::uint32_t position) {
  return usage_.named(Usage::fieldName(model_.records[record].name, model_.records[record].fields[position].name));
}

void ExpressionUsage::copy(Place from, Place to) {
  usage_.feed(from, to);
  usage_.join(from, to);
}

void ExpressionUsage::note(Place place, model::TypeId id, const Value& value, std::vector<Value> Kinship::* list) {
  const model::Type& type = withoutOptional(model_, id);
  if (value.kind() == Kind::Record) {
    for (std::uint32_t position = 0; position < value.fields().size(); ++position) {
      note(field(type.record, position), model_.records[type.record].fields[position].type, value.field(position),
           list);
    }
  } else if (value.isCollection()) {
    for (const auto& entry : value.entries()) {
      note(place, value.kind() == Kind::Map ? type.key : type.element, value.itemIn(entry), list);
      if (value.kind() == Kind::Map) note(place, type.element, entry.value, list);
    }
  } else if (!value.isNone()) {
    (usage_.kinship(place).*list).push_back(value);
    if (value.kind() == Kind::Uuid) usage_.uuids.push_back(value);
  }
}

void ExpressionUsage::compare(Place left, Place right, unsigned roles) {
  usage_.join(left, right);
  give(left, roles | Kinship::Compared);
}

void ExpressionUsage::compareFields(model::TypeId id) {
  const model::Type& type = withoutOptional(model_, id);
  if (type.kind != model::TypeKind::Record) return;
  for (std::uint32_t position = 0; position < model_.records[type.record].fields.size(); ++position) {
    usage_.decide(field(type.record, position));
    give(field(type.record, position), Kinship::Compared);
  }
}

void ExpressionUsage::calculate(model::BinaryOperator op, model::ExprId operand, bool isRight, Place result) {
  const bool divides = op == model::BinaryOperator::Divide || op == model::BinaryOperator::Remainder;
  const bool scales = divides || op == model::BinaryOperator::Multiply;
  const std::optional<Value> constant = constantOf(operand);
  if (constant && constant->kind() != Kind::Duration) return;
  const Place place = trace(operand);
  if (divides && isRight) {
    usage_.feed(place, result);
    usage_.decide(place);
    give(place, Kinship::Delicate);
  } else {
    copy(place, result);
  }
  give(place, Kinship::Arithmetic);
  usage_.obscure(place);
  if (op == model::BinaryOperator::Multiply) usage_.decide(place);
  if (scales) usage_.obscure(result);
}

void ExpressionUsage::flow(const model::ReadLocal& node, const model::Expr& /*expr*/, Place result) {
  copy(local(node.local), result);
}

void ExpressionUsage::flow(const model::ReadSlot& node, const model::Expr& /*expr*/, Place result) {
  copy(slot(node.slot), result);
}

void ExpressionUsage::flow(const model::ReadContext& node, const model::Expr& /*expr*/, Place result) {
  using enum model::ContextValue;
  if (node.value == Now || node.value == MetaTime) copy(usage_.named(Usage::clock), result);
  if (node.value == MetaActor) copy(usage_.named(Usage::actor), result);
  if (node.value == NewId) usage_.makesIds = true;
}

void ExpressionUsage::flow(const model::Succeeded& node, const model::Expr& /*expr*/, Place /*result*/) {
  usage_.tallied.insert(model_.messages[node.command].wireName);
}

void ExpressionUsage::flow(const model::Undone& node, const model::Expr& /*expr*/, Place /*result*/) {
  usage_.tallied.insert(model_.messages[node.command].wireName);
}

void ExpressionUsage::flow(const model::ReadField& node, const model::Expr& /*expr*/, Place result) {
  usage_.feed(trace(node.record), result);
  copy(field(withoutOptional(model_, model_.exprs[node.record].type).record, node.field), result);
}

void ExpressionUsage::flow(const model::IfPresent& node, const model::Expr& /*expr*/, Place result) {
  copy(trace(node.subject), local(node.present));
  pass(node.access, result);
}

void ExpressionUsage::flow(const model::Index& node, const model::Expr& /*expr*/, Place result) {
  const Place collection = trace(node.collection);
  const Place index = trace(node.index);
  copy(collection, result);
  usage_.feed(index, result);
  if (model_.typeOf(node.collection).kind == model::TypeKind::Map) return compare(collection, index, 0);
  usage_.decide(collection);
  usage_.decide(index);
  give(index, Kinship::Delicate | Kinship::Arithmetic);
}

void ExpressionUsage::flow(const model::Binary& node, const model::Expr& /*expr*/, Place result) {
  using enum model::BinaryOperator;
  if (node.op <= Remainder) {
    calculate(node.op, node.left, false, result);
    return calculate(node.op, node.right, true, result);
  }
  const Place left = trace(node.left);
  const Place right = trace(node.right);
  usage_.feed(left, result);
  usage_.feed(right, result);
  if (node.op == OrElse) {
    usage_.join(left, result);
    usage_.join(right, result);
  } else if (const auto constant = constantOf(node.right); node.op <= In && !(constant && constant->isNone())) {
    compare(left, right, node.op >= Less && node.op <= GreaterEqual ? unsigned{Kinship::Ordered} : 0U);
    compareFields(model_.exprs[node.left].type);
  }
}

void ExpressionUsage::flow(const model::Conditional& node, const model::Expr& /*expr*/, Place result) {
  usage_.feed(trace(node.condition), result);
  pass(node.whenTrue, result);
  pass(node.whenFalse, result);
}

void ExpressionUsage::flow(const model::Interpolate& node, const model::Expr& /*expr*/, Place result) {
  for (const model::ExprId part : node.parts) usage_.feed(trace(part), result);
  usage_.obscure(result);
}

void ExpressionUsage::flow(const model::MakeRecord& node, const model::Expr& /*expr*/, Place /*result*/) {
  for (std::uint32_t position = 0; position < node.fields.size(); ++position) {
    pass(node.fields[position], field(node.record, position));
  }
}

void ExpressionUsage::flow(const model::CallFunction& node, const model::Expr& /*expr*/, Place result) {
  const model::Function& function = model_.functions[node.function];
  for (std::size_t position = 0; position < node.arguments.size(); ++position) {
    pass(node.arguments[position], local(function.parameters[position]));
  }
  pass(function.body, result);
}

void ExpressionUsage::flow(const model::CallBuiltin& node, const model::Expr& /*expr*/, Place result) {
  std::vector<Place> arguments;
  arguments.reserve(node.arguments.size());
  for (const model::ExprId argument : node.arguments) arguments.push_back(trace(argument));
  const Place receiver = arguments.front();
  using enum Builtin;
  const bool givesDate = node.builtin >= AddDays && node.builtin <= NextAt;
  if (givesDate) usage_.feedDate(receiver, result);
  usage_.feed(givesDate ? usage_.named(Usage::calendar) : receiver, result);
  for (const Place argument : std::span{arguments}.subspan(1)) usage_.feed(argument, result);
  switch (node.builtin) {
    case Size:
    case IsEmpty:
      if (model_.typeOf(node.arguments[0]).kind == model::TypeKind::String) give(receiver, Kinship::Measured);
      if (node.builtin == Size) usage_.obscure(result);
      return;
    case Contains:
    case StartsWith:
    case EndsWith: return compare(receiver, arguments[1], 0);
    case Lesser:
    case Greater: compare(receiver, arguments[1], Kinship::Ordered); break;
    case ParseInt:
    case ParseDecimal: give(receiver, Kinship::Parsed); [[fallthrough]];
    case ParseUuid:
    case Join:
    case Split:
    case Replace:
    case Substring:
    case Range: return usage_.obscure(result);
    case Sum: usage_.obscure(result); break;
    case NextAt: give(arguments[1], Kinship::TimeOfDay); [[fallthrough]];
    case AddDays:
    case AddMonths:
    case AddBusinessDays:
    case Weekday:
    case LocalDate: give(arguments.back(), Kinship::Zone); return usage_.obscure(result);
    default: break;
  }
  usage_.join(receiver, result);
}

void ExpressionUsage::flow(const model::Iterate& node, const model::Expr& /*expr*/, Place result) {
  const Place collection = trace(node.collection);
  copy(collection, local(node.element));
  usage_.feed(collection, result);
  usage_.feed(trace(node.body), result);
  if (node.iteration == model::Iteration::Map) usage_.join(trace(node.body), result);
  if (node.iteration == model::Iteration::Filter) usage_.join(collection, result);
}

}  // namespace skald::verify
