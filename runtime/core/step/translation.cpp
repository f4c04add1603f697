#include "runtime/core/step/translation.hpp"

#include <fmt/core.h>
#include <boost/range/algorithm_ext/erase.hpp>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/migration/conversion.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/timers.hpp"

namespace skald::stepping {
namespace {

/// The position of the old timer that a new one continues: the one of its kind that has as many before it.
std::optional<std::uint32_t> earlierTimer(const State& before, const State& after, std::uint32_t index) {
  const TimerKind kind = after.timers[index].kind;
  auto skipped = std::ranges::count(std::span{after.timers}.first(index), kind, &Timer::kind);
  for (std::uint32_t position = 0; position < before.timers.size(); ++position) {
    if (before.timers[position].kind == kind && skipped-- == 0) return position;
  }
  return std::nullopt;
}

class Translator {
 public:
  Translator(Turn& turn, const MigrationPlan& plan)
      : turn_{turn}, instance_{turn.instance}, plan_{plan}, from_{plan.from}, to_{plan.to} {}

  std::optional<Move> run() {
    const MigrationPlan::Target target = chooseTarget();
    if (!instance_.active.empty()) kept_ = plan_.keptStates(instance_.state);
    for (const ActiveState& frame : instance_.active) chain_.push_back(frame.state);
    translateFrames(target.enter);
    translateMessages();
    turn_.program = &to_;
    instance_.version = to_.version;
    instance_.state = target.enter && !kept_.empty() ? kept_.back() : target.state;
    // What it was stuck on is still due, and the new code gets to try it.
    instance_.trouble.reset();
    translateData(target.state);
    translateTimers();
    translateDeadlines();
    return target.enter ? std::optional{Move{target.state}} : std::nullopt;
  }

 private:
  MigrationPlan::Target chooseTarget() {
    const std::string& name = from_.states[instance_.state].name;
    const auto target = plan_.targets[instance_.state.index];
    if (!target || !plan_.newStates[target->state.index].isLeaf) {
      throw Failure{fmt::format("the state `{}` has nowhere to go", name)};
    }
    const State& heir = to_.states[target->state];
    if (turn_.isFinished()) {
      if (heir.kind != instance_.stateKind || target->enter) {
        throw Failure{fmt::format("it has ended in `{}`, so it cannot go to `{}`", name, heir.name)};
      }
    } else if (!target->enter) {
      if (heir.isFinal()) throw Failure{fmt::format("`{}` has to be entered", heir.name)};
      instance_.stateKind = heir.kind;
    } else if (instance_.paused) {
      throw Failure{fmt::format("it is paused, so it cannot enter `{}`: resume it first", heir.name)};
    }
    return *target;
  }

  [[nodiscard]] std::optional<MessageId> heirOf(MessageId message) const {
    return to_.messageNamed(from_.messages[message].wireName);
  }

  // States and their calls.

  void translateFrames(bool enters) {
    std::vector<std::pair<Number, std::size_t>> owners;
    forCallsFrom(instance_, instance_.firstOfRun, [&](Number number, const CallRecord& call) {
      if (call.role != CallRole::Call || !call.open) return;
      const auto owner = ownerFor(call, enters);
      if (!owner) return abandonCall(turn_, number);
      owners.emplace_back(number, *owner);
    });
    ActiveStates frames;
    frames.reserve(kept_.size());
    for (const StateId state : kept_) frames.push_back({.state = state, .firstCall = instance_.nextNumber});
    for (const auto& [number, owner] : owners) adoptCall(number, frames[owner]);
    for (ActiveState& frame : frames) {
      const auto position = plan_.forerunnerOf(frame.state, chain_);
      if (!position) continue;
      const ActiveState& earlier = instance_.active[*position];
      frame.calls += earlier.calls;
      frame.settled += earlier.settled;
      frame.succeeded = earlier.succeeded;
      frame.concluded = earlier.concluded;
    }
    for (const ActiveState& frame : instance_.active) {
      for (const JoinPart& part : frame.joins) adoptJoinPart(frame.state, part, frames, enters);
    }
    if (!turn_.isFinished()) requireCallsMade();
    instance_.active = std::move(frames);
  }

