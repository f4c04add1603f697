#include "compiler/lower/inspect.hpp"

#include <algorithm>
#include <concepts>

namespace skald::compiler {
namespace {

template <class... Nodes>
bool isAnyOf(const model::Expr& expr) {
  return (std::holds_alternative<Nodes>(expr.node) || ...);
}

template <class Key, class Compute>
bool remembered(std::map<Key, bool>& answers, Key key, const Compute& compute) {
  if (const auto known = answers.find(key); known != answers.end()) return known->second;
  const bool answer = compute();
  answers.emplace(key, answer);
  return answer;
}

struct OwnExpressions {
  using List = std::vector<model::ExprId>;

  List operator()(const model::Let& node) const { return {node.value}; }
  List operator()(const model::Assign& node) const { return {node.place, node.value}; }
  List operator()(const model::Mutate& node) const { return {node.place, node.argument}; }
  List operator()(const model::If& node) const { return {node.condition}; }
  List operator()(const model::For& node) const { return {node.collection}; }
  List operator()(const model::RunAction& node) const { return node.arguments; }
  List operator()(const model::Outgoing& node) const { return {node.value}; }
  List operator()(const model::Call& /*node*/) const { return {}; }
  List operator()(const model::Commit& /*node*/) const { return {}; }
  List operator()(const model::Goto& node) const { return node.because ? List{*node.because} : List{}; }
  List operator()(const model::Compensate& node) const { return node.because ? List{*node.because} : List{}; }
  List operator()(const model::Reject& node) const { return {node.reason}; }
};

}  // namespace

std::vector<model::ExprId> expressionsOf(const model::Statement& statement) {
  return std::visit(OwnExpressions{}, statement.node);
}

bool isContext(const model::Expr& expr, model::ContextValue value) {
  const auto* read = std::get_if<model::ReadContext>(&expr.node);
  return read != nullptr && read->value == value;
}

bool Inspector::isFoldable(model::ExprId expr) {
  const model::Expr& node = model_.exprs[expr];
  if (isAnyOf<model::Literal, model::ReadConstant>(node)) return true;
  if (!isAnyOf<model::ReadField, model::Index, model::Unary, model::Binary, model::Conditional, model::Convert,
               model::Interpolate, model::MakeCollection, model::MakeMap, model::MakeRecord>(node)) {
    return false;
  }
  return remembered(foldable_, expr, [&] {
    return std::ranges::all_of(operandsOf(node), [&](model::ExprId operand) { return isFoldable(operand); });
  });
}

bool Inspector::readsNow(model::ExprId expr) {
  return remembered(readsNow_, expr, [&] {
    const model::Expr& node = model_.exprs[expr];
    const auto* call = std::get_if<model::CallFunction>(&node.node);
    return isContext(node, model::ContextValue::Now) ||
           (call != nullptr && readsNow(model_.functions[call->function].body)) ||
           std::ranges::any_of(operandsOf(node), [&](model::ExprId operand) { return readsNow(operand); });
  });
}

bool Inspector::readsResult(model::ExprId expr) {
  const model::Expr& node = model_.exprs[expr];
  return isContext(node, model::ContextValue::Result) ||
         std::ranges::any_of(operandsOf(node), [&](model::ExprId operand) { return readsResult(operand); });
}

bool Inspector::makesCalls(model::ActionId action) {
  return remembered(makesCalls_, action, [&] {
    bool found = false;
    forEachStatement(saga_.actions[action].body, [&](const model::Statement& statement) {
      const auto* run = std::get_if<model::RunAction>(&statement.node);
      found = found || std::holds_alternative<model::Call>(statement.node) || (run && makesCalls(run->action));
    });
    return found;
  });
}

}  // namespace skald::compiler
