// Turns states, items and moves into the edges and probes of a flow graph.

#include "compiler/flow/conditions.hpp"
#include "compiler/flow/flow_graph.hpp"

namespace skald::compiler::flow {
namespace {

/// Indexes of states at which the leaves stop behaving alike.
using Cuts = std::set<std::uint32_t>;

constexpr std::size_t mostEdges = 1'000'000;
struct TooManyEdges : std::exception {};

class Connector {
 public:
  explicit Connector(FlowGraph& graph) : graph_{graph}, shape_{graph.shape}, saga_{graph.shape.saga} {
    for (const StateId state : shape_.states()) {
      if (shape_[state].isLeaf() && !shape_[state].isFinal()) activeLeaves_.push_back(state);
      if (shape_[state].kind == model::StateKind::Manual) cutAround(state, manualCuts_);
    }
    for (const model::Deadline& deadline : saga_.deadlines) times_[deadline.owner].push_back(deadline.time);
    for (const StateId state : shape_.states()) {
      for (const Item& item : shape_[state].items) {
        if (const auto* timer = std::get_if<model::Timer>(&item.node)) times_[state].push_back(timer->time);
      }
    }
  }

  void connectAll() {
    connectStarts();
    connectMigrations();
    if (!graph_.followsEveryField) graph_.summaries.leaveStarts();
    for (const StateId state : shape_.states()) {
      if (exitMatters(state)) cutAround(state, exitCuts_);
    }
    for (const StateId leaf : shape_.leaves()) {
      connectEntries(leaf);
      connectAutomatic(leaf);
      if (!shape_[leaf].isFinal()) connectAnswers(leaf);
    }
    for (const StateId state : shape_.states()) {
      for (const auto& [message, items] : shape_.itemsOf(state)) connectMessage(state, message, items);
      for (const Item& item : shape_[state].items) {
        if (is<model::Timer>(item)) connectClock({Cause::Kind::Item, item.span, state, &item, &item.body});
      }
    }
    for (const model::Deadline& deadline : saga_.deadlines) {
      connectClock({Cause::Kind::Deadline, deadline.span, deadline.owner, nullptr, &deadline.body});
    }
    for (const model::Invariant& invariant : saga_.invariants) connectInvariant(invariant);
    connectPools();
  }

 private:
  const Effect& keep(Effect effect) { return graph_.effects.emplace_back(std::move(effect)); }
  void addEdge(Route route, Node to) {
    if (graph_.edges.size() == mostEdges) throw TooManyEdges{};
    graph_.edges.push_back({std::move(route), to});
  }
  void addProbe(Probe::Kind kind, Route route, StateId state = {}) {
    graph_.probes.push_back({kind, std::move(route), state});
  }
  void addReads(const Route& route, const Reads& reads) {
    if (!reads.empty()) graph_.probes.push_back({Probe::Kind::Reads, route, {}, &reads});
  }
  const Summary& summaryOf(StateId state, const Block& block) {
    return graph_.summaries.of(block, {shape_.depthOf(state)});
  }
  /// The items of an outer state come up again in each of its leaves.
  bool alwaysFit(const Items& items) {
    std::vector<const Item*> key;
    key.reserve(items.size());
    for (const OwnedItem& owned : items) key.push_back(owned.item);
    const auto [place, isNew] = fitting_.try_emplace(std::move(key));
    if (isNew) place->second = oneAlwaysFits(shape_.model, items);
    return place->second;
  }
  bool exitMatters(StateId state) {
    const Summary& exit = summaryOf(state, shape_[state].exit);
    return !exit.reads.empty() || (exit.finish && !exit.finish->changesNothing());
  }

  // Bodies and moves.

  /// Follows a body to its moves, and gives the way past its end.
  std::optional<Route> run(const Route& route, const Summary& body) {
    addReads(route, body.reads);
    for (const Stop& stop : body.stops) {
      Route there = route.after(stop.before);
      there.statement = stop.statement;
      const auto target = targetOf(*stop.statement);
      if (target) {
        move(there, *target);
      } else {
        addProbe(Probe::Kind::Commit, there);
      }
      const auto* compensate = std::get_if<model::Compensate>(&stop.statement->node);
      there.undoFailed = true;
      if (compensate != nullptr && compensate->otherwise) move(there, compensate->otherwise->id);
    }
    return body.finish ? std::optional{route.after(*body.finish)} : std::nullopt;
  }

