#pragma once

#include <map>
#include <utility>

#include "compiler/lower/plan.hpp"

namespace skald::compiler {

/// Gives routines their functions, and adds to the plan whatever their code uses.
class RoutinePlanner {
 public:
  RoutinePlanner(const Compilation& compilation, Plan& plan, ShapeCollector& shapes)
      : compilation_{compilation},
        model_{compilation.model},
        plan_{plan},
        shapes_{shapes},
        inspector_{compilation.model, *plan.saga} {}

  /// `loop` is the outermost `for` that runs it, as in `CallSite::loop`.
  FunctionId add(Routine routine, std::uint32_t loop = 0);
  Place place(Span span);

 private:
  void scan(model::ExprId expr);
  void scan(const model::Block& block, Routine& routine, std::uint32_t loop);
  void scan(const model::Statement& statement, Routine& routine, std::uint32_t loop);
  void useFunction(model::FunctionId source);
  FunctionId useAction(model::ActionId source, std::uint32_t loop);
  SiteId addSite(model::CallSiteId source, std::uint32_t loop);
  Undo useUndo(model::CallSiteId source);
  void useRollback(const model::Compensate& source, Span span);

  const Compilation& compilation_;
  const model::Model& model_;
  Plan& plan_;
  ShapeCollector& shapes_;
  Inspector inspector_;
  std::map<std::pair<model::ActionId, std::uint32_t>, FunctionId> actions_;
  std::map<model::CallSiteId, Undo> undos_;
  std::uint32_t loops_ = 0;
};

}  // namespace skald::compiler
