#pragma once

#include <map>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler {

/// The expressions that a statement itself computes, apart from those of a call and of nested statements.
[[nodiscard]] std::vector<model::ExprId> expressionsOf(const model::Statement& statement);

/// Visits every statement of a block in source order, nested ones too, but not those of the actions that it runs.
template <class Visit>
void forEachStatement(const model::Block& block, const Visit& visit) {
  for (const model::Statement& statement : block) {
    visit(statement);
    if (const auto* choice = std::get_if<model::If>(&statement.node)) {
      forEachStatement(choice->then, visit);
      forEachStatement(choice->otherwise, visit);
    } else if (const auto* loop = std::get_if<model::For>(&statement.node)) {
      forEachStatement(loop->body, visit);
    }
  }
}

[[nodiscard]] bool isContext(const model::Expr& expr, model::ContextValue value);

/// Answers questions about what lies inside expressions and actions, looking at each of them once.
class Inspector {
 public:
  Inspector(const model::Model& model, const model::Saga& saga) : model_{model}, saga_{saga} {}

  /// Made of literals and operators alone, so that its value is no larger than the source suggests.
  bool isFoldable(model::ExprId expr);
  /// Itself or through a function.
  bool readsNow(model::ExprId expr);
  bool readsResult(model::ExprId expr);
  /// Itself or through another action.
  bool makesCalls(model::ActionId action);

 private:
  const model::Model& model_;
  const model::Saga& saga_;
  std::map<model::ExprId, bool> foldable_;
  std::map<model::ExprId, bool> readsNow_;
  std::map<model::ActionId, bool> makesCalls_;
};

}  // namespace skald::compiler