  void move(Route route, StateId target) {
    if (route.cause.kind == Cause::Kind::Start && !shape_[target].isFinal()) readTimes(route, rootState);
    const std::vector<StateId> left = shape_.leftBy(route.position, target);
    for (const StateId state : left) route = runInPassing(route, summaryOf(state, shape_[state].exit));
    const auto* compensate = std::get_if<model::Compensate>(&route.statement->node);
    const bool undoes = compensate != nullptr && !route.undoFailed;
    if (undoes) addProbe(Probe::Kind::Compensate, route);
    const std::uint32_t depth = left.empty() ? shape_.depthOf(route.position) + 1 : shape_.depthOf(left.back());
    route = route.after(cached(abandons_, depth, [&] { return graph_.calls.abandon(depth); }));
    if (undoes) route = route.after(cached(undos_, compensate, [&] { return graph_.calls.compensate(*compensate); }));
    if (shape_[target].isFinal()) {
      const Outcome& entered = summaryOf(target, shape_[target].entry).finish;
      if (entered) addProbe(Probe::Kind::End, route.after(*entered), target);
    }
    addEdge(std::move(route), graph_.entering(std::max(depth, 1U), target));
  }

  /// For an `exit`, which cannot move.
  Route runInPassing(const Route& route, const Summary& exit) {
    addReads(route, exit.reads);
    for (const Stop& stop : exit.stops) {
      Route there = route.after(stop.before);
      there.statement = stop.statement;
      addProbe(Probe::Kind::Commit, there);
    }
    return exit.finish ? route.after(*exit.finish) : route;
  }

  template <class Key>
  const Effect& cached(std::map<Key, Effect*>& cache, const std::type_identity_t<Key>& key, const auto& make) {
    Effect*& effect = cache[key];
    if (effect == nullptr) effect = &graph_.effects.emplace_back(make());
    return *effect;
  }

  void readTimes(const Route& route, StateId state) {
    for (const ExprId time : times_[state]) addReads(route, graph_.summaries.of(time, {}).reads);
  }

  /// Runs the body of `route.cause` if the condition holds, and gives the way on which it does not.
  std::optional<Route> attempt(const Route& route, std::optional<ExprId> condition, std::optional<Node> stay) {
    const Cause& cause = route.cause;
    Setting setting{shape_.depthOf(cause.owner), route.position,
                    cause.item != nullptr && is<model::Timer>(*cause.item)};
    if (cause.kind == Cause::Kind::Start) setting.leaf.reset();
    static const Fork always{{}, Effect{}, std::nullopt};
    const Fork& ways = condition ? graph_.summaries.of(*condition, setting) : always;
    addReads(route, ways.reads);
    if (ways.yes) {
      const auto finished = run(route.after(*ways.yes), graph_.summaries.of(*cause.body, setting));
      if (finished && stay) addEdge(*finished, *stay);
    }
    return ways.no ? std::optional{route.after(*ways.no)} : std::nullopt;
  }

  static Route toItem(Route route, const OwnedItem& owned) {
    route.cause = {Cause::Kind::Item, owned.item->span,  owned.owner,
                   owned.item,        &owned.item->body, route.cause.message};
    return route;
  }

  /// Tries items in order, and gives the way on which none fits.
  std::optional<Route> offer(const Route& origin, const Items& items, std::optional<Node> stay) {
    std::optional<Route> rest = origin;
    for (const OwnedItem& owned : items) {
      std::optional<Route> route = toItem(*rest, owned);
      graph_.offers.push_back({route->from, route->position, route->gate, route->cause});
      const auto* dispose = std::get_if<model::Dispose>(&owned.item->node);
      const bool takes = dispose == nullptr || dispose->disposal == model::Disposal::Ignore;
      const bool isJoin = is<model::OnAll>(*owned.item);
      if (isJoin) route = withPartners(*route);
      if (!route) continue;
      route = attempt(*route, owned.item->guard, takes ? stay : std::nullopt);
      if (!route) return std::nullopt;
      if (!isJoin) rest->effects = route->effects;
    }
    return alwaysFit(items) ? std::nullopt : rest;
  }

  /// A join runs only once its other messages have come too.
  std::optional<Route> withPartners(Route route) {
    for (const model::Trigger& trigger : model::triggersOf(*route.cause.item)) {
      if (trigger.message == route.cause.message) continue;
      bool comes = shape_.comesUnasked(route.cause.owner, trigger.message);
      for (const StateId owner : shape_.chainOf(route.position)) {
        for (const MessageId command : shape_.answeredBy(trigger.message)) {
          if (!shape_.callsOf(owner).contains(command)) continue;
          route = route.after(answerOf(owner, command, isSuccess(shape_.model, command, trigger.message)));
          comes = true;
        }
      }
      if (!comes) return std::nullopt;
    }
    return route;
  }

