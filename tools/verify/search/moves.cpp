#include "tools/verify/search/moves.hpp"

#include <fmt/core.h>

#include <boost/range/algorithm_ext/erase.hpp>

#include <algorithm>

namespace skald::verify {
namespace {

Value withFieldAt(Value record, std::span<const std::uint32_t> path, const Value& value) {
  if (path.empty()) return value;
  if (record.isNone() || (path.size() == 1 && record.field(path.front()) == value)) return record;
  record.setField(path.front(), withFieldAt(record.field(path.front()), path.subspan(1), value));
  return record;
}

class Chooser {
 public:
  Chooser(const System& system, const World& world)
      : system_{system}, world_{world}, mayGoWrong_{world.mishaps < system.bounds().mishaps} {}

  Choices choose() {
    choices_.moves.reserve(16);
    if (finishStrayUndo()) return std::move(choices_);
    for (std::uint32_t index = 0; index < world_.subjects.size(); ++index) answerCalls(index);
    for (const Facts& facts : system_.facts()) {
      for (const Entrance& entrance : facts.entrances) sendThrough(facts, entrance);
    }
    if (world_.held) add({.kind = Move::Kind::Release});
    passTime();
    return std::move(choices_);
  }

 private:
  void add(Move move) {
    if (mayGoWrong_ || !move.isMishap) choices_.moves.push_back(std::move(move));
  }

  [[nodiscard]] Domain::Scene scene() const { return {world_.now, world_.subjects}; }

  /// Nothing depends on when or how the second undo of a late success ends, so only its prompt success is tried.
  bool finishStrayUndo() {
    for (std::uint32_t index = 0; index < world_.subjects.size() && world_.mishaps > 0 && !system_.hearsFaults();
         ++index) {
      const Subject& subject = world_.subjects[index];
      for (const auto& [number, call] : subject.instance->calls) {
        if (call.role != CallRole::Undo || call.open || !call.isBeingDelivered()) continue;
        const Facts& facts = system_.factsOf(subject.programOf(call));
        const CallRecord* reversed = subject.instance->calls.find(call.partner);
        if (facts.of(call.command).betweenSagas || (reversed != nullptr && reversed->partner == number)) continue;
        if (facts.of(facts.program->sites[call.site].command).tallied) continue;
        add({.kind = Move::Kind::Answer, .subject = index, .call = number});
        return true;
      }
    }
    return false;
  }

  void addFromEachActor(Move move, std::size_t firstAlike) {
    const auto alike = std::span{choices_.moves}.subspan(firstAlike);
    if (std::ranges::count(alike, move.payload, &Move::payload) > 0) return;
    if (!system_.usage().matters(Usage::actor)) return add(std::move(move));
    for (Value& actor : system_.actors().values(scene())) {
      move.actor = std::move(actor);
      add(move);
    }
  }

  void sendThrough(const Facts& facts, const Entrance& entrance) {
    const std::size_t first = choices_.moves.size();
    const auto send = [&](const Value* wanted) {
      for (Value& payload : facts.of(entrance.message).domain->values(scene())) {
        if (wanted != nullptr && entrance.path) payload = withFieldAt(std::move(payload), *entrance.path, *wanted);
        addFromEachActor({.program = facts.program, .message = entrance.message, .payload = std::move(payload)}, first);
      }
    };
    bool exists = false;
    for (const Subject& subject : world_.subjects) {
      if (!subject.hasRun() || subject.address->saga != facts.program->saga) continue;
      exists = true;
      if (&subject.program() != facts.program || !isWorthSending(entrance, subject)) continue;
      const Value& wanted = entrance.slot ? subject.instance->data[entrance.slot->index] : subject.instance->key;
      if (wanted.isNone() && !entrance.assumed) continue;
      send(wanted.isNone() ? nullptr : &wanted);
      if (!entrance.path || facts.of(entrance.message).obscured) noteDoubt(subject, entrance.message);
    }
    if (exists || !(entrance.starts || entrance.assumed)) return;
    if (facts.program == &system_.catalog().saga(facts.program->saga)->current()) send(nullptr);
  }

