#include "compiler/semantic/statements.hpp"

namespace skald::compiler::semantic {
namespace {

bool isMapEntry(const model::Model& model, ExprId expr) {
  const auto* index = std::get_if<model::Index>(&model.exprs[expr].node);
  return index != nullptr && model.typeOf(index->collection).kind == TypeKind::Map;
}

bool isMutation(const ast::Expr& expr) {
  return expr.kind == ast::ExprKind::Method && (expr.name.text == "add" || expr.name.text == "remove");
}

}  // namespace

bool Statements::mayChangeVariable(ExprId variable) {
  const model::Expr& expr = workspace_.model.exprs[variable];
  const auto* slot = std::get_if<model::ReadSlot>(&expr.node);
  const auto* local = std::get_if<model::ReadLocal>(&expr.node);
  if (slot != nullptr && slot->slot != model::keySlot) {
    effects_.assigned.insert(slot->slot);
    return true;
  }
  if (local != nullptr && variables_.contains(local->local)) return true;
  workspace_.error(Code::NotAssignable, expr.span, "`{}` cannot be changed", workspace_.quote(expr.span)).help =
      slot != nullptr ? "it is the key, which the start message sets once and for all"
                      : "only a field of `data` or a name from `let` can; copy it with `let` first";
  return false;
}

bool Statements::changes(ExprId place, bool mayBeMapEntry) {
  const model::Model& model = workspace_.model;
  if (workspace_.typeOf(place) == unknownType) return false;
  ExprId part = place;
  for (;; part = model::operandsOf(model.exprs[part]).front()) {
    if (isMapEntry(model, part) && !(mayBeMapEntry && part == place)) {
      workspace_.error(Code::NotAssignable, workspace_.spanOf(part), "a map's entry can only be replaced whole").help =
          "copy it with `let`, change the copy, and assign that to the entry";
      return false;
    }
    const auto& node = model.exprs[part].node;
    const bool isInner = std::holds_alternative<model::ReadField>(node) || std::holds_alternative<model::Index>(node);
    if (!isInner && expressions.unnarrowed(part) == part) break;
  }
  return mayChangeVariable(part);
}

Statements::Node Statements::check(const ast::Assign& assign, Span /*span*/) {
  const ExprId read = expressions.infer(assign.place);
  const ExprId place = expressions.unnarrowed(read);
  if (!changes(place, true)) {
    expressions.check(assign.value, unknownType);
    return std::nullopt;
  }
  const model::Model& model = workspace_.model;
  const TypeId type = isMapEntry(model, place)
                          ? model.typeOf(std::get<model::Index>(model.exprs[place].node).collection).element
                          : workspace_.typeOf(place);
  const model::Assign checked =
      assign.op ? compoundAssign(assign, read, type) : model::Assign{place, expressions.check(assign.value, type)};
  expressions.narrowing.forget(place);
  expressions.narrowing.learnFrom(place, checked.value);
  return checked;
}

model::Assign Statements::compoundAssign(const ast::Assign& assign, ExprId read, TypeId type) {
  const ExprId place = expressions.unnarrowed(read);
  const bool isEntry = isMapEntry(workspace_.model, place);
  ExprId current = read;
  // `counts[k] += 1` starts from zero.
  if (const auto zero = isEntry && read == place ? expressions.zeroOf(type, assign.place.span) : std::nullopt) {
    current = expressions.add(assign.place.span, type, model::Binary{model::BinaryOperator::OrElse, read, *zero});
  }
  const ExprId operand = expressions.infer(assign.value, workspace_.contentOf(type));
  const ExprId value = expressions.coerce(expressions.arithmetic(*assign.op, assign.symbol, current, operand), type);
  const auto* plain = std::get_if<model::Binary>(&workspace_.model.exprs[value].node);
  return plain != nullptr && plain->left == place ? model::Assign{place, plain->right, assign.op}
                                                  : model::Assign{place, value};
}

Statements::Node Statements::mutate(const ast::Expr& call) {
  const ExprId place = expressions.requirePresent(expressions.infer(call.operands[0]));
  const model::Type type = workspace_.model.types[workspace_.typeOf(place)];
  const auto mutation = call.name.text == "add" ? model::Mutation::Add : model::Mutation::Remove;
  const bool removesKey = type.kind == TypeKind::Map && mutation == model::Mutation::Remove;
  if (!workspace_.isSequence(workspace_.typeOf(place)) && !removesKey) {
    if (type.kind != TypeKind::Unknown) expressions.infer(call);
    return std::nullopt;
  }
  if (!changes(place, false) || !expressions.countArguments(call, call.operands.size() - 1, 1, 1)) return std::nullopt;
  const ExprId argument = expressions.check(call.operands[1], removesKey ? type.key : type.element);
  if (mutation == model::Mutation::Remove) {
    expressions.narrowing.forget(place);
    if (expressions.unnarrowed(place) != place) expressions.narrowing.learnPresent(place);
  }
  return model::Mutate{mutation, place, argument};
}

Statements::Node Statements::check(const ast::Perform& perform, Span span) {
  const ast::Expr& expr = perform.expr;
  if (isMutation(expr)) return mutate(expr);
  if (expr.kind == ast::ExprKind::Call) {
    const auto action = scope_.actions.find(expr.name.text);
    if (action != scope_.actions.end()) return runAction(expr, action->second);
  }
  if (workspace_.typeOf(expressions.infer(expr)) != unknownType) {
    workspace_.error(Code::UnusedValue, span, "this computes a value and changes nothing").help =
        "assign it to something; only `add`, `remove` and actions have an effect";
  }
  return std::nullopt;
}

void Statements::forgetRootOf(const ast::Expr& place) {
  const ast::Expr* root = &place;
  while (root->kind != ast::ExprKind::Name && !root->operands.empty()) root = &root->operands.front();
  if (const auto local = expressions.findLocal(root->name.text)) return expressions.narrowing.forget(*local);
  if (const auto slot = scope_.slots.find(root->name.text); slot != scope_.slots.end())
    expressions.narrowing.forget(slot->second);
}

void Statements::forgetChangedBy(const ast::Block& body) {
  ast::forEachStatement(body, [&](const ast::Statement& statement) {
    if (const auto* assign = std::get_if<ast::Assign>(&statement.node)) forgetRootOf(assign->place);
    const auto* perform = std::get_if<ast::Perform>(&statement.node);
    if (perform == nullptr) return;
    if (isMutation(perform->expr) && perform->expr.name.text == "remove") forgetRootOf(perform->expr);
    const auto action = scope_.actions.find(perform->expr.name.text);
    if (perform->expr.kind != ast::ExprKind::Call || action == scope_.actions.end()) return;
    if (const Effects* effects = effectsOf(action->second, perform->expr.name.span)) {
      for (const SlotId slot : effects->assigned) expressions.narrowing.forget(slot);
    }
  });
}

}  // namespace skald::compiler::semantic
