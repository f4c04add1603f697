#include "tools/verify/search/play.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/mix.hpp"
#include "runtime/core/step.hpp"
#include "runtime/engine/envelopes.hpp"
#include "runtime/engine/jobs/routing.hpp"
#include "runtime/engine/lookups.hpp"
#include "tools/verify/search/limits.hpp"

namespace skald::verify {
namespace {

constexpr std::size_t mostStepsAtOneTime = 2000;
/// That of a test's engine, so that `newId()` gives the same ids in both.
constexpr std::uint64_t engineSeed = mix(1, 0);

class Player {
 public:
  Player(const System& system, const World& world, const Move& move, Sightings& sightings, Chronicle* chronicle)
      : system_{system}, before_{world}, move_{move}, sightings_{sightings}, chronicle_{chronicle}, played_{world} {}

  Played play() {
    world_.mishaps += (move_.isMishap ? 1U : 0U) + (move_.hold ? 1U : 0U);
    begin();
    if (!settle()) {
      played_.findings.push_back({model::Flaw::FailedStep, std::string{endlessWithoutTime}});
      return std::move(played_);
    }
    while (!world_.subjects.empty() && isBlank(*world_.subjects.back().instance)) world_.subjects.pop_back();
    world_.watch.observe(world_.subjects);
    played_.findings = world_.watch.inspect(world_.subjects, letters_);
    if (played_.changed) applyBounds(system_, before_, move_, played_, sightings_);
    return std::move(played_);
  }

 private:
  static bool isBlank(const Instance& instance) {
    return instance.run == 0 && instance.deferred.empty() && instance.markers.size() == 0;
  }

  void begin() {
    switch (move_.kind) {
      case Move::Kind::Send: return send();
      case Move::Kind::Answer:
      case Move::Kind::Fail: return answer();
      case Move::Kind::Advance:
        world_.now = move_.until;
        played_.changed = true;
        return;
      case Move::Kind::Release: played_.changed = true; return arrive(std::exchange(world_.held, nullptr));
      case Move::Kind::Retry: advance(move_.subject, Repair{.action = Repair::Action::Retry, .actor = "test"}); return;
      case Move::Kind::Migrate:
        advance(move_.subject, Migrate{world_.subjects[move_.subject].versions->programs.back()->version, "test"});
        return;
      case Move::Kind::Replay: advance(move_.subject, Resume{move_.call, "operator"}); return;
    }
  }

  std::shared_ptr<Message> given() {
    auto message = std::make_shared<Message>();
    message->id = fmt::format("m-{}", ++world_.messagesGiven);
    if (move_.payload.isNone()) return message;
    const MessageType& type = move_.program->messages[move_.message];
    message->type = type.wireName;
    message->data.clear();
    appendJson(message->data, *move_.program, type.shape, move_.payload);
    if (!move_.actor.isNone()) message->actor = move_.actor.asText();
    return message;
  }

  [[nodiscard]] bool isPossible(const Message& message, const Subject& subject) const {
    return system_.factsOf(subject.program())
        .assumptions.allow(message, subject.hasRun() ? subject.instance.get() : nullptr, world_.now);
  }

  void answer() {
    const auto message = given();
    message->replyTo = "call";
    if (move_.kind == Move::Kind::Fail) message->error = CallError{"permanent failure"};
    if (isPossible(*message, world_.subjects[move_.subject])) advance(move_.subject, Answer{message, move_.call});
  }

  void send() {
    const MessagePointer message = given();
    const std::vector<Delivery> deliveries = deliveriesOf(message);
    const auto possible = [&](const Delivery& one) { return isPossible(*message, world_.subjects[one.subject]); };
    if (!std::ranges::all_of(deliveries, possible)) return;
    for (const Delivery& delivery : deliveries) advance(delivery.subject, delivery.arrival);
  }

  struct Delivery {
    std::size_t subject = 0;
    Arrival arrival;
  };

  std::vector<Delivery> deliveriesOf(const MessagePointer& message) {
    std::vector<Delivery> deliveries;
    for (const Catalog::Listener& listener : system_.catalog().topics().at(message->type).listeners) {
      Result<Destination> destination = routeWithin(listener, message);
      if (!destination) {
        refuse(*message, destination.problem());
        continue;
      }
      const std::size_t known = deliveries.size();
      for (std::size_t index = 0; destination->lookup && index < world_.subjects.size(); ++index) {
        if (holds(world_.subjects[index], *destination->lookup)) deliveries.push_back({index, destination->arrival});
      }
      if (deliveries.size() > known) continue;
      deliveries.push_back({subjectAt(*destination, *listener.saga), std::move(destination->arrival)});
    }
    return deliveries;
  }

