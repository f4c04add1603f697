#pragma once

#include "compiler/semantic/expressions.hpp"

namespace skald::compiler::semantic {

/// The place of a body, which decides the effects that it may have.
enum class BodyKind : std::uint8_t { Ordinary, Start, Exit, Success, Failure, Migration };

/// Checks one body of a saga: a handler with its guard, an entry, an action and so on.
class Statements {
 public:
  Statements(Workspace& workspace, Declarations& declarations, SagaScope& scope, BodyKind kind)
      : expressions{workspace, declarations, kind == BodyKind::Migration ? Setting::Migration : Setting::Statement,
                    &scope},
        workspace_{workspace},
        declarations_{declarations},
        scope_{scope},
        kind_{kind} {}

  /// A guard or other condition; the body then knows that it held.
  ExprId condition(const ast::Expr& expr);
  model::Block block(const ast::Block& statements);
  /// Checks the body of an action unless that is done. Null if it reaches itself.
  const Effects* effectsOf(ActionEntry& action, Span use);

  Expressions expressions;

 private:
  using Node = std::optional<decltype(model::Statement::node)>;

  // statements.cpp
  Node check(const ast::Let& let, Span span);
  Node check(const ast::If& choice, Span span);
  Node check(const ast::For& loop, Span span);
  Node check(const ast::Emit& emit, Span span);
  Node check(const ast::Call& call, Span span);
  Node check(const ast::Commit& commit, Span span);
  Node check(const ast::Goto& move, Span span);
  Node check(const ast::Compensate& rollback, Span span);
  Node check(const ast::Reject& reject, Span span);
  Node runAction(const ast::Expr& call, ActionEntry& action);
  std::optional<model::Outgoing> outgoing(const ast::Expr& expr, std::optional<MessageId> message);
  std::optional<ExprId> reason(const std::optional<ast::Expr>& because);
  /// Notes an effect, or reports it if this kind of body forbids it. `inside` is its place in an action.
  void note(Effect effect, Span span, std::optional<Span> inside = {});

  // assignments.cpp
  Node check(const ast::Assign& assign, Span span);
  Node check(const ast::Perform& perform, Span span);
  model::Assign compoundAssign(const ast::Assign& assign, ExprId read, TypeId type);
  Node mutate(const ast::Expr& call);
  /// Reports what cannot be changed, and notes the change of what can.
  bool changes(ExprId place, bool mayBeMapEntry);
  bool mayChangeVariable(ExprId variable);
  /// Forgets what is known of all that a loop's body may change, since the body follows itself.
  void forgetChangedBy(const ast::Block& body);
  void forgetRootOf(const ast::Expr& place);

  Workspace& workspace_;
  Declarations& declarations_;
  SagaScope& scope_;
  BodyKind kind_;
  Effects effects_;
  std::set<LocalId> variables_;  ///< The locals that `let` declared. Only they can change.
};

}  // namespace skald::compiler::semantic
