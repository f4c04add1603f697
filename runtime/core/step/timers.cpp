#include "runtime/core/step/timers.hpp"

#include <fmt/core.h>
#include <boost/range/algorithm_ext/erase.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/core/operations.hpp"
#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/answers.hpp"
#include "runtime/core/step/deferral.hpp"
#include "runtime/core/step/delivery.hpp"
#include "runtime/core/step/migration.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"

namespace skald::stepping {
namespace {

constexpr int firingsPerWake = 256;
constexpr int mostRepeats = 100;

/// Notices, within one wake, a loop whose timers are due as they start and never come to a later time.
class Repeats {
 public:
  /// `source` is a `Timer` or a `Deadline`, and `started` what the instance holds of it.
  void check(const Turn& turn, const auto& source, const auto& started, StateId state) {
    if (started.startedAt != turn.now) return;
    const auto [last, isFirst] = lastDue_.try_emplace(&source, started.dueAt);
    if (isFirst) return;
    const bool catchesUp = started.dueAt > std::exchange(last->second, started.dueAt);
    count_ = catchesUp ? 0 : count_ + 1;
    if (count_ < mostRepeats) return;
    throw Failure{fmt::format("a timer is already due each time `{}` is entered, so the saga would never wait ({})",
                              turn.state(state).name, turn.program->describe(source.place))};
  }