  /// Nothing if the call is to be abandoned.
  [[nodiscard]] std::optional<std::size_t> ownerFor(const CallRecord& call, bool enters) const {
    const auto inherits = [&](StateId state) { return plan_.forerunnerOf(state, {&call.owner, 1}).has_value(); };
    if (enters && std::ranges::none_of(kept_, inherits)) return std::nullopt;
    const MessageType& command = turn_.commandOf(call);
    const auto owner = plan_.newOwner(call.owner, command.wireName, kept_);
    if (owner || call.taken == Taken::Fault) return owner;
    throw Failure{fmt::format("the answer to its open call of `{}` has nowhere to go", command.name)};
  }

  /// Leaves the old frame with the counts of its closed calls alone.
  void adoptCall(Number number, ActiveState& owner) {
    CallRecord& call = *turn_.calls.edit(number);
    ActiveState& earlier = *std::ranges::find(instance_.active, call.owner, &ActiveState::state);
    const std::uint32_t settled = call.taken == Taken::Nothing ? 0 : 1;
    --earlier.calls;
    earlier.settled -= settled;
    ++owner.calls;
    owner.settled += settled;
    owner.firstCall = std::min(owner.firstCall, number);
    call.owner = owner.state;
    if (call.limit == 0 || settled != 0) return;
    Lane& lane = laneFor(owner.lanes, call);
    if (call.delivery != Delivery::Queued) {
      ++lane.busy;
    } else if (lane.waiting++ == 0) {
      lane.cursor = number;
    }
  }

  void adoptJoinPart(StateId holder, const JoinPart& part, ActiveStates& frames, bool enters) {
    const Item& join = from_.states[holder].items[part.item];
    const MessageId message = join.messages[part.position];
    const auto place = plan_.newJoin(join, kept_);
    if (!place && enters && from_.messages[message].kind == MessageKind::Reply) return;
    if (!place) throw Failure{fmt::format("it holds `{}` in an `on all` that is gone", from_.messages[message].name)};
    const MessageId heir = *heirOf(message);
    const std::vector<MessageId>& joined = to_.states[kept_[place->first]].items[place->second].messages;
    std::vector<JoinPart>& parts = frames[place->first].joins;
    for (std::uint32_t position = 0; position < joined.size(); ++position) {
      const auto isThere = [&](const JoinPart& held) {
        return held.item == place->second && held.position == position;
      };
      if (joined[position] != heir || std::ranges::any_of(parts, isThere)) continue;
      return parts.push_back(
          {place->second, position, convertValue(part.payload, shapeOf(from_, message), shapeOf(to_, heir))});
    }
    throw Failure{fmt::format("it holds more of `{}` than the new `on all` takes", from_.messages[message].name)};
  }

  /// The old version may make a call only on some paths.
  void requireCallsMade() const {
    const std::vector<MessageId>& awaited = to_.states[plan_.targets[instance_.state.index]->state].situation.awaits;
    for (const StateId state : kept_) {
      for (const MessageId command : plan_.newStates[state.index].entryCalls) {
        const MessageType& type = to_.messages[command];
        if (std::ranges::count(awaited, command) == 0 || wasCalled(type.wireName)) continue;
        throw Failure{
            fmt::format("`{}` would wait for `{}`, a call that it has never made", to_.states[state].name, type.name)};
      }
    }
  }

  [[nodiscard]] bool wasCalled(std::string_view wireName) const {
    const auto command = from_.messageNamed(wireName);
    if (!command) return false;
    const auto isSure = [&](StateId state) { return plan_.oldStates[state.index].entryCalls.contains(*command); };
    if (std::ranges::any_of(chain_, isSure) || std::ranges::count(instance_.tallies, *command, &Tally::command) > 0)
      return true;
    bool found = false;
    forCallsFrom(instance_, instance_.firstOfRun, [&](Number /*number*/, const CallRecord& call) {
      found = found || turn_.commandOf(call).wireName == wireName;
    });
    return found;
  }