  const Effect& answerOf(StateId owner, MessageId command, bool success) {
    const TrackId track = graph_.calls.trackOf(owner, command);
    return cached(answers_, {track, success}, [&] { return Calls::answer(track, success); });
  }

  // What runs with no input.

  void connectStarts() {
    for (const model::Start& start : saga_.starts) {
      const MessageId message = start.trigger.message;
      const Route route{
          FlowGraph::start, rootState, {}, {Cause::Kind::Start, start.span, rootState, nullptr, &start.body, message}};
      attempt(route.after(keep(graph_.calls.receive(message))), start.guard, std::nullopt);
    }
  }

  /// What an old instance brings along is checked when both versions are at hand.
  void connectMigrations() {
    if (saga_.migrations.empty()) return;
    Effect everything;
    for (const model::Slot& slot : saga_.slots) everything.assigned.insert(saga_.slots.idOf(slot));
    const Route route = Route{FlowGraph::start, rootState}.after(keep(std::move(everything)));
    for (const model::Migration& migration : saga_.migrations) {
      for (const model::StateMapping& mapping : migration.states) {
        const StateId target = mapping.to.id;
        if (shape_[target].isLeaf()) addEdge(route, graph_.entering(shape_.depthOf(target), target));
      }
    }
  }

  void connectEntries(StateId leaf) {
    for (const StateId state : shape_.chainOf(leaf)) {
      if (state == rootState) continue;
      const std::uint32_t depth = shape_.depthOf(state);
      const Block& entry = shape_[state].entry;
      const Route route{
          graph_.entering(depth, leaf), state, {}, {Cause::Kind::Entry, shape_[state].span, state, nullptr, &entry}};
      const auto entered = run(route, summaryOf(state, entry));
      if (!entered) continue;
      readTimes(*entered, state);
      addEdge(*entered, state == leaf ? FlowGraph::arrived(leaf) : graph_.entering(depth + 1, leaf));
    }
  }

  const Effect& settlementOf(const OwnedItem& owned) {
    return cached(settlements_, owned.item, [&] {
      const bool done = is<model::OnDone>(*owned.item);
      Effect effect = graph_.calls.settle(owned.owner, done);
      for (const MessageId command : shape_.callsOf(owned.owner)) {
        if (done || onlySuccessStays(owned.owner, command)) {
          effect.assigned.merge(graph_.summaries.assignedOnSuccess(owned.owner, command));
        }
      }
      return effect;
    });
  }

  bool onlySuccessStays(StateId owner, MessageId command) {
    const auto allLeave = [&](const Items& items) {
      return alwaysFit(items) &&
             std::ranges::all_of(items, [&](const OwnedItem& owned) { return shape_.alwaysLeaves(owned); });
    };
    return allLeave(shape_.faultItemsFor(owner, command)) &&
           std::ranges::all_of(shape_.model.messages[command].rejects,
                               [&](MessageId answer) { return allLeave(shape_.itemsFor(owner, answer)); });
  }

  void connectAutomatic(StateId leaf) {
    std::optional<Route> rest = Route{FlowGraph::arrived(leaf), leaf};
    Items atOnce;
    std::map<StateId, Items> onSuccess;
    const Items items = shape_.automaticItemsFor(leaf);
    for (const OwnedItem& owned : items) {
      const Route route = toItem(*rest, owned);
      if (is<model::When>(*owned.item)) {
        atOnce.push_back(owned);
        rest = attempt(route, conditionOf(*owned.item), std::nullopt);
        if (!rest) return;
        continue;
      }
      attempt(route.after(settlementOf(owned)), owned.item->guard, FlowGraph::arrived(leaf));
      if (!shape_.alwaysLeaves(owned)) continue;
      onSuccess[owned.owner].push_back(owned);
      if (shape_.outlineOf(shape_[owned.owner].entry).calls.empty()) atOnce.push_back(owned);
      if (alwaysFit(atOnce)) return;
    }
    if (alwaysFit(atOnce)) return;
    rest->cause = {};
    for (const auto& [owner, leaving] : onSuccess) {
      // The success of a lone call leaves the state, so nobody waits after it.
      if (shape_.callsOf(owner).size() != 1 || !alwaysFit(leaving)) continue;
      const TrackId track = graph_.calls.trackOf(owner, *shape_.callsOf(owner).begin());
      rest = rest->after(keep({{{track, Rule::clearing(mark::won)}}}));
    }
    if (shape_[leaf].isFinal()) {
      addProbe(Probe::Kind::Rest, *rest, leaf);
      // What was wrong on the way here is reported once.
      const bool failed = shape_[leaf].kind == model::StateKind::Failure;
      rest = rest->after(keep({{}, Rule::clearing(mark::owed | (failed ? mark::undoable : mark::pending))}));
    }
    addEdge(*rest, graph_.waiting(leaf));
    // Steps that only change data have no edges of their own, but each has the conditions tested again.
    if (std::ranges::any_of(items, [](const OwnedItem& owned) { return conditionOf(*owned.item).has_value(); })) {
      addEdge({graph_.waiting(leaf), leaf}, FlowGraph::arrived(leaf));
    }
  }