 private:
  std::map<const void*, Instant> lastDue_;
  int count_ = 0;
};

Instant momentOf(const Turn& turn, const Value& when) {
  return (when.kind() == Kind::Timestamp ? when : add(Value::timestamp(turn.now), when)).asTimestamp();
}

void breach(Turn& turn, StartedDeadline& started) {
  started.state = DeadlineState::Breached;
  turn.emit(effect::Breach{turn.program->deadlines[started.deadline].name, started.dueAt,
                           turn.instance.originAt(started.lineage)->trace});
}

/// After downtime a deadline can end before its breach was noticed. It was breached all the same.
void endDeadline(Turn& turn, StartedDeadline& started, DeadlineState inTime) {
  started.bodyOwed = false;
  if (started.state != DeadlineState::Running) return;
  if (started.dueAt < turn.now) return breach(turn, started);
  started.state = inTime;
}

void startDeadline(Turn& turn, DeadlineId id) {
  std::vector<StartedDeadline>& deadlines = turn.instance.deadlines;
  const auto earlier = std::ranges::find(deadlines, id, &StartedDeadline::deadline);
  // Going round a loop does not buy more time.
  if (earlier != deadlines.end() && earlier->state == DeadlineState::Running) return;
  if (earlier != deadlines.end()) deadlines.erase(earlier);
  deadlines.push_back(
      {.deadline = id, .startedAt = turn.now, .dueAt = dueTimeOf(turn, id), .lineage = lineageOfStep(turn)});
}

/// Of timers that are due together the innermost goes first, then the first in source.
ArmedTimers::iterator earliestTimer(ArmedTimers& timers) {
  return std::ranges::min_element(timers, [](const ArmedTimer& left, const ArmedTimer& right) {
    return std::tie(left.dueAt, right.state, left.timer) < std::tie(right.dueAt, left.state, right.timer);
  });
}

void passTimer(Turn& turn, const ArmedTimers::iterator& timer) {
  if (timer->period == Duration{}) {
    turn.instance.timers.erase(timer);
  } else {
    timer->dueAt += timer->period * (std::max(turn.now - timer->dueAt, Duration{}) / timer->period + 1);
  }
}

void fireTimer(Turn& turn, Repeats& repeats) {
  const ArmedTimer armed = *earliestTimer(turn.instance.timers);
  turn.parent = turn.instance.ancestorAt(armed.lineage);
  const Timer& timer = turn.state(armed.state).timers[armed.timer];
  const std::string_view label = timer.kind == TimerKind::Every ? "tick" : "timeout";
  turn.reason = timer.kind == TimerKind::At      ? "at " + formatInstant(armed.dueAt)
                : timer.kind == TimerKind::After ? "after " + formatDuration(armed.dueAt - armed.startedAt)
                                                 : "every " + formatDuration(armed.period);
  const auto problem = transact(turn, label, [&] {
    repeats.check(turn, timer, armed, armed.state);
    passTimer(turn, earliestTimer(turn.instance.timers));
    turn.trace(effect::Reached::Part::Timer, armed.state, armed.timer);
    return turn.intents.perform(timer.body, {}, *depthOf(turn.instance, armed.state));
  });
  if (problem) becomeStuck(turn, trouble::timer, label, *problem);
}

/// A breach is recorded at once. During a compensation its statements run too, unless they would move or call.
void fireDeadline(Turn& turn, std::size_t position, Repeats& repeats) {
  constexpr std::string_view label = "deadline";
  Instance& instance = turn.instance;
  const DeadlineId id = instance.deadlines[position].deadline;
  turn.parent = instance.ancestorAt(instance.deadlines[position].lineage);
  const Deadline& deadline = turn.program->deadlines[id];
  const std::string reason = fmt::format("{} is breached", deadline.name);
  if (instance.deadlines[position].state == DeadlineState::Running) {
    breach(turn, instance.deadlines[position]);
    instance.deadlines[position].bodyOwed = deadline.body.has_value();
    turn.trace(effect::Reached::Part::Deadline, deadline.state, id.index);
  }
  turn.reason = reason;
  const bool busy = instance.isBusy();
  if (!deadline.body || instance.paused || (busy && !instance.compensation)) return turn.audit(Outcome::Applied, label);
  const auto problem = transact(turn, label, [&] {
    repeats.check(turn, deadline, instance.deadlines[position], deadline.state);
    instance.deadlines[position].bodyOwed = false;
    const std::size_t owner = busy ? Intents::noOwner : depthOf(instance, deadline.state).value_or(0);
    const auto move = turn.intents.perform(*deadline.body, {}, owner);
    if (move && busy) throw Refusal{};
    return move;
  });
  if (!problem) return;
  if (!busy) return becomeStuck(turn, trouble::deadline, label, *problem);
  turn.reason = reason;
  turn.audit(Outcome::Applied, label);
}

void ring(Turn& turn, Alarm alarm) {
  const auto number = static_cast<Number>(alarm.subject);
  switch (alarm.kind) {
    case Alarm::Kind::Retry: return deliverAgain(turn, number, *editCall(turn, number));
    case Alarm::Kind::UndoExpiry: return expireUndo(turn, number);
    case Alarm::Kind::DeferredExpiry: return expireDeferred(turn, alarm.subject);
  }
}

void fireAt(Turn& turn, Instant moment, Repeats& repeats) {
  Instance& instance = turn.instance;
  for (std::size_t position = 0; position < instance.deadlines.size(); ++position) {
    const StartedDeadline& deadline = instance.deadlines[position];
    if (deadline.dueAt == moment && deadline.needsAttention(instance.isBusy()))
      return fireDeadline(turn, position, repeats);
  }
  if (!instance.isBusy() && !instance.timers.empty() && earliestTimer(instance.timers)->dueAt == moment) {
    return fireTimer(turn, repeats);
  }
  ring(turn, instance.alarms.begin()->key);
}

}  // namespace

ArmedTimer armTimer(Turn& turn, StateId state, std::uint32_t index) {
  const Timer& timer = turn.state(state).timers[index];
  const Value when = turn.intents.evaluate(timer.when);
  ArmedTimer armed{state, index, turn.now, momentOf(turn, when), {}, lineageOfStep(turn)};
  if (timer.kind != TimerKind::Every) return armed;
  armed.period = when.asDuration();
  if (armed.period <= Duration{}) {
    throw Failure{fmt::format("`every {}` would never wait ({})", formatDuration(armed.period),
                              turn.program->describe(timer.place))};
  }
  return armed;
}

Instant dueTimeOf(Turn& turn, DeadlineId deadline) {
  return momentOf(turn, turn.intents.evaluate(turn.program->deadlines[deadline].when));
}

void startTimers(Turn& turn, StateId state) {
  for (std::uint32_t index = 0; index < turn.state(state).timers.size(); ++index) {
    turn.instance.timers.push_back(armTimer(turn, state, index));
  }
  for (const Deadline& deadline : turn.program->deadlines) {
    if (deadline.state == state) startDeadline(turn, turn.program->deadlines.idOf(deadline));
  }
}

void stopTimers(Turn& turn, StateId state) {
  boost::range::remove_erase_if(turn.instance.timers, [&](const ArmedTimer& timer) { return timer.state == state; });
  for (StartedDeadline& started : turn.instance.deadlines) {
    const Deadline& deadline = turn.program->deadlines[started.deadline];
    if (deadline.state == state && deadline.until.empty()) endDeadline(turn, started, DeadlineState::Met);
  }
}

void meetDeadlines(Turn& turn, StateId entered) {
  for (StartedDeadline& started : turn.instance.deadlines) {
    if (std::ranges::count(turn.program->deadlines[started.deadline].until, entered) > 0) {
      endDeadline(turn, started, DeadlineState::Met);
    } else if (turn.isFinished()) {
      endDeadline(turn, started, DeadlineState::Cancelled);
    }
  }
}

void fireDue(Turn& turn) {
  Repeats repeats;
  for (int fired = 0; fired < firingsPerWake; ++fired) {
    const Instant moment = turn.instance.wakeAt();
    if (moment > turn.now) return;
    const std::uint64_t revision = turn.instance.revision;
    beginCause(turn, nullptr);
    fireAt(turn, moment, repeats);
    if (turn.instance.revision == revision) continue;
    migrateIfOwed(turn);
    offerDeferred(turn);
  }
}

void skipDueTimer(Turn& turn) { passTimer(turn, earliestTimer(turn.instance.timers)); }

void skipDeadlineBody(Turn& turn) {
  std::ranges::min_element(turn.instance.deadlines, {}, [](const StartedDeadline& deadline) {
    return deadline.bodyOwed ? deadline.dueAt : never;
  })->bodyOwed = false;
}

}  // namespace skald::stepping
