#include "compiler/flow/paths.hpp"

#include <fmt/format.h>

#include <utility>

#include "compiler/model/evaluate.hpp"

namespace skald::compiler::flow {
namespace {

constexpr std::size_t mostSearches = 50;
constexpr std::size_t stepsAtEachEnd = 8;
/// One more mark for the search: the goal's track has no mark yet, or its field no value.
constexpr Marks untouched = Marks{1} << mark::count;
constexpr std::size_t markPlaces = mark::count + 1;

Marks advance(const Route& route, const Goal& goal, Marks marks) {
  for (const Effect* effect : route.effects) {
    if (goal.unassigned && effect->assigned.contains(*goal.unassigned)) return 0;
    if (!goal.track) continue;
    const Rule& rule = effect->ruleFor(*goal.track);
    marks = rule.imageOf(marks & ~untouched) | ((marks & untouched) != 0 ? untouched | rule.made() : 0);
  }
  return marks;
}

std::string describeTimer(const model::Model& model, const model::Timer& timer) {
  const Result<Value> time = model::evaluate(model, timer.time);
  if (!time || time->kind() != Kind::Duration) return "the timer fires";
  return fmt::format("the timer fires after {}", formatDuration(time->asDuration()));
}

std::string describeItem(const Shape& shape, const Cause& cause) {
  const Item& item = *cause.item;
  if (const auto* timer = std::get_if<model::Timer>(&item.node)) return describeTimer(shape.model, *timer);
  if (is<model::When>(item)) return "the `when` condition holds";
  if (is<model::OnDone>(item))
    return shape.callsOf(cause.owner).empty() ? "`on done` runs at once" : "all calls have succeeded";
  if (is<model::OnSettled>(item))
    return shape.callsOf(cause.owner).empty() ? "`on settled` runs at once" : "all calls have settled";
  return fmt::format("`{}` {}", shape.nameOf(*cause.message), is<model::OnFault>(item) ? "faults" : "arrives");
}

std::string describeCause(const Shape& shape, const Cause& cause, StateId leaf) {
  const std::string where = "in " + nameState(shape, leaf);
  switch (cause.kind) {
    case Cause::Kind::Start: return fmt::format("`{}` starts the saga", shape.nameOf(*cause.message));
    case Cause::Kind::Entry: return nameState(shape, cause.owner) + " is entered";
    case Cause::Kind::Item: return fmt::format("{}, {}", where, describeItem(shape, cause));
    case Cause::Kind::Deadline: return where + ", a deadline is missed";
    case Cause::Kind::Fault: return fmt::format("{}, `{}` faults", where, shape.nameOf(*cause.message));
    default: break;
  }
  const bool isAnswer = shape.model.messages[*cause.message].kind != model::MessageKind::Command;
  return fmt::format("{}, `{}` {}", where, shape.nameOf(*cause.message), isAnswer ? "arrives" : "is acknowledged");
}

std::string describeMove(const Shape& shape, const Route& route) {
  const auto target = route.statement != nullptr ? targetOf(*route.statement) : std::nullopt;
  if (!target) return {};
  const auto* compensate = std::get_if<model::Compensate>(&route.statement->node);
  if (compensate == nullptr) return ": it goes to " + nameState(shape, *target);
  if (route.undoFailed) return ": an undo fails and it goes to " + nameState(shape, compensate->otherwise->id);
  return ": it compensates to " + nameState(shape, *target);
}

std::optional<CallSiteId> callOn(const FlowGraph& graph, const Route& route, const Goal& goal) {
  if (route.cause.body == nullptr) return std::nullopt;
  for (const CallSiteId site : graph.shape.outlineOf(*route.cause.body).calls) {
    const bool wantsUndo = (goal.marks & mark::undoable) != 0;
    if (graph.shape.commandOf(site) == graph.calls.commandOf(*goal.track) &&
        (!wantsUndo || graph.shape.saga.callSites[site].undo)) {
      return site;
    }
  }
  return std::nullopt;
}

/// A route, and whether the goal's mark arises on it.
using Leg = std::pair<const Route*, bool>;

/// Breadth first over pairs of a node and one mark.
std::vector<Leg> search(const FlowGraph& graph, const Route& last, const Goal& goal) {
  struct Visit {
    Node node;
    Marks mark;
    const Route* via;
    std::size_t previous;
  };
  std::vector<Visit> visits{{FlowGraph::start, untouched, nullptr, 0}};
  std::vector<Marks> seen(graph.nodeCount());
  const Marks wanted = goal.track ? goal.marks : untouched;
  for (std::size_t next = 0; next < visits.size(); ++next) {
    const Visit visit = visits[next];
    if (visit.node == last.from && (advance(last, goal, visit.mark) & wanted) != 0) {
      std::vector<Leg> legs{{&last, visit.mark == untouched}};
      for (const Visit* back = &visit; back->via != nullptr; back = &visits[back->previous]) {
        legs.emplace_back(back->via, back->mark != untouched && visits[back->previous].mark == untouched);
      }
      std::ranges::reverse(legs);
      return legs;
    }
    for (const std::uint32_t index : graph.edgesFrom(visit.node)) {
      const Edge& edge = graph.edges[index];
      const Marks fresh = advance(edge.route, goal, visit.mark) & ~seen[edge.to];
      seen[edge.to] |= fresh;
      for (std::size_t place = 0; place < markPlaces; ++place) {
        if ((fresh >> place & 1U) != 0) visits.push_back({edge.to, Marks{1} << place, &edge.route, next});
      }
    }
  }
  return {};
}

void shorten(std::vector<Label>& steps) {
  if (steps.size() <= 2 * stepsAtEachEnd + 1) return;
  steps[stepsAtEachEnd].message = fmt::format("{} more steps follow", steps.size() - 2 * stepsAtEachEnd);
  steps.erase(steps.begin() + stepsAtEachEnd + 1, steps.end() - stepsAtEachEnd);
}

}  // namespace

std::string nameState(const Shape& shape, StateId state) {
  return state == rootState ? "the saga" : fmt::format("`{}`", shape[state].name);
}

std::optional<Label> describeStep(const Shape& shape, const Route& route, StateId leaf) {
  const Cause& cause = route.cause;
  if (cause.kind == Cause::Kind::None || (cause.kind == Cause::Kind::Entry && route.statement == nullptr)) return {};
  return Label{cause.span, describeCause(shape, cause, leaf) + describeMove(shape, route)};
}

Witness Paths::to(const Route& route, const Goal& goal) {
  Witness witness;
  if (++searches_ > mostSearches) return witness;
  const Shape& shape = graph_.shape;
  StateId leaf = rootState;
  for (const auto& [leg, makesMark] : search(graph_, route, goal)) {
    // A pool stands for many leaves; the path has just come from one of them.
    if (leg->from < graph_.pool(0) || leg->from >= graph_.waiting(rootState)) leaf = leg->position;
    auto step = describeStep(shape, *leg, leaf);
    if (makesMark && goal.track) witness.call = callOn(graph_, *leg, goal);
    const bool calls = makesMark && witness.call;
    if (step && (!calls || leg->statement == nullptr)) witness.steps.push_back(*std::exchange(step, std::nullopt));
    if (calls) {
      witness.steps.push_back(
          {shape.saga.callSites[*witness.call].span, fmt::format("{} calls `{}`", nameState(shape, leg->cause.owner),
                                                                 shape.nameOf(shape.commandOf(*witness.call)))});
    }
    if (step) witness.steps.push_back(*step);
  }
  shorten(witness.steps);
  return witness;
}

}  // namespace skald::compiler::flow
