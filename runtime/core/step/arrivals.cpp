#include "runtime/core/step/arrivals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/answers.hpp"
#include "runtime/core/step/handlers.hpp"
#include "runtime/core/step/markers.hpp"
#include "runtime/core/step/requests.hpp"
#include "runtime/core/step/runs.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"

namespace skald::stepping {
namespace {

/// The highest version's declaration of a message that some version routes.
std::pair<const MessageType*, const Route*> declarationOf(const Turn& turn, std::string_view wireName) {
  for (std::size_t version = turn.versions.programs.size(); version-- > 0;) {
    const Program& program = *turn.versions.programs[version];
    for (const Route& route : program.routes) {
      if (program.messages[route.message].wireName == wireName) return {&program.messages[route.message], &route};
    }
  }
  return {};
}

/// One message on its way into an instance, for the first time or from among the deferred ones.
class Offer {
 public:
  Offer(Turn& turn, const Arrival& arrival, bool wasDeferred)
      : turn_{turn}, message_{*arrival.message}, known_{arrival}, wasDeferred_{wasDeferred} {}

  Verdict decide() {
    if (const auto why = barUndoneCall(turn_, message_)) {
      turn_.reason = *why;
      return {Outcome::Ignored};
    }
    if (const auto call = message_.undoes.empty() ? std::nullopt : turn_.instance.markers.find(message_.undoes);
        call && call->run != turn_.instance.run) {
      return rejected({"run_ended", "the call that this undoes belongs to an earlier run of the key"});
    }
    if (turn_.instance.run == 0) return toMissingInstance();
    const auto reading = readWith(*turn_.program);
    if (!reading) return isOver() ? toMissingInstance() : rejected(reading.problem());
    if (!*reading) return untaken({}, nullptr);
    if (turn_.instance.erased) return toErasedInstance(**reading);
    return toState(**reading);
  }

  /// The message as it is to be kept.
  [[nodiscard]] Deferred entry() const {
    if (known_.decodedBy != turn_.program || turn_.instance.run == 0) return {known_.message};
    return {known_.message, known_.type, known_.payload};
  }

 private:
  /// Gives nothing if that version does not know the message.
  Result<std::optional<Reading>> readWith(const Program& program) {
    if (known_.decodedBy != &program) {
      const auto type = program.messageNamed(message_.type);
      if (!type) return std::optional<Reading>{};
      auto payload = decodeJson(program, program.messages[*type].shape, message_.data);
      if (!payload) return payload.problem();
      known_.decodedBy = &program;
      known_.type = *type;
      known_.payload = std::move(*payload);
    }
    return std::optional{Reading{known_.type, known_.payload}};
  }

  [[nodiscard]] bool isOver() const { return turn_.program->reusable && turn_.isFinished(); }

  std::optional<Verdict> tryToStart() {
    const Program& version = turn_.versions.current();
    const auto reading = readWith(version);
    if (!reading) return rejected(reading.problem());
    return *reading ? startRun(turn_, version, **reading) : std::nullopt;
  }

  Verdict toMissingInstance() {
    if (auto verdict = tryToStart()) return *verdict;
    const Route* route = declarationOf(turn_, message_.type).second;
    const Missing policy = route != nullptr ? route->missing : Missing::Reject;
    if (policy == Missing::Defer) {
      return {.outcome = Outcome::Deferred, .expiresAt = std::min(known_.heldUntil, turn_.now + route->patience)};
    }
    if (policy == Missing::Ignore) {
      turn_.reason = "no running instance";
      return {Outcome::Ignored};
    }
    if (turn_.instance.run != 0) return rejected(illegalTransition(turn_, message_.type, {}));
    const bool guarded = known_.decodedBy != nullptr && startsOn(*known_.decodedBy, known_.type);
    return rejected({"instance_not_found",
                     guarded ? fmt::format("no `start on {}` of {} fits this one", message_.type, turn_.program->saga)
                             : fmt::format("no running {} matches this {}", turn_.program->saga, message_.type)});
  }