  // Messages.

  void translateMessages() {
    boost::range::remove_erase_if(instance_.tallies, [&](const Tally& tally) { return !heirOf(tally.command); });
    for (Tally& tally : instance_.tallies) tally.command = *heirOf(tally.command);
    for (Request& request : instance_.requests) {
      const auto heir = heirOf(request.command);
      if (!heir)
        throw Failure{fmt::format("it owes a reply to `{}`, which is gone", from_.messages[request.command].name)};
      request.command = *heir;
    }
    for (std::uint64_t next = 0; const auto* entry = instance_.deferred.firstFrom(next);) {
      next = entry->key + 1;
      if (entry->value.call == 0) decodeAgain(*instance_.deferred.edit(next - 1));
    }
    instance_.sieves = {};
  }

  void decodeAgain(Deferred& entry) const {
    const std::string& name = entry.message->type;
    const bool wasKnown = from_.messageNamed(name).has_value();
    entry.type = to_.messageNamed(name);
    entry.payload = {};
    if (!entry.type && !wasKnown) return;
    if (!entry.type) throw Failure{fmt::format("its deferred {} has nowhere to go", name)};
    auto payload = decodeJson(to_, to_.messages[*entry.type].shape, entry.message->data);
    // The reason could quote the payload, and this text may reach the audit trail.
    if (!payload) throw Failure{fmt::format("its deferred {} does not fit version {}", name, to_.version)};
    entry.payload = std::move(*payload);
  }

  // Data.

  void translateData(StateId leaf) {
    const std::vector<Value> old = std::exchange(instance_.data, std::vector<Value>(to_.slots.size()));
    turn_.intents.perform(to_.initialise, {}, Intents::noOwner);
    for (const Slot& slot : to_.slots) {
      const std::uint32_t index = to_.slots.idOf(slot).index;
      const auto& carry = plan_.carries[index];
      if (!carry) continue;
      const Value& value = old[carry->source.index];
      const TypeIn before{from_, from_.slots[carry->source].type};
      if (value.isNone() && !before->optional) continue;
      instance_.data[index] = carry->converts ? convertValue(value, before, {to_, slot.type}) : value;
    }
    if (plan_.block != nullptr) runBlock(old);
    for (const SlotId slot : plan_.neededAt(leaf, kept_)) {
      if (!instance_.data[slot.index].isNone() || to_.types[to_.slots[slot].type].optional) continue;
      throw Failure{
          fmt::format("version {} reads `{}`, which it has not been given", to_.version, to_.slots[slot].name)};
    }
  }

  void runBlock(const std::vector<Value>& old) {
    std::vector<Value> arguments;
    for (const OldField& field : plan_.block->reads) {
      const auto slot = slotNamed(from_, field.name);
      arguments.push_back(convertValue(slot ? old[slot->index] : instance_.key,
                                       {from_, slot ? from_.slots[*slot].type : from_.keyType}, {to_, field.type}));
    }
    const std::vector<Value> before = instance_.data;
    if (turn_.intents.perform(plan_.block->body, arguments, Intents::noOwner)) {
      throw Failure{"a `migrate` block cannot choose a state"};
    }
    // Copying a field that had no value yet leaves a default as it is.
    for (const Slot& slot : to_.slots) {
      const std::uint32_t index = to_.slots.idOf(slot).index;
      if (instance_.data[index].isNone() && !to_.types[slot.type].optional) instance_.data[index] = before[index];
    }
  }

  // Time.

