#include "compiler/model/model.hpp"

#include <fmt/format.h>

namespace skald::compiler::model {
namespace {

struct OperandLister {
  using Operands = std::vector<ExprId>;

  Operands operator()(const ReadField& node) const { return {node.record}; }
  Operands operator()(const IfPresent& node) const { return {node.subject, node.access}; }
  Operands operator()(const Index& node) const { return {node.collection, node.index}; }
  Operands operator()(const Unary& node) const { return {node.operand}; }
  Operands operator()(const Binary& node) const { return {node.left, node.right}; }
  Operands operator()(const Conditional& node) const { return {node.condition, node.whenTrue, node.whenFalse}; }
  Operands operator()(const Convert& node) const { return {node.operand}; }
  Operands operator()(const Interpolate& node) const { return node.parts; }
  Operands operator()(const MakeCollection& node) const { return node.elements; }
  Operands operator()(const MakeRecord& node) const { return node.fields; }
  Operands operator()(const CallFunction& node) const { return node.arguments; }
  Operands operator()(const CallBuiltin& node) const { return node.arguments; }
  Operands operator()(const Iterate& node) const { return {node.collection, node.body}; }
  Operands operator()(const MakeMap& node) const {
    Operands operands;
    for (const auto& [key, value] : node.entries) operands.insert(operands.end(), {key, value});
    return operands;
  }
  Operands operator()(const auto& /*leaf*/) const { return {}; }
};

}  // namespace

std::vector<ExprId> operandsOf(const Expr& expr) { return std::visit(OperandLister{}, expr.node); }

const std::vector<Trigger>& triggersOf(const Item& item) {
  static const std::vector<Trigger> none;
  if (const auto* any = std::get_if<OnMessage>(&item.node)) return any->triggers;
  if (const auto* all = std::get_if<OnAll>(&item.node)) return all->triggers;
  if (const auto* dispose = std::get_if<Dispose>(&item.node)) return dispose->triggers;
  return none;
}

std::string Model::nameOf(TypeId type) const {
  const Type& row = types[type];
  switch (row.kind) {
    case TypeKind::Optional: return nameOf(row.element) + "?";
    case TypeKind::List: return fmt::format("list<{}>", nameOf(row.element));
    case TypeKind::Set: return fmt::format("set<{}>", nameOf(row.element));
    case TypeKind::Map: return fmt::format("map<{}, {}>", nameOf(row.key), nameOf(row.element));
    case TypeKind::Record: return records[row.record].name;
    case TypeKind::Enum: return enums[row.enumeration].name;
    default: return std::string{scalarNames.at(type.index)};
  }
}

}  // namespace skald::compiler::model
