#include "compiler/lower/emit_bytecode.hpp"

#include <fmt/format.h>

#include "compiler/lower/statement_emitter.hpp"
#include "runtime/core/program_file.hpp"

namespace skald::compiler {
namespace {

class RoutineEmitter {
 public:
  RoutineEmitter(const Compilation& compilation, const Plan& plan, const Routine& routine, Inspector& inspector,
                 Assembler& code)
      : model_{compilation.model},
        plan_{plan},
        routine_{routine},
        code_{code},
        expressions_{compilation, plan, inspector, code} {}

  void run() {
    const Assembler::Scope whole = expressions_.scope(routine_.span);
    Register argument = 0;
    for (const Parameter& parameter : routine_.parameters) expressions_.bind(parameter, argument++);
    std::visit([this](const auto& piece) { this->emit(piece); }, routine_.code);
  }

 private:
  // The arguments of `Undo::build`.
  static constexpr Register capturesArgument = 0;
  static constexpr Register replyArgument = 1;
  static constexpr Register positionArgument = 2;

  void emit(model::ExprId expr) { code_.emit(Op::Return, expressions_.read(expr)); }

  void emit(const model::Block* block) { StatementEmitter{model_, plan_, routine_, expressions_, code_}.block(*block); }

  void emit(Routine::Initialise /*piece*/) {
    for (const model::Slot& slot : plan_.saga->slots) {
      if (!slot.initial || slot.initial->isNone()) continue;
      const Assembler::Scope inside = expressions_.scope(slot.span);
      code_.emit(Op::StoreSlot, runtimeId(plan_.saga->slots.idOf(slot)).index, code_.load(*slot.initial));
    }
  }

  void emit(Routine::BuildUndo piece) {
    const UndoPlan& undo = plan_.undos.at(piece.site);
    for (std::uint32_t index = 0; index < undo.size(); ++index) {
      const Register holder = undo.size() == 1 ? capturesArgument : code_.allocate();
      if (undo.size() > 1) code_.emit(Op::GetField, holder, capturesArgument, index);
      if (index < undo.captures.size()) {
        expressions_.substitute(undo.captures[index], holder);
      } else {
        expressions_.bind(model::ContextValue::Now, holder);
      }
    }
    narrowReplyToResult(undo);
    expressions_.bind(model::ContextValue::Result, replyArgument);
    emit(plan_.saga->callSites[piece.site].undo->value);
  }

  void narrowReplyToResult(const UndoPlan& undo) {
    std::int64_t position = 0;
    for (const std::vector<std::uint32_t>& fields : undo.resultFields) {
      const Assembler::Scope inside = expressions_.scope(routine_.span);
      const Register matches = code_.load(Value::integer(position++));
      code_.emit(Op::Equal, matches, matches, positionArgument);
      Assembler::Label other;
      code_.jump(Op::JumpUnless, other, matches);
      const Register first = code_.allocate(fields.size());
      Register next = first;
      for (const std::uint32_t field : fields) code_.emit(Op::GetField, next++, replyArgument, field);
      code_.emit(Op::MakeRecord, replyArgument, first, static_cast<std::uint32_t>(fields.size()));
      code_.land(other);
    }
  }

  const model::Model& model_;
  const Plan& plan_;
  const Routine& routine_;
  Assembler& code_;
  ExpressionEmitter expressions_;
};

}  // namespace

Result<Program> emitBytecode(const Compilation& compilation, const Plan& plan) {
  Program program = plan.program;
  ConstantPool constants;
  Inspector inspector{compilation.model, *plan.saga};
  for (Function& function : program.functions) {
    Assembler code{function, constants};
    RoutineEmitter{compilation, plan, plan.routines[program.functions.idOf(function).index], inspector, code}.run();
  }
  program.constants = constants.take();
  if (const Result<> valid = validate(program); !valid) {
    return Problem{valid.problem().code,
                   fmt::format("{}: saga {} cannot run: {}", locate(compilation.sources, plan.saga->span), program.saga,
                               valid.problem().message)};
  }
  return program;
}

}  // namespace skald::compiler
