#include "tools/verify/search/digest.hpp"

#include <algorithm>
#include <functional>

#include "runtime/core/mix.hpp"
#include "tools/verify/search/moves.hpp"

namespace skald::verify {
namespace {

class Digester {
 public:
  Digester(const System& system, const World& world)
      : system_{system}, world_{world}, mayGoWrong_{world.mishaps < system.bounds().mishaps} {
    if (world.held) heldCall_ = senderOfId(world.held->replyTo.empty() ? world.held->id : world.held->replyTo);
  }

  std::uint64_t digest() {
    add(world_.mishaps, world_.subjects.size(), world_.held != nullptr);
    if (world_.held) addMessage(*world_.held);
    for (const Subject& subject : world_.subjects) addSubject(subject);
    return bits_ | 1U;
  }

 private:
  template <class... Parts>
  void add(Parts... parts) {
    std::uint64_t word = 0;
    ((word = word * 0x100000001b3U + static_cast<std::uint64_t>(parts)), ...);
    bits_ = mix(bits_, word);
  }
  void addText(std::string_view text) { add(std::hash<std::string_view>{}(text)); }
  void addTime(Instant time) { add(time == never ? INT64_MAX : (time - world_.now).count()); }

  void addValue(const Value& value) {
    add(value.kind());
    if (value.kind() == Kind::Timestamp) return addTime(value.asTimestamp());
    if (value.kind() == Kind::Record) {
      for (const Value& field : value.fields()) addValue(field);
    } else if (value.isCollection()) {
      add(value.size());
      for (const auto& entry : value.entries()) {
        addValue(value.itemIn(entry));
        if (value.kind() == Kind::Map) addValue(entry.value);
      }
    } else if (value.kind() == Kind::Uuid && system_.usage().makesIds && isMadeId(value)) {
      const auto known = std::ranges::find(ids_, value);
      add(known - ids_.begin());
      if (known == ids_.end()) ids_.push_back(value);
    } else {
      add(value.digest());
    }
  }

  [[nodiscard]] bool isMadeId(const Value& id) const {
    return id.asUuid().high != plainUuidHigh && std::ranges::count(system_.usage().uuids, id) == 0;
  }

  void addPayload(const Facts& facts, MessageId type, const Value& payload) {
    add(type.index);
    if (payload.isNone()) return;
    const std::vector<bool>& matters = facts.of(type).fieldMatters;
    for (std::size_t field = 0; field < matters.size(); ++field) {
      if (matters[field]) addValue(payload.field(field));
    }
  }

  void addMessage(const Message& message) {
    addText(message.type);
    addText(message.data);
    addText(message.actor);
    add(message.error.has_value(), message.undoes.empty(), message.attempt > 1);
  }

  void addSubject(const Subject& subject) {
    const Instance& instance = *subject.instance;
    const Facts& facts = system_.factsOf(subject.program());
    addText(subject.address->saga);
    addValue(instance.key);
    if (instance.key.isNone()) addText(subject.address->key);
    add(instance.run != 0, instance.version, instance.state.index, instance.trouble.has_value(), instance.paused,
        instance.owedMigration.has_value());
    addDeferred(facts, instance);
    if (instance.run == 0) return;
    addData(facts, instance);
    addStates(facts, instance);
    addRequests(facts, instance);
    Number group = 0;
    std::vector<std::uint64_t> spent;
    for (const auto& [number, call] : instance.calls) {
      const Facts& made = call.version == instance.version ? facts : system_.factsOf(subject.programOf(call));
      if (!hasFuture(made, instance, number, call)) continue;
      if (isSpent(made, call)) {
        spent.push_back(digestOfSpent(made, instance, number, call));
        continue;
      }
      add(call.group != 0, std::exchange(group, call.group) == call.group);
      addCall(made, instance, number, call);
    }
    std::ranges::sort(spent);
    for (const std::uint64_t one : std::ranges::subrange{spent.begin(), std::unique(spent.begin(), spent.end())})
      add(one);
  }

  /// Only a late answer can follow, and it comes to the same whichever of several such calls it is for.
  static bool isSpent(const Facts& facts, const CallRecord& call) {
    return call.role == CallRole::Call && !call.open && call.delivery == Delivery::Stopped &&
           (call.undo == UndoState::None || call.undo == UndoState::Done) && !facts.of(call.command).betweenSagas;
  }

