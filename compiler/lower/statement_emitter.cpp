#include "compiler/lower/statement_emitter.hpp"

namespace skald::compiler {

void StatementEmitter::block(const model::Block& statements) {
  if (statements.empty()) return;
  const Assembler::Scope locals = expressions_.scope(statements.front().span);
  for (const model::Statement& statement : statements) {
    if (const auto* let = std::get_if<model::Let>(&statement.node)) expressions_.bind(let->local, code_.allocate());
    const Assembler::Scope temporaries = expressions_.scope(statement.span);
    std::visit([this](const auto& node) { this->emit(node); }, statement.node);
  }
}

void StatementEmitter::emit(const model::Let& node) {
  expressions_.into(expressions_.registerOf(node.local), node.value);
}

StatementEmitter::Path StatementEmitter::resolve(model::ExprId place) {
  const model::Expr& expr = model_.exprs[place];
  if (const auto* unwrap = std::get_if<model::Convert>(&expr.node)) return resolve(unwrap->operand);
  if (const auto* field = std::get_if<model::ReadField>(&expr.node)) {
    Path path = resolve(field->record);
    path.accesses.push_back({Op::SetField, field->field});
    return path;
  }
  if (const auto* index = std::get_if<model::Index>(&expr.node)) {
    Path path = resolve(index->collection);
    path.accesses.push_back({Op::PutItem, expressions_.fresh(index->index)});
    return path;
  }
  return {&expr};
}

// Moves the part out, so that nothing else holds it while it changes.
Register StatementEmitter::detach(Register whole, Access access) {
  const Register part = code_.allocate();
  if (access.store == Op::SetField) {
    code_.emit(Op::GetField, part, whole, access.where);
  } else {
    const Register operands = code_.allocate(2);
    code_.emit(Op::Copy, operands, whole);
    code_.emit(Op::Copy, operands + 1, access.where);
    code_.emit(Op::Apply, part, static_cast<std::uint32_t>(Builtin::Index), operands);
  }
  code_.emit(access.store, whole, access.where, code_.load(Value{}));
  return part;
}

// The place is empty meanwhile, so every operand must have been computed.
template <class Change>
void StatementEmitter::change(const Path& path, const Change& apply) {
  const auto* slot = std::get_if<model::ReadSlot>(&path.root->node);
  std::vector<Register> parts{
      slot != nullptr ? code_.allocate() : expressions_.registerOf(std::get<model::ReadLocal>(path.root->node).local)};
  if (slot != nullptr) code_.emit(Op::TakeSlot, parts.front(), runtimeId(slot->slot).index);
  for (const Access access : path.accesses) parts.push_back(detach(parts.back(), access));
  apply(parts.back());
  for (std::size_t depth = path.accesses.size(); depth > 0; --depth) {
    const Access access = path.accesses[depth - 1];
    code_.emit(access.store, parts[depth - 1], access.where, parts[depth]);
  }
  if (slot != nullptr) code_.emit(Op::StoreSlot, runtimeId(slot->slot).index, parts.front());
}

void StatementEmitter::emit(const model::Assign& node) {
  Path path = resolve(node.place);
  const Register value = expressions_.fresh(node.value);
  if (node.op) {
    change(path, [&](Register held) { code_.emit(instructionFor(*node.op), held, held, value); });
  } else if (!path.accesses.empty()) {
    const Access last = path.accesses.back();
    path.accesses.pop_back();
    change(path, [&](Register whole) { code_.emit(last.store, whole, last.where, value); });
  } else if (const auto* slot = std::get_if<model::ReadSlot>(&path.root->node)) {
    code_.emit(Op::StoreSlot, runtimeId(slot->slot).index, value);
  } else {
    change(path, [&](Register local) { code_.emit(Op::Take, local, value); });
  }
}

void StatementEmitter::emit(const model::Mutate& node) {
  const Path path = resolve(node.place);
  const Register argument = expressions_.fresh(node.argument);
  const Op op = node.mutation == model::Mutation::Add ? Op::AddItem : Op::RemoveItem;
  change(path, [&](Register collection) { code_.emit(op, collection, argument); });
}

void StatementEmitter::emit(const model::If& node) {
  Assembler::Label otherwise;
  Assembler::Label end;
  expressions_.branch(node.condition, false, otherwise);
  block(node.then);
  if (!node.otherwise.empty()) code_.jump(Op::Jump, end);
  code_.land(otherwise);
  block(node.otherwise);
  code_.land(end);
}

void StatementEmitter::emit(const model::For& node) {
  expressions_.loop(node.element, node.collection, [&](auto&&... /*unused*/) { block(node.body); });
}

void StatementEmitter::emit(const model::RunAction& node) {
  const Register unused = code_.allocate();
  code_.emit(Op::Invoke, unused, routine_.actions.at(&node).index, expressions_.arguments(node.arguments));
}

void StatementEmitter::outgoing(Op op, const model::Outgoing& node) {
  code_.emit(op, plan_.shapes.messages.at(node.message).index, expressions_.fresh(node.value));
}

void StatementEmitter::emit(const model::Call& node) {
  const model::CallSite& site = plan_.saga->callSites[node.site];
  const Register command = expressions_.arguments({site.command.value}, 2);
  captureForUndo(command + 1, site.undo ? plan_.undos.at(node.site) : UndoPlan{});
  if (site.limit) {
    expressions_.into(command + 2, *site.limit);
  } else {
    code_.load(command + 2, Value{});
  }
  code_.emit(Op::Call, routine_.sites.at(&node).index, command);
}

void StatementEmitter::captureForUndo(Register target, const UndoPlan& undo) {
  if (undo.size() == 0) return code_.load(target, Value{});
  const Register first = undo.size() == 1 ? target : code_.allocate(undo.size());
  Register next = first;
  for (const model::ExprId capture : undo.captures) expressions_.into(next++, capture);
  if (undo.capturesNow) expressions_.now(next);
  if (undo.size() > 1) code_.emit(Op::MakeRecord, target, first, undo.size());
}

Register StatementEmitter::reason(const std::optional<model::ExprId>& because) {
  return because ? expressions_.read(*because) : code_.load(Value{});
}

void StatementEmitter::emit(const model::Goto& node) {
  code_.emit(Op::Goto, runtimeId(node.target.id).index, reason(node.because), plan_.jumps.at(&node));
}

void StatementEmitter::emit(const model::Compensate& node) {
  code_.emit(Op::Compensate, plan_.rollbacks.at(&node).index, reason(node.because));
}

void StatementEmitter::emit(const model::Reject& node) { code_.emit(Op::Reject, 0, reason(node.reason)); }

}  // namespace skald::compiler
