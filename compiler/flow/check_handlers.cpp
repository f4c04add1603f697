#include <fmt/format.h>

#include "compiler/flow/checks.hpp"
#include "compiler/flow/conditions.hpp"

namespace skald::compiler::flow {
namespace {

/// A guard is compared with this many of the guards before it.
constexpr std::size_t guardsCompared = 12;

/// The earlier item that takes everything that `item` could.
const Item* takerBefore(const Shape& shape, const std::vector<const Item*>& earlier, const Item& item) {
  if (earlier.empty()) return nullptr;
  // Whatever follows an item with no condition is refused and not listed, so such an item is the last.
  if (!conditionOf(*earlier.back())) return earlier.back();
  const auto own = conditionOf(item);
  if (!own || is<model::OnAll>(item)) return nullptr;
  if (possibilityOf(shape.model, std::array{Test{*own, true}}).excluded) return nullptr;
  for (std::size_t back = 1; back <= std::min(earlier.size(), guardsCompared); ++back) {
    const Item* rival = earlier[earlier.size() - back];
    const std::array tests{Test{*own, true}, Test{*conditionOf(*rival), false}};
    if (possibilityOf(shape.model, tests).excluded) return rival;
  }
  return nullptr;
}

/// Follows the items of one state in order.
class Shadows {
 public:
  Shadows(const Shape& shape, StateId state, Diagnostics& diagnostics)
      : shape_{shape}, state_{state}, diagnostics_{diagnostics} {}

  void add(const Item& item) {
    const auto* fault = std::get_if<model::OnFault>(&item.node);
    if (is<model::When>(item)) {
      report(item, enter(whens_, item));
    } else if (is<model::OnSettled>(item)) {
      report(item, enter(settled_, item));
    } else if (is<model::OnDone>(item)) {
      const Item* taker = takerBefore(shape_, settled_, item);
      report(item, taker != nullptr ? taker : enter(done_, item));
    } else if (fault != nullptr) {
      addFault(item, *fault);
    } else if (!is<model::Timer>(item)) {
      addMessages(item);
    }
  }

 private:
  using Rivals = std::vector<const Item*>;

  const Item* enter(Rivals& rivals, const Item& item) const {
    const Item* taker = takerBefore(shape_, rivals, item);
    if (taker == nullptr && !(is<model::OnAll>(item) && item.guard)) rivals.push_back(&item);
    return taker;
  }

  void addFault(const Item& item, const model::OnFault& fault) {
    const Item* taker = fault.commands.empty() ? enter(anyFault_, item) : takerBefore(shape_, anyFault_, item);
    if (taker != nullptr) return report(item, taker);
    std::size_t taken = 0;
    for (const auto& command : fault.commands) {
      if (const Item* rival = enter(faults_[command.id], item)) {
        taker = rival;
        ++taken;
      }
    }
    if (taken == fault.commands.size()) report(item, taker);
  }

  void addMessages(const Item& item) {
    const auto* dispose = std::get_if<model::Dispose>(&item.node);
    // It still serves the final states, which the saga's other items do not cover.
    if (state_ == rootState && dispose != nullptr && dispose->disposal == model::Disposal::Ignore) {
      for (const model::Trigger& trigger : dispose->triggers) enter(messages_[trigger.message], item);
      return;
    }
    const Item* taker = nullptr;
    std::size_t taken = 0;
    for (const model::Trigger& trigger : model::triggersOf(item)) {
      const Item* rival = enter(messages_[trigger.message], item);
      if (rival == nullptr || rival == &item) continue;
      taker = rival;
      ++taken;
    }
    if (taken == model::triggersOf(item).size() || is<model::OnAll>(item)) report(item, taker);
  }

  void report(const Item& item, const Item* taker) {
    if (taker == nullptr) return;
    diagnostics_.push_back(
        {.code = Code::Shadowed,
         .span = item.span,
         .message = fmt::format("this never runs, as an earlier item of {} always wins", nameState(shape_, state_)),
         .labels = {{taker->span, "this is tried first and fits whenever the later one does"}},
         .help = "put the narrower item first, give the earlier one a guard, or remove one of them"});
  }

