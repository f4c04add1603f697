#include <fmt/format.h>

#include "compiler/diagnostics/wording.hpp"
#include "compiler/flow/checks.hpp"

namespace skald::compiler::flow {
namespace {

/// How far back from its handlers the search for states that an event can reach early goes.
constexpr std::size_t nodesSearchedBack = 400;
constexpr std::size_t earlyStatesNamed = 3;

/// The states that some `start`, move or migration leads into, whether or not its handler can run.
std::vector<bool> statesMovedTo(const Shape& shape) {
  std::vector<bool> entered(shape.states().size());
  std::vector<StateId> work{rootState};
  for (const model::Migration& migration : shape.saga.migrations) {
    for (const model::StateMapping& mapping : migration.states) work.push_back(mapping.to.id);
  }
  while (!work.empty()) {
    const StateId state = work.back();
    work.pop_back();
    if (entered[state.index]) continue;
    entered[state.index] = true;
    if (shape[state].parent) work.push_back(*shape[state].parent);
    for (const Block* body : shape.bodiesOf(state)) {
      for (const StateId target : targetsOf(shape.outlineOf(*body))) work.push_back(target);
    }
  }
  return entered;
}

void checkReachable(const Shape& shape, Diagnostics& diagnostics) {
  const std::vector<bool> entered = statesMovedTo(shape);
  for (const StateId state : shape.states()) {
    if (entered[state.index] || !entered[shape[state].parent->index]) continue;
    const std::string& name = shape[state].name;
    diagnostics.push_back({.code = Code::UnreachableState,
                           .span = shape[state].span,
                           .message = fmt::format("no path from a `start` leads to `{}`", name),
                           .help = shape[state].isLeaf()
                                       ? fmt::format("write `goto {}` where it should be entered, or remove it", name)
                                       : "move to one of the states inside it, or remove it"});
  }
}

std::vector<Label> pathTo(const FlowGraph& graph, Paths& paths, StateId leaf) {
  return paths.to({graph.waiting(leaf), leaf}).steps;
}

void checkDeadEnds(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  std::vector<bool> canEnd(graph.nodeCount());
  std::vector<Node> work;
  for (const StateId leaf : shape.leaves()) {
    // An operator can move an instance on from a manual state.
    if (shape[leaf].isFinal() || shape.isManual(leaf)) work.push_back(graph.entering(shape.depthOf(leaf), leaf));
    if (shape.isManual(leaf)) work.push_back(graph.waiting(leaf));
  }
  while (!work.empty()) {
    const Node node = work.back();
    work.pop_back();
    if (canEnd[node]) continue;
    canEnd[node] = true;
    for (const std::uint32_t edge : graph.edgesTo(node)) work.push_back(graph.edges[edge].route.from);
  }
  for (const StateId leaf : shape.leaves()) {
    if (shape[leaf].isFinal() || !graph.isReached(graph.waiting(leaf)) || canEnd[graph.waiting(leaf)]) continue;
    diagnostics.push_back({.code = Code::DeadEnd,
                           .span = shape[leaf].span,
                           .message = fmt::format("no final state can be reached from `{}`", shape[leaf].name),
                           .path = pathTo(graph, paths, leaf),
                           .help = "add a handler or a timeout that leads on to a `success` or `failure` state"});
  }
}

/// The leaves that the timers of one state can move an instance out of.
struct Cover {
  bool all = false;
  std::optional<StateId> allBut;  ///< A timer that fires once and moves to this inner leaf is spent there.
  std::set<SlotId> writes;        ///< What its timers change, which a `when` may be waiting for.
  std::set<SlotId> awaited;
  const Item* stayingTimer = nullptr;

