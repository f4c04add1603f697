#include "runtime/core/step/states.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/compensation.hpp"
#include "runtime/core/step/timers.hpp"

namespace skald::stepping {
namespace {

/// How many states enclose this one.
std::size_t levelOf(const Program& program, StateId state) {
  std::size_t level = 0;
  for (; state != rootState; state = program.states[state].parent) ++level;
  return level;
}

void leaveDownTo(Turn& turn, std::size_t remaining) {
  ActiveStates& active = turn.instance.active;
  while (active.size() > remaining) {
    const StateId leaving = active.back().state;
    if (const auto exit = turn.state(leaving).exit) {
      if (turn.intents.perform(*exit, {}, Intents::noOwner)) throw Failure{"`exit` cannot choose another state"};
    }
    abandonCalls(turn, active.back());
    stopTimers(turn, leaving);
    active.pop_back();
  }
}

std::optional<Move> enter(Turn& turn, StateId id) {
  Instance& instance = turn.instance;
  const State& state = turn.state(id);
  instance.active.push_back({.state = id, .firstCall = instance.nextNumber});
  instance.state = id;
  instance.stateKind = state.kind;
  turn.trace(effect::Reached::Part::State, id);
  meetDeadlines(turn, id);
  if (state.entry) {
    const std::size_t depth = state.isFinal() ? Intents::noOwner : instance.active.size() - 1;
    if (auto move = turn.intents.perform(*state.entry, {}, depth)) return move;
  }
  if (!state.isFinal()) startTimers(turn, id);
  return std::nullopt;
}

/// Enters `state`, and first those around it that are not active.
std::optional<Move> enterDownTo(Turn& turn, StateId state, std::size_t level) {
  if (level > turn.instance.active.size()) {
    if (auto move = enterDownTo(turn, turn.state(state).parent, level - 1)) return move;
  }
  return enter(turn, state);
}

std::optional<Move> goTo(Turn& turn, StateId target) {
  if (turn.state(target).isFinal()) {
    leaveDownTo(turn, 0);
    return enter(turn, target);
  }
  leaveFor(turn, target);
  return enterDownTo(turn, target, levelOf(*turn.program, target));
}

bool isReady(const Item& item, const ActiveState& frame) {
  if (item.kind == ItemKind::Done) return !frame.concluded && frame.succeeded == frame.calls;
  if (item.kind == ItemKind::Settled) return !frame.concluded && frame.settled == frame.calls;
  return item.kind == ItemKind::When;
}

/// Runs the innermost `on done`, `on settled` or `when` that holds. False if none did anything.
bool react(Turn& turn, std::optional<Move>& move) {
  for (std::size_t depth = turn.instance.active.size(); depth-- > 0;) {
    ActiveState& frame = turn.instance.active[depth];
    for (const Item& item : turn.state(frame.state).items) {
      if (!isReady(item, frame) || !allows(turn, item, {})) continue;
      if (item.kind != ItemKind::When) frame.concluded = true;
      traceItem(turn, frame.state, item);
      move = turn.intents.perform(*item.body, {}, depth);
      if (move || item.kind != ItemKind::When) return true;
    }
  }
  return false;
}

}  // namespace

void follow(Turn& turn, std::optional<Move> move) {
  while (move || (turn.instance.status() == Status::Running && react(turn, move))) {
    if (++turn.transitions > limits::transitionsPerStep) {
      throw Failure{fmt::format("the saga moved {} times without waiting, last from `{}` ({})",
                                limits::transitionsPerStep, turn.stateName(),
                                turn.program->describe(turn.state(turn.instance.state).place))};
    }
    if (move) move = move->rollback != nullptr ? beginCompensation(turn, *move->rollback) : goTo(turn, move->target);
  }
}

void leaveFor(Turn& turn, StateId target) {
  const ActiveStates& active = turn.instance.active;
  std::size_t staying = levelOf(*turn.program, target);
  for (StateId parent = turn.state(target).parent; staying > 0; parent = turn.state(parent).parent, --staying) {
    if (staying <= active.size() && active[staying - 1].state == parent) break;
  }
  leaveDownTo(turn, staying);
}

std::optional<std::size_t> depthOf(const Instance& instance, StateId state) {
  const auto found = std::ranges::find(instance.active, state, &ActiveState::state);
  if (found == instance.active.end()) return std::nullopt;
  return static_cast<std::size_t>(found - instance.active.begin());
}

bool allows(Turn& turn, const Item& item, std::span<const Value> arguments) {
  if (!item.guard) return true;
  // The guard consumes its arguments, and the body needs them again.
  if (arguments.size() == 2) {
    std::array<Value, 2> copies{arguments[0], arguments[1]};
    return turn.intents.evaluate(*item.guard, copies).asBool();
  }
  std::vector<Value> copies{arguments.begin(), arguments.end()};
  return turn.intents.evaluate(*item.guard, copies).asBool();
}

void traceItem(Turn& turn, StateId state, const Item& item) {
  turn.trace(effect::Reached::Part::Item, state, static_cast<std::uint32_t>(&item - turn.state(state).items.data()));
}

}  // namespace skald::stepping