  const Shape& shape_;
  StateId state_;
  Diagnostics& diagnostics_;
  Rivals whens_;
  Rivals done_;
  Rivals settled_;
  Rivals anyFault_;
  std::map<MessageId, Rivals> faults_;
  std::map<MessageId, Rivals> messages_;
};

void checkStarts(const Shape& shape, Diagnostics& diagnostics) {
  std::map<MessageId, const model::Start*> unguarded;
  for (const model::Start& start : shape.saga.starts) {
    const std::string& message = shape.nameOf(start.trigger.message);
    if (const auto first = unguarded.find(start.trigger.message); first != unguarded.end()) {
      diagnostics.push_back({.code = Code::Shadowed,
                             .span = start.span,
                             .message = fmt::format("this never runs, as an earlier `start` takes every `{}`", message),
                             .labels = {{first->second->span, "this is tried first and has no guard"}},
                             .help = "put the `start` with a guard first, or remove one of them"});
    }
    if (!start.guard) unguarded.emplace(start.trigger.message, &start);
    if (!mayRunThrough(shape, start.body)) continue;
    diagnostics.push_back({.code = Code::StartGoesNowhere,
                           .span = start.span,
                           .message = fmt::format("`start on {}` can end without entering a state", message),
                           .help = "end each path through it with `goto State` or `reject \"reason\"`"});
  }
}

/// Finds a call that a later move of the same handler abandons before it has gone out.
class AbandonedCalls {
 public:
  AbandonedCalls(const Shape& shape, Diagnostics& diagnostics) : shape_{shape}, diagnostics_{diagnostics} {}

  void check(StateId owner, const Block& body) {
    const Outline& outline = shape_.outlineOf(body);
    if (!outline.calls.empty() && !outline.endings.empty()) walk(owner, body, {});
  }

 private:
  /// A call and a move under separate conditions may exclude each other, so one of the two must be certain.
  struct Made {
    std::optional<CallSiteId> certainly;
    std::optional<CallSiteId> possibly;
  };

  Made walk(StateId owner, const Block& block, std::optional<CallSiteId> before) {
    Made made{before, before};
    for (const Statement& statement : block) {
      if (const auto* call = std::get_if<model::Call>(&statement.node)) {
        made = {call->site, call->site};
      } else if (const auto* branch = std::get_if<model::If>(&statement.node)) {
        walkBranches(owner, *branch, made);
      } else if (const auto* loop = std::get_if<model::For>(&statement.node)) {
        if (const auto inside = walk(owner, loop->body, made.certainly).possibly) made.possibly = inside;
      } else if (const auto* run = std::get_if<model::RunAction>(&statement.node)) {
        walkAction(owner, shape_.saga.actions[run->action].body, made);
      } else if (const auto target = targetOf(statement)) {
        if (made.possibly && (*target == owner || !shape_.holds(owner, *target)))
          report(owner, *made.possibly, statement);
        return {};
      } else if (std::holds_alternative<model::Reject>(statement.node)) {
        return {};
      }
    }
    return made;
  }

  void walkBranches(StateId owner, const model::If& branch, Made& made) {
    const bool alwaysMoves = !shape_.outlineOf(branch.then).mayFinish && !shape_.outlineOf(branch.otherwise).mayFinish;
    const Made then = walk(owner, branch.then, alwaysMoves ? made.possibly : made.certainly);
    const Made otherwise = walk(owner, branch.otherwise, alwaysMoves ? made.possibly : made.certainly);
    if (then.certainly && otherwise.certainly) made.certainly = then.certainly;
    if (!made.possibly) made.possibly = then.possibly ? then.possibly : otherwise.possibly;
  }

