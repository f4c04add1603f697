#pragma once

#include <map>
#include <optional>

#include "compiler/lower/assembler.hpp"
#include "compiler/lower/plan.hpp"

namespace skald::compiler {

[[nodiscard]] Op instructionFor(model::BinaryOperator op);

/// Writes the bytecode of the expressions of one function.
class ExpressionEmitter {
 public:
  ExpressionEmitter(const Compilation& compilation, const Plan& plan, Inspector& inspector, Assembler& code)
      : compilation_{compilation}, model_{compilation.model}, plan_{plan}, inspector_{inspector}, code_{code} {}

  void bind(const Parameter& name, Register holder);
  /// The expression is not computed, but read from the register.
  void substitute(model::ExprId expr, Register holder) { substitutes_[expr] = holder; }
  [[nodiscard]] Register registerOf(model::LocalId local) const { return locals_.at(local); }
  [[nodiscard]] Assembler::Scope scope(Span span) { return {code_, placeOf(plan_, compilation_.sources, span)}; }

  /// `target` may be written early, so the expression must not read it.
  void into(Register target, model::ExprId expr);
  /// Into a new register, which the caller may consume.
  Register fresh(model::ExprId expr);
  /// A register that holds the value, to be read only.
  Register read(model::ExprId expr);
  /// Into new adjacent registers, with `spare` more after them.
  Register arguments(const std::vector<model::ExprId>& exprs, std::size_t spare = 0);
  /// Jumps if the condition is `wanted`.
  void branch(model::ExprId condition, bool wanted, Assembler::Label& label);
  void now(Register target);

  /// Runs `body` for each element of the collection as it is now, with labels for the next round and the end.
  template <class Body>
  void loop(model::LocalId element, model::ExprId collection, const Body& body) {
    const Register snapshot = arguments({collection}, 2);
    const Register item = snapshot + 2;
    code_.load(snapshot + 1, Value::integer(0));
    bind(element, item);
    Assembler::Label next;
    Assembler::Label end;
    const std::uint32_t start = code_.position();
    code_.jump(Op::Next, end, snapshot, item);
    body(item, next, end);
    code_.land(next);
    code_.emit(Op::Jump, start);
    code_.land(end);
  }

 private:
  [[nodiscard]] std::optional<Register> holderOf(model::ExprId expr) const;
  bool fold(Register target, model::ExprId expr);
  void branchOnLogic(const model::Binary& logic, bool wanted, Assembler::Label& label);
  void make(Op op, Register target, const std::vector<model::ExprId>& parts);
  void apply(Builtin builtin, Register target, Register first);
  void collect(Register target, const model::Iterate& node, model::TypeKind kind);
  void count(Register target, const model::Iterate& node);
  void search(Register target, const model::Iterate& node);

  void emit(Register target, const model::Literal& node);
  void emit(Register target, const model::ReadConstant& node);
  void emit(Register target, const model::ReadSlot& node);
  void emit(Register target, const model::ReadContext& node);
  void emit(Register target, const model::InState& node);
  void emit(Register target, const model::Succeeded& node);
  void emit(Register target, const model::Undone& node);
  void emit(Register target, const model::ReadField& node);
  void emit(Register target, const model::IfPresent& node);
  void emit(Register target, const model::Index& node);
  void emit(Register target, const model::Unary& node);
  void emit(Register target, const model::Binary& node);
  void emit(Register target, const model::Conditional& node);
  void emit(Register target, const model::Convert& node);
  void emit(Register target, const model::Interpolate& node);
  void emit(Register target, const model::MakeMap& node);
  void emit(Register target, const model::MakeRecord& node);
  void emit(Register target, const model::CallFunction& node);
  void emit(Register target, const model::CallBuiltin& node);
  void emit(Register target, const model::MakeCollection& node, model::TypeKind kind);
  void emit(Register target, const model::Iterate& node, model::TypeKind kind);

  const Compilation& compilation_;
  const model::Model& model_;
  const Plan& plan_;
  Inspector& inspector_;
  Assembler& code_;
  std::map<model::LocalId, Register> locals_;
  std::map<model::ContextValue, Register> context_;
  std::map<model::ExprId, Register> substitutes_;
};

}  // namespace skald::compiler
