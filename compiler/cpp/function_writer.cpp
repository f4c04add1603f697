#include "compiler/cpp/function_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/cpp/statement_writer.hpp"
#include "runtime/core/metered.hpp"

namespace skald::compiler::cpp {
namespace {

class FunctionWriter {
 public:
  FunctionWriter(SagaNames& saga, FunctionId id, bool isInvoked)
      : saga_{saga},
        model_{saga.compilation.model},
        id_{id},
        isInvoked_{isInvoked},
        routine_{saga.plan.routines[id.index]},
        expressions_{saga, id},
        line_{expressions_.lineOf(routine_.span)} {}

  WrittenFunction run() {
    for (const Parameter& parameter : routine_.parameters) parameters_ += ", " + declare(parameter);
    std::visit(
        [this](const auto& piece) {
          if constexpr (requires { this->write(piece); }) {
            this->write(piece);
          } else {
            throw LeftToVm{};
          }
        },
        routine_.code);
    const std::string head = fmt::format("{} {}(Context& saga{})", result_, saga_.functions[id_.index], parameters_);
    const std::string& file = saga_.program.files[saga_.plan.files.at(routine_.span.file)];

    Lines lines{{head + " {", line_}};
    // Before the `try`, so that running out of effort names the caller's line.
    if (isInvoked_) lines.push_back({fmt::format("saga.spend({});", effortToInvoke(saga_.program.functions[id_]))});
    // As in the bytecode, a failure in a function of the library names the line that called it.
    if (routine_.name.starts_with("fn ") && file.starts_with("std.")) {
      for (Line& line : body_) line.mayFail = false;
    }
    const bool mayFail = std::ranges::any_of(body_, &Line::mayFail);
    if (mayFail) lines.insert(lines.end(), {{fmt::format("std::uint32_t line = {};", line_)}, {"try {"}});
    append(lines, std::move(body_));
    if (mayFail) {
      const std::string rethrow = fmt::format("rethrowAt(failure, {}, line);", stringLiteral(file));
      lines.insert(lines.end(), {{"} catch (const Failure& failure) {"}, {rethrow}, {"}"}});
    }
    lines.push_back({"}"});
    return {head + ";\n", render(lines, file)};
  }

 private:
  std::string declare(const Parameter& parameter) {
    if (const auto* local = std::get_if<model::LocalId>(&parameter)) {
      // What `step` passes is a message, or for a migration a field of the old data.
      const bool isScalar = expressions_.formOf(model_.locals[*local].type) != Form::Boxed;
      const Code& name = expressions_.declare(*local, isScalar && !isInvoked_);
      // An action may change the data that its argument was read from.
      const bool copies = isInvoked_ && std::holds_alternative<const model::Block*>(routine_.code);
      return fmt::format("{} {}", copies ? typeOf(name.form) : borrowedTypeOf(name.form), name.text);
    }
    const auto* value = std::get_if<model::ContextValue>(&parameter);
    if (value == nullptr) return "const Value&";
    const std::string name = *value == model::ContextValue::Now ? "now" : "request";
    expressions_.bind(*value, name);
    return "const Value& " + name;
  }

  void write(model::ExprId expr) {
    const Form form = expressions_.formOf(model_.exprs[expr].type);
    result_ = typeOf(form);
    use(body_, "return ", expressions_.write(expr, form), ";", expressions_.lineOf(model_.exprs[expr].span));
  }

  void write(const model::Block* block) { StatementWriter{saga_, routine_, expressions_, body_}.block(*block); }

  void write(Routine::Initialise /*piece*/) {
    const auto& slots = saga_.plan.saga->slots;
    for (const model::Slot& slot : slots) {
      if (!slot.initial || slot.initial->isNone()) continue;
      use(body_, fmt::format("set(saga, {}, ", saga_.of(slots.idOf(slot))),
          convert(expressions_.literal(*slot.initial, slot.type), Form::Boxed), ");", expressions_.lineOf(slot.span));
    }
  }

  void write(Routine::BuildUndo piece) {
    parameters_ = ", const Value& captures, Value result, const Value& position";
    const UndoPlan& undo = saga_.plan.undos.at(piece.site);
    for (std::uint32_t index = 0; index < undo.size(); ++index) {
      std::string holder = undo.size() == 1 ? "captures" : fmt::format("captures.field({})", index);
      if (index < undo.captures.size()) {
        expressions_.substitute(undo.captures[index], std::move(holder));
      } else {
        expressions_.bind(model::ContextValue::Now, std::move(holder));
      }
    }
    for (std::size_t position = 0; position < undo.resultFields.size(); ++position) {
      std::vector<Code> fields;
      for (const std::uint32_t field : undo.resultFields[position]) {
        fields.push_back({fmt::format("result.field({})", field)});
      }
      use(body_, fmt::format("if (position == Value::integer({})) result = ", position),
          expressions_.record(std::move(fields), line_), ";", line_);
    }
    expressions_.bind(model::ContextValue::Result, "result");
    write(saga_.plan.saga->callSites[piece.site].undo->value);
  }

  SagaNames& saga_;
  const model::Model& model_;
  FunctionId id_;
  bool isInvoked_;
  const Routine& routine_;
  ExpressionWriter expressions_;
  std::uint32_t line_;
  std::string_view result_ = "void";
  std::string parameters_;
  Lines body_;
};

}  // namespace

WrittenFunction writeFunction(SagaNames& saga, FunctionId function, bool isInvoked) {
  return FunctionWriter{saga, function, isInvoked}.run();
}

}  // namespace skald::compiler::cpp
