#include <fmt/format.h>

#include "compiler/bpmn/saga_translator.hpp"
#include "compiler/bpmn/wording.hpp"

namespace skald::compiler::bpmn {

bool SagaTranslator::staysIn(StateId state, StateId target) const {
  return !shape_[state].isLeaf() && shape_.holds(state, target);
}

void SagaTranslator::addMove(const Move& move, const Site& site, Tails tails) {
  Scope& scope = *site.scope;
  if (site.owner && !staysIn(*site.owner, move.target)) tails = addBlock(shape_[*site.owner].exit, {&scope}, tails);
  if (scope.element && !staysIn(scope.state, move.target)) {
    addExit(move, site, tails);
  } else if (move.statement != nullptr) {
    addRollback(move, scope, tails);
  } else {
    enter(move.target, scope, tails);
  }
}

/// Each state has end events of its own, which keeps flows short. Those that say the same are caught once.
void SagaTranslator::addExit(const Move& move, const Site& site, const Tails& tails) {
  Scope& scope = *site.scope;
  const std::string name =
      move.statement != nullptr ? phrases_.ending(*move.statement) : "to " + shape_[move.target].name;
  if (const auto known = scope.ends.find({name, site.owner}); known != scope.ends.end()) {
    return process_.connect(tails, known->second);
  }
  // The first way out that looks like progress is the sub-process's own end.
  if (scope.plainExit.empty() && !shape_[scope.state].isLeaf() && move.statement == nullptr &&
      shape_[move.target].kind != model::StateKind::Failure && !shape_.isManual(move.target)) {
    scope.plainExit = name;
  }
  const bool isPlain = scope.plainExit == name;
  Element event{Kind::EndEvent, spaced(name)};
  if (!isPlain) event.signals = {{Signal::Type::Escalation, name}};
  if (isPlain && scope.isForked) event.signals = {{Signal::Type::Terminate}};
  scope.ends.emplace(std::pair{name, site.owner}, add(event, scope, tails));
  if (!scope.caught.insert(name).second) return;

  event.kind = Kind::BoundaryEvent;
  event.host = scope.element;
  addMove(move, {scope.outer, scope.state}, {{isPlain ? scope.element : add(event, *scope.outer)}});
}

void SagaTranslator::addRollback(const Move& move, Scope& scope, const Tails& tails) {
  const auto& rollback = std::get<model::Compensate>(move.statement->node);
  const std::string name = phrases_.ending(*move.statement);
  if (const auto known = scope.rollbacks.find(name); known != scope.rollbacks.end())
    return process_.connect(tails, known->second);

  const ElementId event =
      add({Kind::ThrowEvent, spaced(phrases_.rollback(rollback)), {{Signal::Type::Compensate}}, "", graph::Look::Undo},
          scope, tails);
  scope.rollbacks.emplace(name, event);
  if (!rollback.otherwise) return addMove({move.target}, {&scope}, {{event}});
  const ElementId gateway = add({Kind::ExclusiveGateway, "all undone?"}, scope, {{event}});
  addMove({move.target}, {&scope}, {{gateway, "yes", "all undone"}});
  addMove({rollback.otherwise->id}, {&scope}, {{gateway, "no", "", true}});
}

/// The state may not be drawn yet, so the flows get their end later.
void SagaTranslator::enter(StateId leaf, Scope& scope, const Tails& tails) {
  std::vector<StateId> chain = shape_.chainOf(leaf);
  if (scope.element) {
    chain.erase(std::ranges::find(chain, scope.state), chain.end());
  } else if (!scopes_.contains(model::rootState)) {
    std::erase(chain, model::rootState);
  }
  for (std::size_t level = 1; level < chain.size(); ++level) entered_[chain[level]][chain[level - 1]].insert(leaf);
  std::size_t flow = process_.flows.size();
  process_.connect(tails, ElementId{0});
  for (; flow < process_.flows.size(); ++flow) arrivals_.emplace_back(flow, chain.back());
}

void SagaTranslator::connectEntries() {
  for (auto& [state, scope] : scopes_) {
    const auto& children = entered_[state];
    Tails tails = scope.start;
    if (children.size() > 1) tails = {{add({Kind::ExclusiveGateway}, scope, tails)}};
    for (const auto& [child, leaves] : children) {
      std::vector<std::string> names;
      for (const StateId leaf : leaves) names.push_back(shape_[leaf].name);
      if (children.size() > 1) {
        tails.front().condition = fmt::format("to {}", fmt::join(names, ", "));
        tails.front().name = spaced(tails.front().condition);
      }
      enter(*leaves.begin(), scope, tails);
    }
  }
  for (const auto& [flow, state] : arrivals_) process_.flows[flow].to = entrances_.at(state);
}

}  // namespace skald::compiler::bpmn
