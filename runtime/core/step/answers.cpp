#include "runtime/core/step/answers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/arrivals.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/compensation.hpp"
#include "runtime/core/step/delivery.hpp"
#include "runtime/core/step/erasure.hpp"
#include "runtime/core/step/handlers.hpp"
#include "runtime/core/step/markers.hpp"
#include "runtime/core/step/replies.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"
#include "runtime/core/step/undos.hpp"

namespace skald::stepping {
namespace {

constexpr std::string_view faultLabel = "Fault";

bool concludesWith(const State& state, bool success) {
  return std::ranges::any_of(state.items, [&](const Item& item) {
    return item.kind == ItemKind::Settled || (success && item.kind == ItemKind::Done);
  });
}

/// Offers the reply to an open call to the states, which uses up its payload.
Verdict offerReply(Turn& turn, Number number, Reply& reply) {
  if (turn.instance.isBusy()) return {Outcome::Deferred};
  const CallRecord& call = *turn.instance.calls.find(number);
  const std::string_view label = reply.label;
  Reading reading{reply.type.value_or(MessageId{}), std::move(reply.payload), turn.requestOf(call)};
  const auto chosen = reply.type ? choose(turn, reading) : Choice{};
  if (!chosen) return rejected(chosen.problem());
  const Choice& choice = *chosen;
  if (choice.item != nullptr && !choice.item->body) traceItem(turn, choice.state, *choice.item);
  if (choice.defers()) return {Outcome::Deferred};
  const bool expected = choice.item != nullptr || !reply.type || concludesWith(turn.state(call.owner), reply.success);
  if (!expected || choice.is(ItemKind::Reject)) return rejected(illegalTransition(turn, label, choice));

  if (!reply.type) turn.reason = "acknowledged";
  if (choice.is(ItemKind::Ignore)) turn.reason = "ignored by the state, but it settles its call";
  const auto problem = transact(turn, label, [&] {
    settleCall(turn, number, reply.success ? Taken::Success : Taken::Rejection);
    return choice.item != nullptr && choice.item->body ? handle(turn, choice, std::move(reading)) : std::nullopt;
  });
  if (problem) return rejected(*problem);
  return {choice.is(ItemKind::Ignore) ? Outcome::Ignored : Outcome::Applied};
}

void recordSuccess(Turn& turn, Number number, CallRecord& call, Reply& reply) {
  call.succeeded = true;
  call.failures.clear();
  if (call.role == CallRole::Undo) return undoSucceeded(turn, number);
  if (Tally* tally = editTally(turn, number, call)) tally->succeeded = true;
  if (call.role == CallRole::Send) return;
  call.result = std::move(reply.result);
  call.resultPosition = reply.position;
  undoAfterSuccess(turn, number, call);
}

void recordRejection(Turn& turn, Number number, CallRecord& call, std::string_view label) {
  call.refused = true;
  if (call.role == CallRole::Call) return undoAfterRejection(turn, number, call);
  if (call.role == CallRole::Send || call.faulted) return;
  const std::string error = fmt::format("rejected with {}", label);
  giveUp(turn, number, call, {"undo_rejected", error});
  undoFailed(turn, number, error);
}

/// Records the verdict on a reply to an open call, unless its step has.
void concludeReply(Turn& turn, Number number, const Verdict& verdict) {
  if (verdict.outcome == Outcome::Deferred) defer(turn, {.message = turn.cause, .call = number});
  if (verdict.outcome == Outcome::Deferred || verdict.outcome == Outcome::Rejected) conclude(turn, verdict);
  turn.decision.outcome = verdict.outcome;
  turn.decision.error = verdict.error;
}

void receiveReply(Turn& turn, const Answer& answer, const CallRecord& known) {
  const Number number = answer.call;
  auto reply = readReply(turn, known, *answer.message);
  if (!reply) return turn.refuse(reply.problem());
  const std::string_view label = reply->label;
  const bool waiting = known.role == CallRole::Call && known.open;
  if (reply->success ? known.succeeded : known.refused) {
    if (answer.replayed && waiting) return concludeReply(turn, number, offerReply(turn, number, *reply));
    turn.decision.outcome = Outcome::Duplicate;
    return;
  }
  if (known.succeeded) {
    turn.decision.outcome = Outcome::Ignored;
    turn.reason = "the call has already succeeded";
    return turn.audit(Outcome::Ignored, label);
  }

  // After a rejection, the state is given that; a success from another attempt is only undone.
  const bool forState = waiting && !known.refused;
  const bool late = known.role == CallRole::Call && !forState;
  turn.decision.changed = true;
  CallRecord& call = *editCall(turn, number);
  stopDelivery(turn, number, call);
  if (reply->success) {
    recordSuccess(turn, number, call, *reply);
  } else {
    recordRejection(turn, number, call, label);
  }
  if (forState) return concludeReply(turn, number, offerReply(turn, number, *reply));
  dropIfSpent(turn, number);
  turn.reason = late ? "late answer" : reply->type ? "" : "acknowledged";
  concludeAnswer(turn, label);
}

void failForGood(Turn& turn, Number number, Problem problem) {
  CallRecord& call = *editCall(turn, number);
  const std::string error = problem.message;
  turn.reason = fmt::format("{} failed: {}", turn.commandOf(call).name, error);
  giveUp(turn, number, call, std::move(problem));
  turn.decision.changed = true;
  if (call.role != CallRole::Call) {
    if (call.role == CallRole::Undo) undoFailed(turn, number, error);
    return concludeAnswer(turn, faultLabel);
  }
  if (turn.instance.isBusy()) turn.audit(Outcome::Deferred, faultLabel);
  if (turn.instance.isBusy() || offerFault(turn, number).outcome == Outcome::Deferred) defer(turn, {.call = number});
}

void receiveFailure(Turn& turn, Number number, const Message& message) {
  const CallRecord& known = *turn.instance.calls.find(number);
  const CallError& error = *message.error;
  const bool meansLatest = message.attempt == 0 || (known.accepted && message.attempt == unleasedAttempt);
  const bool current = known.delivery == Delivery::Out && (meansLatest || message.attempt == known.attempt);
  if (!current && (error.transient || !known.isBeingDelivered())) {
    const bool counted = known.faulted || known.isBeingDelivered();
    turn.decision.outcome = counted ? Outcome::Duplicate : Outcome::Ignored;
    return;
  }
  CallRecord& call = *editCall(turn, number);
  const std::uint32_t attempt = call.attempt;
  if (!retryAfterFailure(turn, number, call, error)) {
    return failForGood(turn, number,
                       {error.transient ? "retries_exhausted" : "permanent_failure", clipped(error.message)});
  }
  turn.reason = fmt::format("attempt {} failed: {}", attempt, clipped(error.message));
  turn.audit(Outcome::Applied, turn.commandOf(call).wireName);
}

}  // namespace

void receive(Turn& turn, const Answer& answer) {
  beginCause(turn, answer.message, answer.call);
  if (answer.onlyAccepts) return noteAcceptance(turn, answer.call, answer.message->attempt);
  const CallRecord* call = turn.instance.calls.find(answer.call);
  const Authority* authority = answer.message->authority.get();
  if (call != nullptr && authority != nullptr && !authority->serves(turn.commandOf(*call).service)) {
    return turn.refuse(
        {"forbidden", fmt::format("this answers a call to the service `{}`, which the token does not work for",
                                  turn.commandOf(*call).service)});
  }
  if (call != nullptr && answer.call < turn.instance.erasedBelow) return receiveAfterErasure(turn, answer, *call);
  if (call != nullptr && call->delivery != Delivery::Queued) {
    const bool isRepeat = call->succeeded || call->refused || answer.replayed;
    if (!isRepeat && turn.refuseIfStale(answer.message->ifRevision)) return;
    return answer.message->error ? receiveFailure(turn, answer.call, *answer.message)
                                 : receiveReply(turn, answer, *call);
  }
  if (call != nullptr || answer.call >= turn.instance.nextNumber) {
    return turn.refuse({"unknown_call", "no call with this id has been made"});
  }
  // Its record is gone, so it has succeeded.
  const Program& program = *turn.program;
  const bool contradicts =
      answer.message->error || std::ranges::any_of(program.messages, [&](const MessageType& command) {
        return std::ranges::any_of(
            command.rejects, [&](MessageId reply) { return program.messages[reply].wireName == answer.message->type; });
      });
  turn.decision.outcome = contradicts ? Outcome::Ignored : Outcome::Duplicate;
}

void receive(Turn& turn, const Resume& resume) {
  beginCause(turn, std::make_shared<const Message>(Message{.actor = resume.actor}), resume.call);
  const CallRecord* call = turn.instance.calls.find(resume.call);
  const bool answered = call == nullptr || call->succeeded || (call->refused && call->role != CallRole::Undo);
  if (answered) return turn.refuse({"not_allowed", "the command has been answered since it failed"});
  if (!call->faulted) return turn.refuse({"not_allowed", "the command is already being delivered again"});
  if (call->request.isNone()) return turn.refuse({"not_allowed", "this undo could not be built: retry or skip it"});
  turn.reason = fmt::format("{} is delivered again", turn.commandOf(*call).name);
  if (call->role == CallRole::Undo) {
    resumeUndo(turn, resume.call);
    return concludeAnswer(turn, "replay");
  }
  if (call->role == CallRole::Call) {
    if (!call->open) return turn.refuse({"not_allowed", "the call was abandoned when its state was left"});
    settleCall(turn, resume.call, Taken::Nothing);
  }
  startDelivery(turn, resume.call, *editCall(turn, resume.call));
  turn.audit(Outcome::Applied, "replay");
}

bool receiveUnaddressedReply(Turn& turn, const Arrival& arrival) {
  if (turn.instance.run == 0 || arrival.decodedBy == nullptr) return false;
  const Program& readBy = *arrival.decodedBy;
  const bool isReply = readBy.messages[arrival.type].kind == MessageKind::Reply;
  if (!isReply && !answersACall(readBy, arrival.type)) return false;
  const std::vector<Number> fitting = callsFitting(turn, readBy, arrival.type, arrival.payload);
  if (fitting.empty() && !(isReply && answersACall(readBy, arrival.type))) return false;

  const Message& message = *arrival.message;
  if (fitting.size() == 1) {
    auto addressed = std::make_shared<Message>(message);
    addressed->replyTo = turn.instance.idOf(fitting.front()).text();
    receive(turn, Answer{std::move(addressed), fitting.front()});
    if (!turn.decision.refused) remember(turn, message.id, turn.decision.outcome, turn.decision.error);
    return true;
  }
  const Verdict verdict =
      rejected({"ambiguous_reply", fmt::format("{} has no `replyTo`, and fits {} of this {}", message.type,
                                               fitting.empty() ? "no call" : "more than one call", readBy.saga)});
  conclude(turn, verdict);
  turn.decision.outcome = verdict.outcome;
  turn.decision.error = verdict.error;
  return true;
}

Verdict offerDeferredReply(Turn& turn, const Deferred& entry) {
  const CallRecord* call = turn.instance.calls.find(entry.call);
  if (call == nullptr || !call->open) return {Outcome::Ignored};  // the undo has what it said
  auto reply = readReply(turn, *call, *entry.message);
  Verdict verdict = reply ? offerReply(turn, entry.call, *reply) : rejected(reply.problem());
  if (verdict.outcome == Outcome::Rejected) conclude(turn, verdict);
  if (verdict.outcome == Outcome::Ignored) verdict.outcome = Outcome::Applied;  // it made a step all the same
  return verdict;
}

Verdict offerFault(Turn& turn, Number number) {
  const CallRecord* call = turn.instance.calls.find(number);
  const bool stands = call != nullptr && call->open && call->faulted && call->taken == Taken::Nothing;
  if (!stands || call->succeeded || call->refused) return {Outcome::Ignored};
  const auto problem = transact(turn, faultLabel, [&] {
    settleCall(turn, number, Taken::Fault);
    return handleFault(turn, number);
  });
  if (!problem) return {};
  becomeStuck(turn, trouble::fault, faultLabel, *problem);
  return {Outcome::Deferred};
}

void expireUndo(Turn& turn, Number undo) {
  beginCause(turn, nullptr, undo);
  failForGood(turn, undo, {"undo_expired", "it had no answer in the time that its retry policy allows"});
}

}  // namespace skald::stepping
