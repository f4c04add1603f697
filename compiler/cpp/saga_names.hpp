#pragma once

#include <string>
#include <vector>

#include "compiler/cpp/spelling.hpp"
#include "compiler/lower/assembler.hpp"
#include "compiler/lower/plan.hpp"

namespace skald::compiler::cpp {

/// Thrown for a routine that has no C++ form, and so runs as bytecode.
struct LeftToVm : std::exception {};

/// What the functions of one saga version share: its plan and bytecode, and what its parts are called in C++.
struct SagaNames {
  SagaNames(const Compilation& source, const model::Saga& saga, const Program& bytecode);

  [[nodiscard]] std::string of(model::SlotId slot) const { return "slot::" + slots[runtimeId(slot).index]; }
  [[nodiscard]] std::string of(model::StateId state) const { return "state::" + states[state.index]; }
  [[nodiscard]] std::string of(model::MessageId message) const {
    return "message::" + messages[plan.shapes.messages.at(message).index];
  }
  /// The namespaces `slot`, `state` and `message`.
  [[nodiscard]] std::string declarations() const;

  const Compilation& compilation;
  const Plan plan;
  const Program& program;
  Inspector inspector;
  ConstantPool constants;  ///< Those of `program`, under the same numbers.
  Names scope;
  std::vector<std::string> functions;
  std::vector<std::string> slots;
  std::vector<std::string> states;
  std::vector<std::string> messages;
};

}  // namespace skald::compiler::cpp