  // Answers and faults.

  void connectAnswers(StateId leaf) {
    for (const StateId owner : shape_.chainOf(leaf)) {
      for (const MessageId command : shape_.callsOf(owner)) {
        const model::Message& declared = shape_.model.messages[command];
        const TrackId track = graph_.calls.trackOf(owner, command);
        Route route{graph_.waiting(leaf),
                    leaf,
                    track,
                    {Cause::Kind::Fault, shape_[leaf].span, owner, nullptr, nullptr, command}};
        const Effect& fault = cached(faults_, track, [&] { return Calls::fault(track); });
        const auto unhandled = offer(route.after(fault), shape_.faultItemsFor(leaf, command), FlowGraph::arrived(leaf));
        if (unhandled) addEdge(*unhandled, FlowGraph::arrived(leaf));
        route.cause.kind = Cause::Kind::Answer;
        if (declared.returns.empty()) addEdge(route.after(answerOf(owner, command, true)), FlowGraph::arrived(leaf));
        for (const MessageId answer : answersOf(declared)) {
          route.cause.message = answer;
          connectAnswer(route, command);
        }
      }
    }
  }

  void connectAnswer(const Route& route, MessageId command) {
    const StateId owner = route.cause.owner;
    const MessageId answer = *route.cause.message;
    const Node stay = FlowGraph::arrived(route.position);
    const Items items = shape_.itemsFor(route.position, answer);
    const auto rest =
        offer(route.after(answerOf(owner, command, isSuccess(shape_.model, command, answer))), items, stay);
    if (!rest) return;
    if (shape_.counts(owner, command, answer)) {
      addEdge(*rest, stay);
    } else if (items.empty()) {
      addProbe(Probe::Kind::Unhandled, route, owner);
    }
  }

  // Items that cover many leaves.

  void cutAround(StateId state, Cuts& cuts) const { cuts.insert({state.index, shape_.endOf(state)}); }

  void cutFor(StateId owner, const Block& body, std::optional<ExprId> condition, Cuts& cuts) const {
    const Outline& outline = shape_.outlineOf(body);
    Mentions mentions{{}, outline.asks};
    if (condition) addMentions(shape_.model, *condition, mentions);
    for (const StateId asked : mentions.states) cutAround(asked, cuts);
    const std::vector<StateId> targets = targetsOf(outline);
    for (const StateId target : targets) {
      for (const StateId above : shape_.chainOf(target)) cutAround(above, cuts);
    }
    const auto addWithin = [&](const Cuts& all) {
      cuts.insert(all.lower_bound(owner.index), all.lower_bound(shape_.endOf(owner)));
    };
    if (!targets.empty()) addWithin(exitCuts_);
    if (outline.commits) addWithin(manualCuts_);
  }

  /// Visits routes from nodes that together stand for all leaves of `owner`. With no cuts, each leaf stands alone.
  void forEachPool(StateId owner, std::optional<Cuts> cuts, const auto& visit) {
    if (shape_[owner].isLeaf()) return visit(Route{graph_.waiting(owner), owner});
    const std::uint32_t end = shape_.endOf(owner);
    if (cuts) cuts->insert(end);
    auto leaf = std::ranges::lower_bound(activeLeaves_, owner);
    while (leaf != activeLeaves_.end() && leaf->index < end) {
      const std::uint32_t next = cuts ? *cuts->upper_bound(leaf->index) : leaf->index + 1;
      const std::uint32_t count = saga_.states.size();
      for (std::uint32_t low = count + leaf->index, high = count + next; low < high; low /= 2, high /= 2) {
        if (low % 2 == 1) visitPool(low++, *leaf, visit);
        if (high % 2 == 1) visitPool(--high, *leaf, visit);
      }
      leaf = std::ranges::lower_bound(activeLeaves_, StateId{next});
    }
  }

