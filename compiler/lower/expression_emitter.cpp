#include "compiler/lower/expression_emitter.hpp"

#include "compiler/model/evaluate.hpp"
#include "runtime/core/require.hpp"

namespace skald::compiler {

Op instructionFor(model::BinaryOperator op) {
  switch (op) {
    case model::BinaryOperator::Add: return Op::Add;
    case model::BinaryOperator::Subtract: return Op::Subtract;
    case model::BinaryOperator::Multiply: return Op::Multiply;
    case model::BinaryOperator::Divide: return Op::Divide;
    case model::BinaryOperator::Remainder: return Op::Remainder;
    case model::BinaryOperator::Equal: return Op::Equal;
    case model::BinaryOperator::NotEqual: return Op::NotEqual;
    case model::BinaryOperator::Less:
    case model::BinaryOperator::Greater: return Op::Less;
    case model::BinaryOperator::LessEqual:
    case model::BinaryOperator::GreaterEqual: return Op::LessEqual;
    case model::BinaryOperator::And: return Op::JumpUnless;
    case model::BinaryOperator::Or: return Op::JumpIf;
    case model::BinaryOperator::OrElse: return Op::JumpIfSome;
    case model::BinaryOperator::In: break;
  }
  return Op::Apply;
}

void ExpressionEmitter::bind(const Parameter& name, Register holder) {
  if (const auto* local = std::get_if<model::LocalId>(&name)) locals_[*local] = holder;
  if (const auto* value = std::get_if<model::ContextValue>(&name)) context_[*value] = holder;
}

std::optional<Register> ExpressionEmitter::holderOf(model::ExprId expr) const {
  if (const auto found = substitutes_.find(expr); found != substitutes_.end()) return found->second;
  const auto& node = model_.exprs[expr].node;
  if (const auto* read = std::get_if<model::ReadLocal>(&node)) return registerOf(read->local);
  if (const auto* read = std::get_if<model::ReadContext>(&node); read != nullptr && context_.contains(read->value)) {
    return context_.at(read->value);
  }
  return std::nullopt;
}

// One that fails is left for its step to report, if it is ever reached.
bool ExpressionEmitter::fold(Register target, model::ExprId expr) {
  if (!inspector_.isFoldable(expr)) return false;
  const Result<Value> value = model::evaluate(model_, expr);
  if (value) code_.load(target, *value);
  return static_cast<bool>(value);
}

void ExpressionEmitter::into(Register target, model::ExprId expr) {
  const model::Expr& source = model_.exprs[expr];
  const Assembler::Scope inside = scope(source.span);
  if (const std::optional<Register> holder = holderOf(expr)) {
    code_.emit(Op::Copy, target, *holder);
    return;
  }
  if (fold(target, expr)) return;
  const model::TypeKind kind = model_.types[source.type].kind;
  std::visit(
      [&, this](const auto& node) {
        if constexpr (requires { this->emit(target, node); }) {
          this->emit(target, node);
        } else if constexpr (requires { this->emit(target, node, kind); }) {
          this->emit(target, node, kind);
        } else {
          reportBug("only checked expressions are lowered");
        }
      },
      source.node);
}

Register ExpressionEmitter::fresh(model::ExprId expr) {
  const Register target = code_.allocate();
  into(target, expr);
  return target;
}

Register ExpressionEmitter::read(model::ExprId expr) {
  const std::optional<Register> holder = holderOf(expr);
  return holder ? *holder : fresh(expr);
}

Register ExpressionEmitter::arguments(const std::vector<model::ExprId>& exprs, std::size_t spare) {
  const Register first = code_.allocate(exprs.size() + spare);
  Register next = first;
  for (const model::ExprId expr : exprs) into(next++, expr);
  return first;
}

void ExpressionEmitter::branch(model::ExprId condition, bool wanted, Assembler::Label& label) {
  const model::Expr& source = model_.exprs[condition];
  const Assembler::Scope inside = scope(source.span);
  const auto* negation = std::get_if<model::Unary>(&source.node);
  const auto* logic = std::get_if<model::Binary>(&source.node);
  if (negation != nullptr) {
    branch(negation->operand, !wanted, label);
  } else if (logic != nullptr && (logic->op == model::BinaryOperator::And || logic->op == model::BinaryOperator::Or)) {
    branchOnLogic(*logic, wanted, label);
  } else {
    code_.jump(wanted ? Op::JumpIf : Op::JumpUnless, label, read(condition));
  }
}

void ExpressionEmitter::branchOnLogic(const model::Binary& logic, bool wanted, Assembler::Label& label) {
  const bool decisive = logic.op == model::BinaryOperator::Or;
  Assembler::Label past;
  branch(logic.left, decisive, decisive == wanted ? label : past);
  branch(logic.right, wanted, label);
  code_.land(past);
}

void ExpressionEmitter::now(Register target) {
  if (const auto given = context_.find(model::ContextValue::Now); given != context_.end()) {
    code_.emit(Op::Copy, target, given->second);
  } else {
    code_.emit(Op::Now, target);
  }
}

void ExpressionEmitter::make(Op op, Register target, const std::vector<model::ExprId>& parts) {
  constexpr std::size_t mostAtOnce = 64;
  if (op == Op::MakeRecord || parts.size() <= mostAtOnce) {
    return code_.emit(op, target, arguments(parts), static_cast<std::uint32_t>(parts.size()));
  }
  // A long literal grows part by part, so that it does not take a register for each.
  code_.emit(op, target);
  const Register part = code_.allocate(2);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    into(part, parts[index]);
    if (op == Op::MakeMap) into(part + 1, parts[++index]);
    code_.emit(op == Op::MakeMap ? Op::PutItem : Op::AddItem, target, part, op == Op::MakeMap ? part + 1 : 0);
  }
}