  /// No handler can run without the data.
  Verdict toErasedInstance(const Reading& reading) {
    if (startsOn(*turn_.program, reading.type)) return untaken({}, &reading);
    const auto chosen = choose(turn_, reading);
    if (chosen && (chosen->item == nullptr || !chosen->item->body)) return toState(reading);
    return rejected(
        {"erased", fmt::format("this {} has been erased, so it cannot handle {}", turn_.program->saga, message_.type)});
  }

  Verdict toState(const Reading& reading) {
    if (turn_.instance.isBusy()) {
      const bool onlyStarts = startsOn(*turn_.program, reading.type) && !turn_.program->reusable &&
                              std::ranges::none_of(turn_.program->states, [&](const State& state) {
                                return std::ranges::any_of(state.items, [&](const Item& item) {
                                  return std::ranges::count(item.messages, reading.type) > 0;
                                });
                              });
      return onlyStarts ? repeatStart(turn_, reading) : Verdict{Outcome::Deferred};
    }
    const auto chosen = choose(turn_, reading);
    if (!chosen) return rejected(chosen.problem());
    const Choice& choice = *chosen;
    if (choice.item == nullptr || (choice.defers() && turn_.isFinished())) return untaken(choice, &reading);
    if (isOver() && choice.state == rootState) {
      if (auto verdict = tryToStart()) return *verdict;
    }
    if (choice.alreadyHeld != nullptr && *choice.alreadyHeld == reading.payload && !isCommand(reading)) {
      return {Outcome::Duplicate};
    }
    if (choice.item->body == std::nullopt) traceItem(turn_, choice.state, *choice.item);
    if (choice.defers()) return {.outcome = Outcome::Deferred, .expiresAt = never, .conditional = choice.conditional};
    if (choice.is(ItemKind::Ignore)) return {Outcome::Ignored};
    if (choice.is(ItemKind::Reject)) return rejected(illegalTransition(turn_, message_.type, choice));
    const auto problem = transact(turn_, {}, [&] {
      openRequest(turn_, reading.type, message_);
      return handle(turn_, choice, reading);
    });
    return problem ? rejected(*problem) : Verdict{};
  }

  Verdict untaken(const Choice& choice, const Reading* reading) {
    if (isOver()) return toMissingInstance();
    if (reading != nullptr && startsOn(*turn_.program, reading->type) && !wasDeferred_) {
      return repeatStart(turn_, *reading);
    }
    if (wasDeferred_ && !turn_.isFinished()) return {.outcome = Outcome::Deferred, .conditional = choice.conditional};
    return rejected(illegalTransition(turn_, message_.type, choice));
  }

  [[nodiscard]] bool isCommand(const Reading& reading) const {
    return turn_.program->messages[reading.type].kind == MessageKind::Command;
  }