  void addMoves(const Shape& shape, StateId owner, const Block& body, bool repeats) {
    const Outline& outline = shape.outlineOf(body);
    writes.insert(outline.writes.begin(), outline.writes.end());
    for (const StateId target : targetsOf(outline)) {
      all = all || repeats || target == owner || !shape.holds(owner, target) || allBut.value_or(target) != target;
      allBut = target;
    }
  }
};

std::vector<Cover> coversOf(const Shape& shape) {
  std::vector<Cover> covers(shape.states().size());
  for (const StateId state : shape.states()) {
    Cover& cover = covers[state.index];
    cover.all = shape[state].waitForever || shape[state].kind == model::StateKind::Manual;
    for (const Item& item : shape[state].items) {
      if (const auto* timer = std::get_if<model::Timer>(&item.node)) {
        cover.addMoves(shape, state, item.body, timer->kind == model::TimerKind::Every);
        cover.stayingTimer = &item;
      } else if (const auto* when = std::get_if<model::When>(&item.node)) {
        Mentions mentions;
        addMentions(shape.model, when->condition, mentions);
        cover.awaited.merge(mentions.slots);
      }
    }
  }
  for (const model::Deadline& deadline : shape.saga.deadlines) {
    covers[deadline.owner.index].addMoves(shape, deadline.owner, deadline.body, false);
  }
  return covers;
}

bool hasTimeout(const Shape& shape, const std::vector<Cover>& covers, StateId leaf) {
  const std::vector<StateId> chain = shape.chainOf(leaf);
  const auto isAwaited = [&](SlotId slot) {
    return std::ranges::any_of(chain, [&](StateId state) { return covers[state.index].awaited.contains(slot); });
  };
  return std::ranges::any_of(chain, [&](StateId state) {
    const Cover& cover = covers[state.index];
    return cover.all || cover.allBut.value_or(leaf) != leaf || std::ranges::any_of(cover.writes, isAwaited);
  });
}

void checkTimeouts(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  const std::vector<Cover> covers = coversOf(shape);
  for (const StateId leaf : shape.leaves()) {
    if (shape[leaf].isFinal() || !graph.isReached(graph.waiting(leaf)) || hasTimeout(shape, covers, leaf)) continue;
    Diagnostic problem{
        .code = Code::NoTimeout,
        .span = shape[leaf].span,
        .message = fmt::format("`{}` can wait forever: no timeout leaves it", shape[leaf].name),
        .path = pathTo(graph, paths, leaf),
        .help = "add `after 1h { compensate to ... }` here or in an outer state, or say `wait forever \"why\"`"};
    for (const StateId state : shape.chainOf(leaf)) {
      const Cover& cover = covers[state.index];
      if (cover.stayingTimer == nullptr) continue;
      problem.labels.push_back({cover.stayingTimer->span, cover.allBut ? "this timer leads here, and fires only once"
                                                                       : "this timer does not leave it"});
    }
    diagnostics.push_back(std::move(problem));
  }
}

void warnOfIdleHandlers(const FlowGraph& graph, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  std::set<const Item*> offered;
  for (const Route& offer : graph.offers) {
    if (graph.isTaken(offer)) offered.insert(offer.cause.item);
  }
  std::set<Span> refused;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.code == Code::Shadowed) refused.insert(diagnostic.span);
  }
  for (const StateId state : shape.states()) {
    if (!shape[state].isLeaf() || !graph.isReached(graph.waiting(state))) continue;
    for (const Item& item : shape[state].items) {
      if (!is<model::OnMessage>(item) || offered.contains(&item) || refused.contains(item.span)) continue;
      const MessageId answer = model::triggersOf(item).front().message;
      if (shape.answeredBy(answer).empty()) continue;
      diagnostics.push_back(
          {.code = Code::IdleHandler,
           .span = item.span,
           .message = fmt::format("this never runs: no call of `{}` is open in `{}`",
                                  shape.nameOf(shape.answeredBy(answer).front()), shape[state].name),
           .help =
               "leaving a state abandons its calls; make the call in a state that holds both states, or remove this"});
    }
  }
}

struct Silence {
  std::vector<StateId> leaves;
  const Route* handler = nullptr;  ///< One that comes after the first of them.
};

