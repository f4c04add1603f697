#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/lower/shapes.hpp"
#include "compiler/lower/undo_plan.hpp"

namespace skald::compiler {

/// What one argument of a function is: a local, `request`, `now`, or unused. A `fn` that reads `now` takes it as a last
/// argument, so that an undo can use the function later with the time of its call.
using Parameter = std::variant<std::monostate, model::LocalId, model::ContextValue>;

/// The piece of the model that one `Function` runs.
struct Routine {
  struct Initialise {};
  /// It takes the arguments of `Undo::build`.
  struct BuildUndo {
    model::CallSiteId site;
  };

  std::string name;
  Span span;
  std::vector<Parameter> parameters;
  std::variant<model::ExprId, const model::Block*, Initialise, BuildUndo> code;
  /// What the calls and actions in a block stand for. An action that makes calls has a function and sites of its own
  /// for each loop that runs it, as `CallSite::loop` differs.
  std::map<const model::Call*, SiteId> sites;
  std::map<const model::RunAction*, FunctionId> actions;
};

/// Everything about a saga's program but its code: what a back end starts from. It points into the compilation.
struct Plan {
  const model::Saga* saga = nullptr;
  Program program;  ///< With no constants, and functions that have only a name and a number of parameters.
  Shapes shapes;
  std::vector<Routine> routines;  ///< One for each function.
  std::map<model::FunctionId, FunctionId> functions;
  std::map<const model::Goto*, std::uint32_t> jumps;  ///< The number by which a trace names it.
  std::map<const model::Compensate*, RollbackId> rollbacks;
  std::vector<model::CallSiteId> siteSources;  ///< One for each site.
  std::map<model::CallSiteId, UndoPlan> undos;
  std::map<FileId, std::uint32_t> files;
};

/// States and deadlines keep their numbers. The key is no slot at run time.
[[nodiscard]] constexpr StateId runtimeId(model::StateId state) { return StateId{state.index}; }
[[nodiscard]] constexpr SlotId runtimeId(model::SlotId slot) { return SlotId{slot.index - 1}; }

/// Numbers what the saga uses in order of first use, so the order of top-level declarations makes no difference.
[[nodiscard]] Plan planSaga(const Compilation& compilation, const model::Saga& saga);

/// The span must lie in code that the plan covers.
[[nodiscard]] inline Place placeOf(const Plan& plan, const Sources& sources, Span span) {
  return {plan.files.at(span.file), sources[span.file].lineOf(span.begin)};
}

}  // namespace skald::compiler
