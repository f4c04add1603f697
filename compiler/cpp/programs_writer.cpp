#include "compiler/cpp/programs_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/cpp/function_writer.hpp"
#include "runtime/core/program_file.hpp"

namespace skald::compiler::cpp {
namespace {

// A saga may leave a name unused or compare something with itself, and that is no fault of the C++.
constexpr std::string_view allowedWarnings = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wself-assign"
#endif
)";

class SagaWriter {
 public:
  SagaWriter(const Compilation& compilation, const Program& program)
      : program_{program}, names_{compilation, sagaOf(compilation.model, program), program} {
    for (const Function& function : program.functions) {
      for (const FunctionId callee : calleesOf(function)) invoked_.insert(callee);
    }
    for (const Function& function : program.functions) write(program.functions.idOf(function));
  }

  std::string declarations;
  std::string definitions;

  [[nodiscard]] std::string ids() const { return names_.declarations(); }

  /// A function that only others invoke needs no entry.
  [[nodiscard]] std::string entries(std::string_view space) const {
    std::string out;
    for (const auto& [id, isWritten] : written_) {
      const std::string name = fmt::format("{}::{}", space, names_.functions[id.index]);
      out += isWritten && !invoked_.contains(id)
                 ? fmt::format("          entry<{}, {}>,\n", name, program_.functions[id].parameters)
                 : fmt::format("          nullptr,  // {}\n", name);
    }
    return out;
  }

 private:
  static std::set<FunctionId> calleesOf(const Function& function) {
    std::set<FunctionId> callees;
    for (const Instruction& instruction : function.code) {
      if (instruction.op == Op::Invoke) callees.emplace(instruction.b);
    }
    return callees;
  }

  /// False if it is left to the VM, as is any function that invokes it.
  bool write(FunctionId id) {
    if (const auto known = written_.find(id); known != written_.end()) return known->second;
    for (const FunctionId callee : calleesOf(program_.functions[id])) {
      if (!write(callee)) return written_[id] = false;
    }
    try {
      const WrittenFunction function = writeFunction(names_, id, invoked_.contains(id));
      declarations += function.declaration;
      definitions += function.definition + "\n";
      return written_[id] = true;
    } catch (const LeftToVm&) {
      return written_[id] = false;
    }
  }

  const Program& program_;
  SagaNames names_;
  std::set<FunctionId> invoked_;
  std::map<FunctionId, bool> written_;
};

std::string bytecodeArray(std::string_view bytes) {
  constexpr std::size_t bytesInOneLine = 48;
  std::string out = "// The tables that `step` reads, and the form in which the store keeps each version.\n";
  out += "constexpr char bytecode[] =";
  for (std::size_t at = 0; at < bytes.size(); at += bytesInOneLine) {
    out += "\n    " + stringLiteral(bytes.substr(at, bytesInOneLine));
  }
  return out + ";\n";
}

}  // namespace

const model::Saga& sagaOf(const model::Model& model, const Program& program) {
  return *std::ranges::find_if(model.sagas, [&](const model::Saga& saga) {
    return saga.name == program.saga && saga.version == program.version;
  });
}

std::string writePrograms(const Compilation& compilation, std::span<const Program> programs, std::string_view space) {
  Names spaces;
  std::string declarations;
  std::string entries;
  std::string definitions;
  for (std::size_t index = 0; index < programs.size() && !programs[index].saga.empty(); ++index) {
    const SagaWriter saga{compilation, programs[index]};
    const std::string name = spaces.claim(fmt::format("{}_v{}", programs[index].saga, programs[index].version));
    declarations += fmt::format(
        "namespace {0} {{\n\n{1}\nconst Program& program() {{ return *programs()[{2}]; }}\n"
        "const Value& constant(std::size_t index) {{ return program().constants[index]; }}\n\n{3}\n}}  // namespace "
        "{0}\n\n",
        name, saga.ids(), index, saga.declarations);
    entries += fmt::format("      {{\n{}      }},\n", saga.entries(name));
    definitions += fmt::format("namespace {0} {{\n\n{1}}}  // namespace {0}\n\n", name, saga.definitions);
  }
  return fmt::format(R"({warnings}
namespace skald::native::{space} {{
namespace {{

const skald::detail::Programs& programs();

{declarations}{bytecode}
const skald::detail::Programs& programs() {{
  static const skald::detail::Programs all = loadPrograms({{bytecode, sizeof bytecode - 1}}, {{
{entries}  }});
  return all;
}}

{definitions}}}  // namespace
}}  // namespace skald::native::{space}

#pragma GCC diagnostic pop
)",
                     fmt::arg("warnings", allowedWarnings), fmt::arg("space", space),
                     fmt::arg("declarations", declarations),
                     fmt::arg("bytecode", bytecodeArray(encodePrograms(programs))), fmt::arg("entries", entries),
                     fmt::arg("definitions", definitions));
}

}  // namespace skald::compiler::cpp