  Turn& turn_;
  const Message& message_;
  Arrival known_;
  bool wasDeferred_;
};

/// True if the message has been here before and is answered from its marker.
bool answerRepeat(Turn& turn, const Arrival& arrival) {
  const Message& message = *arrival.message;
  const std::optional<Marker> marker = turn.instance.markers.find(message.id);
  if (!marker) return false;
  // A saga delivers a command again only when the dead letter of its call is replayed.
  const bool replayed = arrival.replayed || (!message.saga.empty() && message.attempt > 1);
  const bool wasHeld = arrival.heldUntil != never;
  if (!marker->undone && marker->outcome == Outcome::Rejected && (replayed || wasHeld)) return false;

  const bool barred = marker->undone && marker->error == barredCall();
  turn.decision.outcome = barred ? Outcome::Rejected : Outcome::Duplicate;
  turn.decision.error = marker->error;
  const bool isAnsweredByOutbox = !message.saga.empty() || !message.returnAddress.empty();
  if (barred) {
    if (isAnsweredByOutbox) respond(turn, message, {.error = barredCall().message});
    return true;
  }
  turn.decision.earlier = marker;
  if (marker->response && isAnsweredByOutbox) respond(turn, message, *marker->response);
  return true;
}

/// Of a message that answers no call. One that a waiting room passes on was checked on its way in.
bool exceedsAuthority(const Arrival& arrival) {
  const Authority* authority = arrival.message->authority.get();
  if (authority == nullptr || arrival.decodedBy == nullptr) return false;
  const bool isReply = arrival.decodedBy->messages[arrival.type].kind == MessageKind::Reply;
  return isReply ? authority->services.has_value() : !authority->sends;
}

void answerUntakenCommand(Turn& turn, const Verdict& verdict) {
  const Message& message = *turn.cause;
  const MessageType* type = declarationOf(turn, message.type).first;
  if (type == nullptr || type->kind != MessageKind::Command) return;
  if (verdict.error) return respond(turn, message, {.error = verdict.error->message});
  if (type->returns.empty() || !message.undoes.empty()) return respond(turn, message, {});
  respond(turn, message, {.error = fmt::format("{} ignored {}", turn.program->saga, type->name)});
}

}  // namespace

void conclude(Turn& turn, const Verdict& verdict) {
  const Message& message = *turn.cause;
  if (verdict.error) {
    // Only the dead letter may quote the payload.
    turn.reason = verdict.error->code == "invalid_data" ? "its data does not fit" : verdict.error->message;
    turn.emit(effect::Bury{turn.cause, *verdict.error});
  }
  if (verdict.outcome != Outcome::Applied) turn.audit(verdict.outcome);
  if (!message.replyTo.empty()) return;

  if (verdict.outcome == Outcome::Rejected || verdict.outcome == Outcome::Ignored) answerUntakenCommand(turn, verdict);
  if (verdict.outcome == Outcome::Applied && !message.undoes.empty() &&
      turn.instance.markers.contains(message.undoes)) {
    editMarker(turn, message.undoes, [](Marker& marker) { marker.undone = true; });
  }
  remember(turn, message.id, verdict.outcome, verdict.error);
}

void receive(Turn& turn, const Arrival& arrival) {
  beginCause(turn, arrival.message);
  if (answerRepeat(turn, arrival)) return;
  const bool comesFromSender = !arrival.replayed && arrival.heldUntil == never;
  if ((comesFromSender && turn.refuseIfStale(arrival.message->ifRevision)) || receiveUnaddressedReply(turn, arrival))
    return;
  if (exceedsAuthority(arrival)) {
    return turn.refuse({"forbidden", fmt::format("{} answers no open call, and the token may not send it otherwise",
                                                 arrival.message->type)});
  }
  if (turn.instance.markers.contains(arrival.message->id)) {
    editMarker(turn, arrival.message->id, [](Marker& marker) { marker.response.reset(); });
  }

  Offer offer{turn, arrival, arrival.heldUntil != never};
  const Verdict verdict = offer.decide();
  if (verdict.outcome == Outcome::Deferred) {
    if (!hasRoomToDefer(turn.instance, *arrival.message)) {
      return turn.refuse({"overloaded", fmt::format("too many messages are waiting for this {}", turn.program->saga)});
    }
    Deferred entry = offer.entry();
    entry.expiresAt = verdict.expiresAt.value_or(arrival.heldUntil);
    defer(turn, std::move(entry));
  }
  conclude(turn, verdict);
  turn.decision.outcome = verdict.outcome;
  turn.decision.error = verdict.error;
}

Verdict offerDeferredMessage(Turn& turn, Deferred& entry) {
  const Arrival arrival{.message = entry.message,
                        .decodedBy = entry.type ? turn.program : nullptr,
                        .type = entry.type.value_or(MessageId{}),
                        .payload = entry.payload,
                        .heldUntil = entry.expiresAt};
  Offer offer{turn, arrival, true};
  Verdict verdict = offer.decide();
  if (verdict.outcome != Outcome::Deferred) {
    conclude(turn, verdict);
  } else if (!entry.type) {
    Deferred decoded = offer.entry();
    entry.type = decoded.type;
    entry.payload = std::move(decoded.payload);
  }
  return verdict;
}

}  // namespace skald::stepping