  /// A message that would only wait for the instance to be free is the same as one that comes later, unless a timer
  /// then fires first or an assumption tells the two apart.
  static bool isWorthSending(const Entrance& entrance, const Subject& subject) {
    const Instance& instance = *subject.instance;
    if (isFinished(instance.status())) return !entrance.slot && (entrance.handled || subject.program().reusable);
    return entrance.handled && (!instance.isBusy() || !instance.timers.empty() || entrance.assumed);
  }

  void noteDoubt(const Subject& subject, MessageId message) {
    for (const ActiveState& frame : subject.instance->active) {
      for (const Item& item : subject.program().states[frame.state].items) {
        if (item.body && std::ranges::count(item.messages, message) > 0) choices_.incomplete = true;
      }
    }
  }

  void answerCalls(std::uint32_t index) {
    const Subject& subject = world_.subjects[index];
    const Instance& instance = *subject.instance;
    if (instance.trouble) add({.kind = Move::Kind::Retry, .subject = index});
    if (isLive(instance.status()) && &subject.program() == system_.migratesFrom() && !instance.owedMigration) {
      add({.kind = Move::Kind::Migrate, .subject = index});
    }
    for (const auto& [number, call] : instance.calls) {
      const Facts& facts = system_.factsOf(subject.programOf(call));
      if (!system_.follows(facts, call)) continue;
      const Move base{.kind = Move::Kind::Answer, .subject = index, .call = number};
      if (call.role == CallRole::Call && call.open && call.faulted && !call.succeeded && !call.refused) {
        add({.kind = Move::Kind::Replay, .subject = index, .call = number});
      }
      if (facts.of(call.command).betweenSagas) continue;
      if (call.isBeingDelivered()) {
        answer(facts, call, base);
        add({.kind = Move::Kind::Fail, .isMishap = true, .subject = index, .call = number});
      } else if (mayGoWrong_ && awaitsLateAnswer(instance, number, call)) {
        Move late = base;
        late.isMishap = true;
        answer(facts, call, late);
      }
    }
  }

  /// After a migration, a service may follow either contract.
  void answer(const Facts& made, const CallRecord& call, const Move& move) {
    const Program& current = world_.subjects[move.subject].program();
    const auto command =
        made.program == &current ? std::nullopt : current.messageNamed(made.program->messages[call.command].wireName);
    if (command) answerAs(system_.factsOf(current), *command, call, move);
    answerAs(made, call.command, call, move);
  }

  void answerAs(const Facts& facts, MessageId type, const CallRecord& call, Move move) {
    const MessageType& command = facts.program->messages[type];
    move.program = facts.program;
    if (command.returns.empty()) add(move);
    for (const MessageId reply : command.returns) answerWith(facts, call, reply, move);
    move.isMishap = move.isMishap || call.role == CallRole::Undo;
    if (move.isMishap && !mayGoWrong_) return;
    for (const MessageId reply : command.rejects) answerWith(facts, call, reply, move);
  }

  void answerWith(const Facts& facts, const CallRecord& call, MessageId reply, Move move) {
    const std::size_t first = choices_.moves.size();
    const Subject& subject = world_.subjects[move.subject];
    // A test that has migrated can only write a reply in its new shape.
    const Program& current = subject.program();
    if (facts.program != &current && current.messageNamed(facts.program->messages[reply].wireName)) return;
    move.message = reply;
    for (Value& payload : facts.of(reply).domain->values(scene())) {
      move.payload = fitted(*facts.program, call, reply, std::move(payload), subject);
      addFromEachActor(move, first);
    }
    if (call.open && facts.of(reply).obscured && facts.program == &subject.program()) noteDoubt(subject, reply);
  }