  std::uint64_t digestOfSpent(const Facts& facts, const Instance& instance, Number number, const CallRecord& call) {
    const std::uint64_t before = std::exchange(bits_, 0);
    add(call.version, call.site.index, call.undoOwed, facts.of(call.command).tallied && number < instance.firstOfRun);
    addUndoArguments(facts, call);
    return std::exchange(bits_, before);
  }

  void addUndoArguments(const Facts& facts, const CallRecord& call) {
    const auto& undo = facts.program->sites[call.site].undo;
    if (!undo || std::ranges::count(facts.of(undo->command).fieldMatters, true) == 0) return;
    addValue(call.captures);
    addValue(call.result);
  }

  void addData(const Facts& facts, const Instance& instance) {
    constexpr std::int64_t huge = std::int64_t{1} << 40U;
    if (isFinished(instance.status()) && facts.program->states[instance.state].items.empty()) return;
    for (std::size_t slot = 0; slot < instance.data.size(); ++slot) {
      const Value& value = instance.data[slot];
      // Even a sum that nothing reads can overflow.
      const bool isHuge = value.isNumber() && (value > Value::integer(huge) || value < Value::integer(-huge));
      if (!facts.slotMatters[slot] && !isHuge) continue;
      if (facts.slotIsDate[slot] && !value.isNone()) {
        add(value.asTimestamp() > world_.now);
      } else {
        addValue(value);
      }
    }
    std::uint64_t unordered = 0;
    for (const Tally& tally : instance.tallies) {
      if (!facts.of(tally.command).tallied) continue;
      unordered += mix(tally.command.index, (tally.succeeded ? 1U : 0U) + (tally.undone ? 2U : 0U));
    }
    for (const Changes& changes : world_.changes) {
      if (changes.serial == instance.serial && changes.count != 0) unordered += mix(~changes.slot.index, changes.count);
    }
    add(unordered);
  }

  void addStates(const Facts& facts, const Instance& instance) {
    for (const ActiveState& frame : instance.active) {
      add(frame.state.index, frame.calls - frame.settled, frame.settled == frame.succeeded, frame.concluded);
      for (std::size_t item = 0; !frame.joins.empty() && item < facts.program->states[frame.state].items.size();
           ++item) {
        addJoin(facts, frame, item);
      }
    }
    for (const ArmedTimer& timer : instance.timers) {
      if (facts.isIdle(timer)) continue;
      add(timer.state.index, timer.timer, timer.period.count());
      if (facts.calendarTimers.contains({timer.state, timer.timer})) {
        addPlaceAmongTimers(timer.dueAt);
      } else {
        addTime(timer.dueAt);
      }
    }
    for (const StartedDeadline& deadline : instance.deadlines) {
      if (deadline.state != DeadlineState::Running && !deadline.bodyOwed) continue;
      add(deadline.deadline.index, deadline.state);
      addTime(deadline.dueAt);
    }
    if (const auto& plan = instance.compensation) {
      add(plan->target.index, plan->otherwise.value_or(rootState).index, plan->parallel, plan->awaited, plan->failed);
    }
  }

  /// How far off a calendar date is depends on the day on which the search happens to start, so it counts for nothing.
  void addPlaceAmongTimers(Instant time) {
    for (const Subject& subject : world_.subjects) {
      for (const ArmedTimer& timer : subject.instance->timers) add(timer.dueAt < time);
      for (const StartedDeadline& deadline : subject.instance->deadlines) {
        if (deadline.state == DeadlineState::Running) add(deadline.dueAt < time);
      }
    }
  }

  void addJoin(const Facts& facts, const ActiveState& frame, std::size_t item) {
    for (const JoinPart& part : frame.joins) {
      if (part.item != item) continue;
      add(part.item, part.position);
      addPayload(facts, facts.program->states[frame.state].items[item].messages[part.position], part.payload);
    }
  }

  void addDeferred(const Facts& facts, const Instance& instance) {
    for (const auto& [position, entry] : instance.deferred) {
      addTime(entry.expiresAt);
      add(entry.call == 0 ? 0 : rankOf(instance, entry.call), entry.message != nullptr);
      if (entry.type) {
        addPayload(facts, *entry.type, entry.payload);
        addText(entry.message->actor);
      } else if (entry.message) {
        addMessage(*entry.message);
      }
    }
  }