  /// Of several versions' routes, the one that counts is that of the instance.
  [[nodiscard]] Result<Destination> routeWithin(const Catalog::Listener& listener,
                                                const MessagePointer& message) const {
    if (!listener.routesDiffer) return route(listener, message);
    for (const Subject& subject : world_.subjects) {
      const auto own = std::ranges::find(listener.declarations, &subject.program(), &Catalog::Declaration::program);
      if (subject.hasRun() && own != listener.declarations.end()) return route({listener.saga, {*own}}, message);
    }
    return route(listener, message);
  }

  static bool holds(const Subject& subject, const IndexKey& value) {
    return std::ranges::any_of(indexEntriesOf(*subject.versions, *subject.instance),
                               [&](const IndexEntry& entry) { return entry.live && entry.key == value; });
  }

  std::size_t subjectAt(Destination& destination, const Versions& versions) {
    std::vector<Subject>& subjects = world_.subjects;
    for (std::size_t index = 0; index < subjects.size(); ++index) {
      if (*subjects[index].address == destination.address) return index;
    }
    const std::uint64_t serial = subjects.empty() ? 1 : subjects.back().instance->serial + 1;
    auto instance = std::make_shared<Instance>(Instance{.serial = serial, .seed = mix(engineSeed, serial)});
    instance->key = std::move(destination.key);
    subjects.push_back(
        {std::make_shared<const Address>(std::move(destination.address)), &versions, std::move(instance)});
    return subjects.size() - 1;
  }

  /// The caller of a command that fits no instance learns it as a failure.
  void refuse(const Message& message, const Problem& problem) {
    if (message.attempt == 0) return;
    inTransit_.push_back(
        std::make_shared<const Message>(Message{.replyTo = message.id, .error = CallError{problem.message}}));
  }

  void arrive(const MessagePointer& message) {
    if (message->replyTo.empty()) {
      for (const Delivery& delivery : deliveriesOf(message)) advance(delivery.subject, delivery.arrival);
      return;
    }
    const Sender caller = *senderOfId(message->replyTo);
    for (std::size_t index = 0; index < world_.subjects.size(); ++index) {
      if (world_.subjects[index].instance->serial == caller.serial) advance(index, Answer{message, caller.number});
    }
  }

  /// False if the sagas never come to rest.
  bool settle() {
    for (std::size_t next = 0; steps_ < mostStepsAtOneTime;) {
      if (next < inTransit_.size()) {
        const MessagePointer message = inTransit_[next++];
        if (message->id.empty() || !holdsBack(message)) arrive(message);
        continue;
      }
      const std::size_t stepsBefore = steps_;
      for (std::size_t index = 0; index < world_.subjects.size(); ++index) {
        if (world_.subjects[index].instance->wakeAt() <= world_.now) advance(index, Wake{});
      }
      if (steps_ == stepsBefore) return true;
    }
    return false;
  }

  bool holdsBack(const MessagePointer& message) {
    const bool held = move_.hold == played_.carried++;
    if (chronicle_ != nullptr) chronicle_->carried(*message, held);
    if (held) world_.held = message;
    return held;
  }

  void advance(std::size_t index, const Input& input) {
    ++steps_;
    ++sightings_.steps;
    Subject& subject = world_.subjects[index];
    auto instance = std::make_shared<Instance>(*subject.instance);
    const Decision decision = step(*subject.versions, *instance, input, {world_.now, nullptr, true});
    if (decision.refused && std::holds_alternative<Migrate>(input))
      letters_.push_back(failedMigration(decision.error->message));
    const auto* arrival = std::get_if<Arrival>(&input);
    // No event comes again under its id, and its marker would only make the instance slower to copy.
    const bool isEvent = arrival != nullptr && arrival->decodedBy != nullptr &&
                         arrival->decodedBy->messages[arrival->type].kind != MessageKind::Command;
    if (isEvent) instance->markers.erase(arrival->message->id);
    const bool inert = isEvent && decision.outcome != Outcome::Applied && decision.outcome != Outcome::Deferred;
    played_.changed = played_.changed || !inert;
    subject.instance = std::move(instance);

    Envelopes envelopes{*subject.address, *subject.instance, world_.now};
    for (const Effect& effect : decision.effects) {
      std::visit([&](const auto& one) { this->carryOut(one, subject, envelopes); }, effect);
    }
    if (chronicle_ != nullptr) chronicle_->stepped(subject, decision);
    if (!inert && subject.hasRun()) releaseWaiting(index);
  }