  void visitPool(std::uint32_t index, StateId sample, const auto& visit) {
    const auto waiter = graph_.waiterAt(graph_.pool(index));
    if (!waiter || !shape_[*waiter].isFinal()) visit(Route{graph_.pool(index), sample});
  }

  void connectPools() {
    for (const StateId leaf : activeLeaves_) {
      addEdge({graph_.waiting(leaf), leaf}, graph_.pool((saga_.states.size() + leaf.index) / 2));
    }
    for (std::uint32_t index = 2; index < saga_.states.size(); ++index)
      addEdge({graph_.pool(index)}, graph_.pool(index / 2));
  }

  /// Staying in a state adds no facts unless it makes a call or leaves a command unanswered.
  bool addsFactsByStaying(const Block& body) const {
    const Outline& outline = shape_.outlineOf(body);
    return outline.mayFinish && !outline.calls.empty();
  }

  void connectMessage(StateId owner, MessageId message, const Items& items) {
    if (!shape_.comesUnasked(owner, message)) return;
    Cuts cuts;
    bool alone = graph_.calls.wantsReply(message);
    for (const OwnedItem& owned : items) {
      cutFor(owner, owned.item->body, owned.item->guard, cuts);
      alone = alone || addsFactsByStaying(owned.item->body) || is<model::OnAll>(*owned.item);
    }
    const Items& naming = shape_.itemsNaming(message);
    for (auto inner = std::ranges::upper_bound(naming, owner, {}, &OwnedItem::owner);
         inner != naming.end() && inner->owner.index < shape_.endOf(owner); ++inner) {
      cutAround(inner->owner, cuts);
    }
    const bool handles =
        std::ranges::any_of(items, [](const OwnedItem& owned) { return !is<model::Dispose>(*owned.item); });
    const Effect& received = keep(handles ? graph_.calls.receive(message) : Effect{});
    forEachPool(owner, alone ? std::nullopt : std::optional{cuts}, [&](Route route) {
      Items inner = shape_.itemsFor(route.position, message);
      std::erase_if(inner, [&](const OwnedItem& owned) { return owned.owner <= owner; });
      if (alwaysFit(inner)) return;
      route.cause.message = message;
      offer(route.after(received), items, alone ? std::optional{FlowGraph::arrived(route.position)} : std::nullopt);
    });
  }

  void connectClock(const Cause& cause) {
    Cuts cuts;
    cutFor(cause.owner, *cause.body, std::nullopt, cuts);
    const bool alone = addsFactsByStaying(*cause.body);
    forEachPool(cause.owner, alone ? std::nullopt : std::optional{cuts}, [&](Route route) {
      route.cause = cause;
      attempt(route, std::nullopt, alone ? std::optional{FlowGraph::arrived(route.position)} : std::nullopt);
    });
  }

  void connectInvariant(const model::Invariant& invariant) {
    const auto check = [&](const Route& route) {
      addReads(route, graph_.summaries.of(invariant.condition, {0, route.position}).reads);
    };
    if (graph_.summaries.of(invariant.condition, {}).reads.empty()) return;
    Cuts cuts;
    cutFor(rootState, shape_[rootState].entry, invariant.condition, cuts);
    forEachPool(rootState, cuts, check);
    for (const StateId leaf : shape_.leaves()) {
      if (shape_[leaf].isFinal()) check({graph_.waiting(leaf), leaf});
    }
  }

  FlowGraph& graph_;
  const Shape& shape_;
  const model::Saga& saga_;
  std::vector<StateId> activeLeaves_;
  std::map<std::vector<const Item*>, bool> fitting_;
  Cuts exitCuts_;
  Cuts manualCuts_;
  std::map<StateId, std::vector<ExprId>> times_;  ///< Of timers and deadlines.
  std::map<std::uint32_t, Effect*> abandons_;
  std::map<const model::Compensate*, Effect*> undos_;
  std::map<std::pair<TrackId, bool>, Effect*> answers_;
  std::map<TrackId, Effect*> faults_;
  std::map<const Item*, Effect*> settlements_;
};

}  // namespace

bool connect(FlowGraph& graph) {
  try {
    Connector{graph}.connectAll();
    return true;
  } catch (const TooManyEdges&) {
    return false;
  }
}

}  // namespace skald::compiler::flow