  /// A service repeats the ids that it was given, and gives no two instances the same `unique` value.
  [[nodiscard]] Value fitted(const Program& program, const CallRecord& call, MessageId reply, Value payload,
                             const Subject& subject) const {
    const Type& shape = program.types[program.messages[reply].shape];
    const Program& maker = subject.programOf(call);
    const std::vector<Field>& asked = maker.types[maker.messages[call.command].shape].fields;
    const auto elders = std::count_if(world_.subjects.data(), &subject,
                                      [&](const Subject& other) { return other.versions == subject.versions; });
    for (std::uint32_t position = 0; position < shape.fields.size(); ++position) {
      const Field& field = shape.fields[position];
      const Kind kind = payload.field(position).kind();
      if (kind != Kind::String && kind != Kind::Uuid) continue;
      const auto same = std::ranges::find(asked, field.name, &Field::name);
      if (same != asked.end() && maker.types[same->type].name == program.types[field.type].name) {
        const Value& given = call.request.field(static_cast<std::size_t>(same - asked.begin()));
        payload = withFieldAt(std::move(payload), {&position, 1}, given);
      } else if (elders > 0 &&
                 system_.usage().kinshipOf(Usage::fieldName(shape.name, field.name)).has(Kinship::Unique)) {
        const Value& usual = payload.field(position);
        payload.setField(position,
                         kind == Kind::Uuid
                             ? Value::uuid(Uuid::derive(usual.asUuid().low, static_cast<std::uint64_t>(elders)))
                             : Value::string(fmt::format("{}-{}", usual.asText(), elders + 1)));
      }
    }
    return payload;
  }

  /// When something other than an idle tick is next due.
  [[nodiscard]] Instant nextBusiness(const Subject& subject) const {
    const Facts& facts = system_.factsOf(subject.program());
    const auto isIdle = [&](const ArmedTimer& timer) { return facts.isIdle(timer); };
    if (std::ranges::none_of(subject.instance->timers, isIdle)) return subject.instance->wakeAt();
    Instance quiet = *subject.instance;
    boost::range::remove_erase_if(quiet.timers, isIdle);
    return quiet.wakeAt();
  }

  [[nodiscard]] bool givesUpOnAService(Instant moment) const {
    return std::ranges::any_of(world_.subjects, [&](const Subject& subject) {
      for (const auto& [number, call] : subject.instance->calls) {
        if (call.expiresAt == moment && !system_.factsOf(subject.programOf(call)).of(call.command).betweenSagas)
          return true;
      }
      return false;
    });
  }

  void passTime() {
    Instant next = never;
    Instant tick = never;
    bool anyLive = false;
    for (const Subject& subject : world_.subjects) {
      next = std::min(next, nextBusiness(subject));
      tick = std::min(tick, subject.instance->wakeAt());
      anyLive = anyLive || isLive(subject.instance->status());
    }
    const auto advance = [&](Instant until, bool isMishap) {
      if (until > world_.now && inRange(until))
        add({.kind = Move::Kind::Advance, .isMishap = isMishap, .until = until});
    };
    if (next != never) {
      advance(next, givesUpOnAService(next));
      const Duration margin = next - world_.now > std::chrono::seconds{1} ? Duration{1'000'000} : Duration{1000};
      if (anyLive && system_.timingMatters()) advance(next - margin, true);
      return;
    }
    advance(tick, false);
    if (anyLive && system_.longestPause()) {
      choices_.incomplete = true;
      advance(world_.now + *system_.longestPause(), true);
    }
  }

  const System& system_;
  const World& world_;
  bool mayGoWrong_;
  Choices choices_;
};

}  // namespace

bool awaitsLateAnswer(const Instance& instance, Number number, const CallRecord& call) {
  if (call.delivery != Delivery::Stopped || call.succeeded || call.refused || call.request.isNone()) return false;
  if (call.role != CallRole::Undo) return true;
  const CallRecord* reversed = instance.calls.find(call.partner);
  return reversed != nullptr && reversed->partner == number && reversed->undo != UndoState::Done;
}

Choices choicesIn(const System& system, const World& world) { return Chooser{system, world}.choose(); }

}  // namespace skald::verify