void ExpressionEmitter::apply(Builtin builtin, Register target, Register first) {
  code_.emit(Op::Apply, target, static_cast<std::uint32_t>(builtin), first);
}

void ExpressionEmitter::emit(Register target, const model::Literal& node) { code_.load(target, node.value); }

void ExpressionEmitter::emit(Register target, const model::ReadConstant& node) {
  code_.load(target, model_.constants[node.constant].value);
}

void ExpressionEmitter::emit(Register target, const model::ReadSlot& node) {
  if (node.slot == model::keySlot) {
    code_.emit(Op::LoadKey, target);
  } else {
    code_.emit(Op::LoadSlot, target, runtimeId(node.slot).index);
  }
}

void ExpressionEmitter::emit(Register target, const model::ReadContext& node) {
  const auto meta = [&](MetaField field) { code_.emit(Op::Meta, target, static_cast<std::uint32_t>(field)); };
  switch (node.value) {
    case model::ContextValue::Now: return now(target);
    case model::ContextValue::NewId: return code_.emit(Op::NewId, target);
    case model::ContextValue::MetaId: return meta(MetaField::Id);
    case model::ContextValue::MetaActor: return meta(MetaField::Actor);
    case model::ContextValue::MetaTime: return meta(MetaField::Time);
    case model::ContextValue::MetaHeaders: return meta(MetaField::Headers);
    case model::ContextValue::Request:
    case model::ContextValue::Result: reportBug("`request` and `result` are read only where they are given");
  }
}

void ExpressionEmitter::emit(Register target, const model::InState& node) {
  code_.emit(Op::InState, target, runtimeId(node.state).index);
}

void ExpressionEmitter::emit(Register target, const model::Succeeded& node) {
  code_.emit(Op::Succeeded, target, plan_.shapes.messages.at(node.command).index);
}

void ExpressionEmitter::emit(Register target, const model::Undone& node) {
  code_.emit(Op::Undone, target, plan_.shapes.messages.at(node.command).index);
}

void ExpressionEmitter::emit(Register target, const model::ReadField& node) {
  code_.emit(Op::GetField, target, read(node.record), node.field);
}

void ExpressionEmitter::emit(Register target, const model::IfPresent& node) {
  into(target, node.subject);
  Assembler::Label absent;
  code_.jump(Op::JumpIfNone, absent, target);
  const Register present = code_.allocate();
  code_.emit(Op::Take, present, target);
  bind(node.present, present);
  into(target, node.access);
  code_.land(absent);
}

void ExpressionEmitter::emit(Register target, const model::Index& node) {
  apply(Builtin::Index, target, arguments({node.collection, node.index}));
}

void ExpressionEmitter::emit(Register target, const model::Unary& node) {
  code_.emit(node.op == model::UnaryOperator::Not ? Op::Not : Op::Negate, target, read(node.operand));
}

void ExpressionEmitter::emit(Register target, const model::Binary& node) {
  const Op op = instructionFor(node.op);
  if (node.op == model::BinaryOperator::In) {
    const Register first = code_.allocate(2);
    into(first + 1, node.left);
    into(first, node.right);
    apply(Builtin::Contains, target, first);
  } else if (op == Op::JumpIf || op == Op::JumpUnless || op == Op::JumpIfSome) {
    Assembler::Label decided;
    into(target, node.left);
    code_.jump(op, decided, target);
    into(target, node.right);
    code_.land(decided);
  } else {
    const Register left = read(node.left);
    const Register right = read(node.right);
    const bool mirrored = node.op == model::BinaryOperator::Greater || node.op == model::BinaryOperator::GreaterEqual;
    code_.emit(op, target, mirrored ? right : left, mirrored ? left : right);
  }
}