  void walkAction(StateId owner, const Block& body, Made& made) {
    const auto before = shape_.outlineOf(body).mayFinish ? made.certainly : made.possibly;
    const auto [place, isNew] = actions_.try_emplace({owner, &body, before.has_value()});
    if (isNew) place->second = walk(owner, body, before);
    if (!made.certainly) made.certainly = place->second.certainly;
    if (!made.possibly) made.possibly = place->second.possibly;
  }

  void report(StateId owner, CallSiteId site, const Statement& move) {
    if (!reported_.insert(site).second) return;
    diagnostics_.push_back(
        {.code = Code::CallAbandoned,
         .span = shape_.saga.callSites[site].command.span,
         .message = fmt::format("`{}` is called and then abandoned at once", shape_.nameOf(shape_.commandOf(site))),
         .labels = {{move.span, fmt::format("this leaves {}, which the call belongs to", nameState(shape_, owner))}},
         .help = "make the call on entry to a state that waits for it, or use `send` if no answer is needed"});
  }

  const Shape& shape_;
  Diagnostics& diagnostics_;
  std::map<std::tuple<StateId, const Block*, bool>, Made> actions_;
  std::set<CallSiteId> reported_;
};

/// Whether the block can run past its end.
bool checkDeadCode(const Shape& shape, const Block& block, Diagnostics& diagnostics) {
  for (auto statement = block.begin(); statement != block.end(); ++statement) {
    bool goesOn = !targetOf(*statement) && !std::holds_alternative<model::Reject>(statement->node);
    if (const auto* branch = std::get_if<model::If>(&statement->node)) {
      const bool thenGoesOn = checkDeadCode(shape, branch->then, diagnostics);
      goesOn = checkDeadCode(shape, branch->otherwise, diagnostics) || thenGoesOn;
    } else if (const auto* loop = std::get_if<model::For>(&statement->node)) {
      checkDeadCode(shape, loop->body, diagnostics);
    } else if (const auto* run = std::get_if<model::RunAction>(&statement->node)) {
      goesOn = shape.outlineOf(shape.saga.actions[run->action].body).mayFinish;
    }
    if (goesOn) continue;
    if (statement + 1 != block.end()) {
      diagnostics.push_back({.code = Code::DeadStatement,
                             .span = (statement + 1)->span,
                             .message = "this statement never runs",
                             .labels = {{statement->span, "the handler ends here"}},
                             .help = "move it before the statement that ends the handler, or remove it"});
    }
    return false;
  }
  return true;
}

void checkFailureNames(const Shape& shape, Diagnostics& diagnostics) {
  std::vector<StateId> failures = shape.leaves();
  std::erase_if(failures, [&](StateId leaf) { return shape[leaf].kind != model::StateKind::Failure; });
  if (failures.size() != 1 || shape[failures.front()].name != "Error") return;
  diagnostics.push_back(
      {.code = Code::LoneErrorState,
       .span = shape[failures.front()].span,
       .message = fmt::format("every failure of `{}` ends in `Error`", shape.saga.name),
       .help = "give each way to fail a state that says what happened, such as `Declined` or `Expired`"});
}

}  // namespace

void checkHandlers(const Shape& shape, Diagnostics& diagnostics) {
  checkStarts(shape, diagnostics);
  checkFailureNames(shape, diagnostics);
  for (const model::Action& action : shape.saga.actions) checkDeadCode(shape, action.body, diagnostics);
  AbandonedCalls abandoned{shape, diagnostics};
  for (const StateId state : shape.states()) {
    for (const Block* body : shape.bodiesOf(state)) {
      checkDeadCode(shape, *body, diagnostics);
      abandoned.check(state, *body);
    }
    Shadows shadows{shape, state, diagnostics};
    for (const Item& item : shape[state].items) {
      shadows.add(item);
      if (!is<model::When>(item) || !mayRunThrough(shape, item.body)) continue;
      diagnostics.push_back(
          {.code = Code::WhenStays,
           .span = item.span,
           .message = fmt::format("this `when` can end without leaving {}", nameState(shape, state)),
           .help = "end each path through it with `goto` or `compensate`; else it runs after every step"});
    }
  }
}

}  // namespace skald::compiler::flow
