#include "compiler/cpp/saga_names.hpp"

#include <fmt/format.h>

namespace skald::compiler::cpp {
namespace {

template <class Row>
std::vector<std::string> namesOfRows(const Table<Row>& rows, Names&& scope) {
  std::vector<std::string> names;
  for (const Row& row : rows) names.push_back(scope.claim(row.name));
  return names;
}

std::string declareIds(std::string_view space, std::string_view type, const std::vector<std::string>& names) {
  std::string out = fmt::format("namespace {} {{\n", space);
  for (std::size_t index = 0; index < names.size(); ++index) {
    out += fmt::format("constexpr skald::{} {}{{{}}};\n", type, names[index], index);
  }
  return out + "}\n";
}

}  // namespace

SagaNames::SagaNames(const Compilation& source, const model::Saga& saga, const Program& bytecode)
    : compilation{source},
      plan{planSaga(source, saga)},
      program{bytecode},
      inspector{source.model, saga},
      slots{namesOfRows(program.slots, Names{})},
      states{namesOfRows(program.states, Names{})},
      messages{namesOfRows(program.messages, Names{})} {
  for (const Value& constant : program.constants) constants.indexOf(constant);
  // What generated functions use, which no name of the saga's may hide.
  for (const std::string_view name :
       {"add",       "builtin",    "captures",  "collection", "compare",   "constant", "divide",   "failure",
        "line",      "multiply",   "negate",    "now",        "position",  "program",  "rangeEnd", "record",
        "remainder", "removeItem", "request",   "result",     "rethrowAt", "saga",     "same",     "set",
        "sizeOf",    "subtract",   "takeField", "takeItem",   "toText"}) {
    scope.claim(name);
  }
  for (const Routine& routine : plan.routines) functions.push_back(scope.claim(routine.name));
}

std::string SagaNames::declarations() const {
  return declareIds("slot", "SlotId", slots) + declareIds("state", "StateId", states) +
         declareIds("message", "MessageId", messages);
}

}  // namespace skald::compiler::cpp