  /// When it entered the old state at `position`, or failing that one inside it.
  [[nodiscard]] Instant enteredAt(std::size_t position, const ArmedTimers& armed) const {
    if (position == 0) return instance_.startedAt;
    for (const StateId state : std::span{chain_}.subspan(position)) {
      const auto timer = std::ranges::find(armed, state, &ArmedTimer::state);
      if (timer != armed.end()) return timer->startedAt;
    }
    return turn_.now;
  }

  void translateTimers() {
    const ArmedTimers old = std::exchange(instance_.timers, {});
    if (turn_.isFinished()) return;
    for (const StateId state : kept_) {
      const auto position = plan_.forerunnerOf(state, chain_);
      const Instant start = enteredAt(position.value_or(chain_.size() - 1), old);
      for (std::uint32_t index = 0; index < to_.states[state].timers.size(); ++index) {
        const auto earlier =
            position ? earlierTimer(from_.states[chain_[*position]], to_.states[state], index) : std::nullopt;
        if (earlier) {
          continueTimer({state, index, start}, {chain_[*position], *earlier}, old);
        } else {
          rearm({state, index, start}, turn_.now);
        }
      }
    }
  }

  void continueTimer(const ArmedTimer& heir, const ArmedTimer& earlier, const ArmedTimers& old) {
    const StateOutline::Timing& before = plan_.oldStates[earlier.state.index].timers[earlier.timer];
    const StateOutline::Timing& after = plan_.newStates[heir.state.index].timers[heir.timer];
    const auto armed = std::ranges::find_if(
        old, [&](const ArmedTimer& timer) { return timer.state == earlier.state && timer.timer == earlier.timer; });
    if (armed == old.end()) {
      // It has fired. A timeout that takes the place of a reminder has not.
      if (after.moves && !before.moves) rearm(heir, turn_.now);
    } else if (before.digest == after.digest) {
      instance_.timers.push_back(
          {heir.state, heir.timer, armed->startedAt, armed->dueAt, armed->period, armed->lineage});
    } else {
      rearm({heir.state, heir.timer, armed->startedAt}, armed->dueAt - armed->period);
    }
  }

  /// Computes a timer as of its start. Ticks up to `passed` are not repeated.
  void rearm(const ArmedTimer& timer, Instant passed) {
    const Surroundings atStart{timer.startedAt};
    Turn then{turn_.versions, instance_, atStart, turn_.decision};
    ArmedTimer armed = armTimer(then, timer.state, timer.timer);
    if (armed.period != Duration{}) armed.dueAt += armed.period * ((passed - armed.startedAt) / armed.period);
    instance_.timers.push_back(armed);
  }

  void translateDeadlines() {
    for (StartedDeadline started : std::exchange(instance_.deadlines, {})) {
      const auto heir = deadlineNamed(to_, from_.deadlines[started.deadline].name);
      if (!heir) continue;
      const Deadline& deadline = to_.deadlines[*heir];
      const auto isKept = [&](StateId state) { return std::ranges::count(kept_, state) > 0; };
      const bool met = deadline.until.empty() ? !isKept(deadline.state) : std::ranges::any_of(deadline.until, isKept);
      if (started.state == DeadlineState::Running && met) started.state = DeadlineState::Met;
      if (started.state == DeadlineState::Running && !plan_.sameDeadlines[started.deadline.index]) {
        const Surroundings atStart{started.startedAt};
        Turn then{turn_.versions, instance_, atStart, turn_.decision};
        started.dueAt = dueTimeOf(then, *heir);
      }
      started.deadline = *heir;
      started.bodyOwed = started.bodyOwed && deadline.body && !met;
      instance_.deadlines.push_back(started);
    }
  }

  Turn& turn_;
  Instance& instance_;
  const MigrationPlan& plan_;
  const Program& from_;
  const Program& to_;
  std::vector<StateId> chain_;  // the old active states
  std::vector<StateId> kept_;   // the new ones
};

}  // namespace

std::optional<Move> translate(Turn& turn, const MigrationPlan& plan) { return Translator{turn, plan}.run(); }

}  // namespace skald::stepping
