#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/lower/expression_emitter.hpp"

namespace skald::compiler {

/// Writes the bytecode of one routine's statements.
class StatementEmitter {
 public:
  StatementEmitter(const model::Model& model, const Plan& plan, const Routine& routine, ExpressionEmitter& expressions,
                   Assembler& code)
      : model_{model}, plan_{plan}, routine_{routine}, expressions_{expressions}, code_{code} {}

  void block(const model::Block& statements);

 private:
  /// One step from a value to a part of it.
  struct Access {
    Op store = Op::SetField;  ///< Or `PutItem`.
    std::uint32_t where = 0;  ///< The field, or the register of the index or key.
  };
  /// A place whose indexes have been computed.
  struct Path {
    const model::Expr* root = nullptr;
    std::vector<Access> accesses;
  };

  Path resolve(model::ExprId place);
  template <class Change>
  void change(const Path& path, const Change& apply);
  Register detach(Register whole, Access access);
  void outgoing(Op op, const model::Outgoing& node);
  void captureForUndo(Register target, const UndoPlan& undo);
  Register reason(const std::optional<model::ExprId>& because);

  void emit(const model::Let& node);
  void emit(const model::Assign& node);
  void emit(const model::Mutate& node);
  void emit(const model::If& node);
  void emit(const model::For& node);
  void emit(const model::RunAction& node);
  void emit(const model::Publish& node) { outgoing(Op::Publish, node); }
  void emit(const model::Send& node) { outgoing(Op::Send, node); }
  void emit(const model::Reply& node) { outgoing(Op::Reply, node); }
  void emit(const model::Call& node);
  void emit(const model::Commit& /*node*/) { code_.emit(Op::Commit); }
  void emit(const model::Goto& node);
  void emit(const model::Compensate& node);
  void emit(const model::Reject& node);

  const model::Model& model_;
  const Plan& plan_;
  const Routine& routine_;
  ExpressionEmitter& expressions_;
  Assembler& code_;
};

}  // namespace skald::compiler