  void addRequests(const Facts& facts, const Instance& instance) {
    for (const Request& request : instance.requests) add(request.command.index, request.fromSaga, request.repeatsStart);
    const std::optional<Marker> start = instance.markers.find(instance.startId);
    if (!start) return;
    add(instance.startDigest, start->undone, start->response.has_value());
    if (start->response) addResponse(facts, *start->response);
    if (world_.watch.remembersNothing()) return;
    if (const auto caller = senderOfId(instance.startId)) add(world_.watch.memoryOf(*caller));
  }

  void addResponse(const Facts& facts, const Response& response) {
    addText(response.type);
    const auto type = std::ranges::find(facts.program->messages, response.type, &MessageType::wireName);
    if (type == facts.program->messages.end()) return;
    if (std::ranges::count(facts.of(facts.program->messages.idOf(*type)).fieldMatters, true) > 0)
      addText(response.data);
  }

  /// How many calls that are open, or may yet be undone, come before it.
  static std::size_t rankOf(const Instance& instance, Number wanted) {
    std::size_t rank = 1;
    for (const auto& [number, call] : instance.calls) {
      if (number == wanted) return rank;
      if (call.role == CallRole::Call && (call.open || (call.undo != UndoState::None && call.undo != UndoState::Done)))
        ++rank;
    }
    return 0;
  }

  [[nodiscard]] bool hasFuture(const Facts& facts, const Instance& instance, Number number,
                               const CallRecord& call) const {
    if (!system_.follows(facts, call)) return false;
    if (call.open || call.delivery != Delivery::Stopped) return true;
    if (call.undo != UndoState::None && call.undo != UndoState::Done) return true;
    if (facts.of(call.command).betweenSagas && call.role != CallRole::Undo)
      return isUnfinishedBusiness(instance, number);
    return (mayGoWrong_ || facts.of(call.command).betweenSagas) && awaitsLateAnswer(instance, number, call);
  }

  /// Whether the call, or its answer, is still with another saga or on its way.
  [[nodiscard]] bool isUnfinishedBusiness(const Instance& instance, Number number) const {
    if (heldCall_ == Sender{instance.serial, number}) return true;
    const std::string id = instance.idOf(number).text();
    return std::ranges::any_of(world_.subjects, [&](const Subject& other) {
      const std::optional<Marker> marker = other.instance->markers.find(id);
      return marker && !marker->response && marker->outcome != Outcome::Rejected;
    });
  }

  void addCall(const Facts& facts, const Instance& instance, Number number, const CallRecord& call) {
    add(call.role, call.version, call.site.index, call.owner.index, call.limit, call.delivery, call.succeeded,
        call.refused, call.open && call.faulted, call.open, call.open ? call.taken == Taken::Fault : call.isPending(),
        call.undo, call.undoOwed);
    add(number < instance.firstOfRun, instance.compensation && number >= instance.compensation->waveStart,
        heldCall_ == Sender{instance.serial, number}, world_.watch.memoryOf({instance.serial, number}));
    addPayload(facts, call.command, call.request);
    addTime(call.expiresAt);
    if (call.role == CallRole::Undo) {
      const CallRecord* reversed = instance.calls.find(call.partner);
      add(rankOf(instance, call.partner), reversed != nullptr && reversed->partner == number);
    } else if (call.role == CallRole::Call) {
      addUndoArguments(facts, call);
    }
    if (!facts.of(call.command).betweenSagas) return;
    const std::string id = instance.idOf(number).text();
    for (const Subject& other : world_.subjects) {
      const std::optional<Marker> marker = other.instance->markers.find(id);
      if (marker) add(other.instance->serial, marker->outcome, marker->undone, marker->response.has_value());
    }
  }

  const System& system_;
  const World& world_;
  bool mayGoWrong_;
  std::optional<Sender> heldCall_;
  std::vector<Value> ids_;
  std::uint64_t bits_ = 0;
};

}  // namespace

std::uint64_t digestOf(const System& system, const World& world) { return Digester{system, world}.digest(); }

}  // namespace skald::verify