  void releaseWaiting(std::size_t taker) {
    for (Subject& waiting : world_.subjects) {
      if (waiting.hasRun() || waiting.instance->deferred.empty() || !isWaitingRoom(*waiting.address)) continue;
      const auto entries = indexEntriesOf(*world_.subjects[taker].versions, *world_.subjects[taker].instance);
      const auto isTaken = [&](const IndexEntry& entry) {
        return entry.live && waitingRoomOf(entry.key) == *waiting.address;
      };
      if (std::ranges::none_of(entries, isTaken)) continue;
      const auto full = std::exchange(waiting.instance,
                                      std::make_shared<const Instance>(Instance{.serial = waiting.instance->serial}));
      for (const auto& [position, held] : full->deferred) {
        advance(taker, Arrival{.message = held.message, .heldUntil = held.expiresAt});
      }
    }
  }

  static void carryOut(const auto& /*effect*/, const Subject& /*subject*/, Envelopes& /*envelopes*/) {}

  void carryOut(const effect::Dispatch& dispatch, const Subject& /*subject*/, Envelopes& envelopes) {
    if (!system_.factsOf(*dispatch.program).of(dispatch.command).betweenSagas) return;
    world_.watch.noteSent(*inTransit_.emplace_back(envelopes.command(dispatch)));
  }

  void carryOut(const effect::Withdraw& withdraw, const Subject& subject, Envelopes& /*envelopes*/) {
    if (world_.held && senderOfId(world_.held->id) == Sender{subject.instance->serial, withdraw.number})
      world_.held.reset();
  }

  void carryOut(const effect::Publish& event, const Subject& /*subject*/, Envelopes& envelopes) {
    if (system_.factsOf(*event.program).of(event.event).betweenSagas) inTransit_.push_back(envelopes.event(event));
  }

  void carryOut(const effect::Respond& respond, const Subject& /*subject*/, Envelopes& envelopes) {
    if (respond.number != 0) inTransit_.push_back(envelopes.answer(respond));
  }

  void carryOut(const effect::Fault& fault, const Subject& subject, Envelopes& envelopes) {
    if (!system_.hearsFaults() && !fault.command.request.isNone()) return;
    const MessagePointer command = envelopes.command(fault.command);
    letters_.push_back({*subject.address, command, fault.problem});
    if (system_.hearsFaults()) inTransit_.push_back(envelopes.faultEvent(fault, *command));
  }

  void carryOut(const effect::Bury& letter, const Subject& subject, Envelopes& /*envelopes*/) {
    if (letter.problem.code == "step_failed" || !letter.message->saga.empty()) {
      letters_.push_back({*subject.address, letter.message, letter.problem});
    }
  }

  void carryOut(const effect::Audit& audit, const Subject& subject, Envelopes& /*envelopes*/) {
    if (audit.outcome != Outcome::Rejected || !audit.cause) return;
    if (audit.label == migrationLabel) return letters_.push_back(failedMigration(audit.reason));
    const std::tuple<const Program*, std::string_view, std::string_view> seen{&subject.program(), audit.cause->type,
                                                                              audit.to};
    if (!sightings_.rejections.contains(seen)) sightings_.rejections.emplace(seen);
  }

  void carryOut(const effect::Reached& part, const Subject& /*subject*/, Envelopes& /*envelopes*/) {
    using enum effect::Reached::Part;
    if (part.part != Item && part.part != Start && part.part != Timer && part.part != Deadline) return;
    sightings_.reached.insert({part.program, part.part, part.state, part.index});
  }

  const System& system_;
  const World& before_;
  const Move& move_;
  Sightings& sightings_;
  Chronicle* chronicle_;
  Played played_;
  World& world_ = played_.world;
  std::vector<MessagePointer> inTransit_;
  std::vector<Buried> letters_;

  std::size_t steps_ = 0;
};

}  // namespace

void Sightings::takeFrom(Sightings& other) {
  reached.merge(other.reached);
  rejections.merge(other.rejections);
  repeatedCalls.merge(other.repeatedCalls);
  boundsMet.merge(other.boundsMet);
  steps += std::exchange(other.steps, 0);
}

Played play(const System& system, const World& world, const Move& move, Sightings& sightings, Chronicle* chronicle) {
  return Player{system, world, move, sightings, chronicle}.play();
}

}  // namespace skald::verify