void ExpressionEmitter::emit(Register target, const model::Conditional& node) {
  Assembler::Label otherwise;
  Assembler::Label end;
  branch(node.condition, false, otherwise);
  into(target, node.whenTrue);
  code_.jump(Op::Jump, end);
  code_.land(otherwise);
  into(target, node.whenFalse);
  code_.land(end);
}

void ExpressionEmitter::emit(Register target, const model::Convert& node) {
  if (node.conversion == model::Conversion::IntToDecimal) {
    apply(Builtin::ToDecimal, target, fresh(node.operand));
  } else if (node.conversion == model::Conversion::ToText) {
    code_.emit(Op::Format, target, read(node.operand), plan_.shapes.types.at(model_.exprs[node.operand].type).index);
  } else {
    into(target, node.operand);
  }
}

void ExpressionEmitter::emit(Register target, const model::Interpolate& node) {
  if (node.parts.empty()) return code_.load(target, Value::string(""));
  into(target, node.parts.front());
  const Register part = code_.allocate();
  for (const model::ExprId next : std::span{node.parts}.subspan(1)) {
    into(part, next);
    code_.emit(Op::Add, target, target, part);
  }
}

void ExpressionEmitter::emit(Register target, const model::MakeCollection& node, model::TypeKind kind) {
  make(kind == model::TypeKind::Set ? Op::MakeSet : Op::MakeList, target, node.elements);
}

void ExpressionEmitter::emit(Register target, const model::MakeMap& node) {
  std::vector<model::ExprId> parts;
  for (const auto& [key, value] : node.entries) parts.insert(parts.end(), {key, value});
  make(Op::MakeMap, target, parts);
}

void ExpressionEmitter::emit(Register target, const model::MakeRecord& node) {
  make(Op::MakeRecord, target, node.fields);
}

void ExpressionEmitter::emit(Register target, const model::CallFunction& node) {
  const FunctionId function = plan_.functions.at(node.function);
  const auto written = static_cast<std::uint32_t>(node.arguments.size());
  const bool takesNow = plan_.routines[function.index].parameters.size() > written;
  const Register first = arguments(node.arguments, takesNow ? 1 : 0);
  if (takesNow) now(first + written);
  code_.emit(Op::Invoke, target, function.index, first);
}

void ExpressionEmitter::emit(Register target, const model::CallBuiltin& node) {
  require(node.arguments.size() == arityOf(node.builtin), "a builtin is given all its arguments");
  apply(node.builtin, target, arguments(node.arguments));
}

void ExpressionEmitter::emit(Register target, const model::Iterate& node, model::TypeKind kind) {
  switch (node.iteration) {
    case model::Iteration::Map:
    case model::Iteration::Filter: return collect(target, node, kind);
    case model::Iteration::Any:
    case model::Iteration::All: return search(target, node);
    case model::Iteration::Count: return count(target, node);
  }
}

void ExpressionEmitter::collect(Register target, const model::Iterate& node, model::TypeKind kind) {
  code_.emit(kind == model::TypeKind::Set ? Op::MakeSet : Op::MakeList, target);
  loop(node.element, node.collection, [&](Register item, Assembler::Label& next, Assembler::Label& /*end*/) {
    if (node.iteration == model::Iteration::Filter) branch(node.body, false, next);
    code_.emit(Op::AddItem, target, node.iteration == model::Iteration::Filter ? item : read(node.body));
  });
}

void ExpressionEmitter::count(Register target, const model::Iterate& node) {
  code_.load(target, Value::integer(0));
  const Register one = code_.load(Value::integer(1));
  loop(node.element, node.collection, [&](Register /*item*/, Assembler::Label& next, Assembler::Label& /*end*/) {
    branch(node.body, false, next);
    code_.emit(Op::Add, target, target, one);
  });
}

void ExpressionEmitter::search(Register target, const model::Iterate& node) {
  const bool decisive = node.iteration == model::Iteration::Any;
  code_.load(target, Value::boolean(!decisive));
  loop(node.element, node.collection, [&](Register /*item*/, Assembler::Label& /*next*/, Assembler::Label& end) {
    into(target, node.body);
    code_.jump(decisive ? Op::JumpIf : Op::JumpUnless, end, target);
  });
}

}  // namespace skald::compiler