/// The nearest waiting leaves before the handlers of an event that have no item for it.
Silence silenceBefore(const FlowGraph& graph, MessageId event, const std::vector<const Route*>& handlers) {
  Silence silence;
  std::vector<std::pair<Node, const Route*>> work;
  std::set<Node> seen;
  for (const Route* handler : handlers) {
    if (seen.insert(handler->from).second) work.emplace_back(handler->from, handler);
  }
  const std::size_t most = work.size() + nodesSearchedBack;
  for (std::size_t next = 0; next < work.size() && silence.leaves.size() <= earlyStatesNamed; ++next) {
    const auto [node, handler] = work[next];
    const auto leaf = graph.waiterAt(node);
    if (leaf && !graph.shape[*leaf].isFinal() && graph.shape.itemsFor(*leaf, event).empty()) {
      if (silence.leaves.empty()) silence.handler = handler;
      silence.leaves.push_back(*leaf);
    }
    for (const std::uint32_t edge : graph.edgesTo(node)) {
      if (work.size() >= most) break;
      if (seen.insert(graph.edges[edge].route.from).second) work.emplace_back(graph.edges[edge].route.from, handler);
    }
  }
  return silence;
}

/// The events that can find an instance from its first step on.
std::set<MessageId> eventsRoutedAtOnce(const Shape& shape) {
  std::set<MessageId> events;
  for (const model::Route& route : shape.saga.routes) {
    const bool known = route.slot == model::keySlot || std::ranges::any_of(shape.saga.starts, [&](const auto& start) {
                         return shape.outlineOf(start.body).writes.contains(route.slot);
                       });
    if (known && shape.model.messages[route.message].kind == model::MessageKind::Event &&
        shape.answeredBy(route.message).empty()) {
      events.insert(route.message);
    }
  }
  for (const model::Start& start : shape.saga.starts) events.erase(start.trigger.message);
  return events;
}

void warnOfEarlyEvents(const FlowGraph& graph, Diagnostics& diagnostics) {
  const Shape& shape = graph.shape;
  const std::set<MessageId> events = eventsRoutedAtOnce(shape);
  std::map<MessageId, std::vector<const Route*>> handlers;
  for (const Route& offer : graph.offers) {
    const Cause& cause = offer.cause;
    if (cause.owner == rootState || is<model::Dispose>(*cause.item) || !events.contains(*cause.message)) continue;
    if (graph.isTaken(offer)) handlers[*cause.message].push_back(&offer);
  }
  for (const auto& [event, offers] : handlers) {
    const Silence silence = silenceBefore(graph, event, offers);
    if (silence.leaves.empty()) continue;
    Diagnostic warning{
        .code = Code::EarlyEvent, .span = silence.handler->cause.span, .subjects = {shape.model.messages[event].span}};
    std::vector<std::string> names;
    for (const StateId leaf : silence.leaves) {
      if (names.size() == earlyStatesNamed) {
        names.emplace_back("others");
        break;
      }
      names.push_back(nameState(shape, leaf));
      warning.subjects.push_back(shape[leaf].span);
      warning.labels.push_back({shape[leaf].span, "it would be rejected here"});
    }
    const std::string& name = shape.nameOf(event);
    warning.message = fmt::format("`{}` can arrive early, in {}, which {} nothing about it", name, listOf(names, "and"),
                                  names.size() == 1 ? "says" : "say");
    warning.help = fmt::format("write `defer {0}` there to keep it for later, or `ignore {0}` or `reject {0}`", name);
    diagnostics.push_back(std::move(warning));
  }
}

}  // namespace

void checkStates(const FlowGraph& graph, Paths& paths, Diagnostics& diagnostics) {
  checkReachable(graph.shape, diagnostics);
  checkDeadEnds(graph, paths, diagnostics);
  checkTimeouts(graph, paths, diagnostics);
  warnOfIdleHandlers(graph, diagnostics);
  warnOfEarlyEvents(graph, diagnostics);
}

}  // namespace skald::compiler::flow
