#include "runtime/core/step/erasure.hpp"

#include <fmt/core.h>

#include "runtime/core/step/arrivals.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/replies.hpp"
#include "runtime/core/step/requests.hpp"

namespace skald::stepping {
namespace {

/// A call with no record counts as one that has succeeded, so only the others need to stay.
void stripCalls(Turn& turn) {
  Instance& instance = turn.instance;
  forCallsFrom(instance, 0, [&](Number number, const CallRecord& call) {
    if (call.succeeded) return turn.calls.drop(number);
    CallRecord stripped{.role = call.role,
                        .version = call.version,
                        .command = call.command,
                        .site = call.site,
                        .refused = call.refused,
                        .undoOwed = call.undoOwed};
    *turn.calls.edit(number) = std::move(stripped);
  });
  instance.erasedBelow = instance.firstUndoable = instance.nextNumber;
}

void stripMarkers(Markers& markers) {
  const Markers before = markers;
  for (const auto& entry : before.log()) {
    Marker marker = Markers::markerIn(entry);
    const bool hasReply = marker.response && (!marker.response->type.empty() || marker.response->error);
    const bool hasError = marker.error && marker.error != barredCall();
    if (hasReply) marker.response = Response{.error = "the reply has been erased"};
    if (hasError) marker.error->message = "the details have been erased";
    if (hasReply || hasError) markers.set(Markers::idIn(entry), marker);
  }
}

}  // namespace

std::optional<std::string> objectionToErasing(const Turn& turn, Repair::Waive waive) {
  const Instance& instance = turn.instance;
  if (!turn.isFinished()) return "it has not finished";
  for (const auto& [number, call] : instance.calls) {
    const std::string& name = turn.commandOf(call).name;
    if (call.isBeingDelivered()) return fmt::format("it is still delivering {}", name);
    if (waive == Repair::Waive::Nothing && number >= instance.erasedBelow && call.isUndoneUnanswered()) {
      return fmt::format("{} was undone but never answered, and a late success would need another undo; use `force`",
                         name);
    }
  }
  if (instance.deferred.empty() || waive == Repair::Waive::AnswersAndHeldMessages) return std::nullopt;
  return "it holds messages for the next run of its key; use `force`";
}

void eraseData(Turn& turn) {
  Instance& instance = turn.instance;
  instance.erased = true;
  instance.data.assign(instance.data.size(), Value{});
  instance.conversationId.clear();
  instance.lineage = {};
  for (StartedDeadline& deadline : instance.deadlines) deadline.lineage = {};
  for (ActiveState& frame : instance.active) frame.joins.clear();
  instance.timers.clear();
  instance.deferred = {};
  instance.deferredBytes = 0;
  instance.sieves = {};
  stripCalls(turn);
  stripMarkers(instance.markers);
  instance.restoreAlarms();
}

void receiveAfterErasure(Turn& turn, const Answer& answer, const CallRecord& call) {
  turn.decision.outcome = Outcome::Ignored;
  if (answer.message->error) return;
  const auto reply = readReply(turn, call, *answer.message);
  if (!reply) return turn.refuse(reply.problem());
  if (!reply->success) return;

  const MessageType& command = turn.commandOf(call);
  const bool needsUndo = call.undoOwed;
  turn.calls.drop(answer.call);
  if (!needsUndo) {
    turn.reason = "late answer";
    return turn.audit(Outcome::Ignored, command.wireName);
  }
  turn.decision.outcome = Outcome::Rejected;
  turn.decision.error =
      Problem{"erased", fmt::format("{} succeeded after its instance was erased, so undo it by hand", command.name)};
  conclude(turn, {.outcome = Outcome::Rejected, .error = turn.decision.error});
}

}  // namespace skald::stepping
