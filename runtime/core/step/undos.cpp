#include "runtime/core/step/undos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/delivery.hpp"
#include "runtime/core/step/transaction.hpp"

namespace skald::stepping {
namespace {

void awaitUndo(Turn& turn, CallRecord& undo) {
  Compensation& compensation = *turn.instance.compensation;
  undo.open = true;
  ++compensation.awaited;
  ++laneFor(compensation.lanes, undo).busy;
}

void stopAwaiting(Turn& turn, CallRecord& undo) {
  if (!std::exchange(undo.open, false)) return;
  Compensation& compensation = *turn.instance.compensation;
  --compensation.awaited;
  --laneFor(compensation.lanes, undo).busy;
}

/// The call that an undo reverses, if that undo is the one whose fate it follows.
CallRecord* followerOf(Turn& turn, Number undo, Number call) {
  CallRecord* found = editCall(turn, call);
  return found != nullptr && found->partner == undo ? found : nullptr;
}

enum class Following : std::uint8_t { No, Unawaited, Awaited };

void sendUndo(Turn& turn, Number number, Following following) {
  CallRecord& call = *editCall(turn, number);
  const Program& program = turn.programOf(call);
  const Undo& plan = *program.sites[call.site].undo;
  const Number undoNumber = turn.takeNumber();
  CallRecord undo{.role = CallRole::Undo, .version = call.version, .command = plan.command, .site = call.site};
  undo.partner = number;
  undo.lineage = lineageOfUndo(turn, call);
  call.undoOwed = !call.succeeded;
  if (following != Following::No) {
    call.undo = UndoState::Sent;
    call.partner = undoNumber;
  }
  if (following == Following::Awaited) awaitUndo(turn, undo);
  if (turn.surroundings.trace) turn.emit(effect::Reached{&program, effect::Reached::Part::Undo, {}, call.site.index});

  try {
    Context noInstance;
    std::array<Value, 3> arguments{call.captures, call.result, call.resultPosition};
    undo.request = run(program, plan.build, arguments, noInstance);
    startDelivery(turn, undoNumber, undo);
    turn.calls.add(undoNumber, std::move(undo));
  } catch (const Failure& failure) {
    const std::string error = clipped(failure.what());
    giveUp(turn, undoNumber, undo, {"step_failed", error});
    turn.calls.add(undoNumber, std::move(undo));
    undoFailed(turn, undoNumber, error);
  }
}

}  // namespace

void launchUndo(Turn& turn, Number call) { sendUndo(turn, call, Following::Awaited); }

void undoAfterSuccess(Turn& turn, Number number, CallRecord& call) {
  if (!std::exchange(call.undoOwed, false)) return;
  switch (call.undo) {
    case UndoState::Due: return;  // it is about to go out, with the result
    case UndoState::Failed: releaseFailedUndo(turn, number, UndoState::Due); return launchUndo(turn, number);
    case UndoState::Registered: return sendUndo(turn, number, Following::Unawaited);
    case UndoState::None:
    case UndoState::Sent:
    case UndoState::Done: return sendUndo(turn, number, Following::No);
  }
}

void undoAfterRejection(Turn& turn, Number number, CallRecord& call) {
  call.undoOwed = turn.programOf(call).sites[call.site].undo.has_value();
  if (call.undo == UndoState::Failed) releaseFailedUndo(turn, number, UndoState::None);
  if (call.undo == UndoState::Registered || call.undo == UndoState::Due) call.undo = UndoState::None;
}

void undoSucceeded(Turn& turn, Number number) {
  CallRecord& undo = *editCall(turn, number);
  const Number reversed = undo.partner;
  stopAwaiting(turn, undo);
  if (Tally* tally = editTally(turn, reversed, undo)) tally->undone = true;
  if (CallRecord* call = followerOf(turn, number, reversed)) {
    if (call->undo == UndoState::Failed) releaseFailedUndo(turn, reversed, UndoState::Done);
    call->undo = UndoState::Done;
    dropIfSpent(turn, reversed);
  }
}

void undoFailed(Turn& turn, Number number, const std::string& error) {
  CallRecord& undo = *editCall(turn, number);
  const bool awaited = undo.open;
  const std::string& name = turn.commandOf(undo).name;
  stopAwaiting(turn, undo);
  CallRecord* call = followerOf(turn, number, undo.partner);
  if (call == nullptr || call->undo != UndoState::Sent) return;
  if (call->refused && !call->succeeded) {
    call->undo = UndoState::None;  // it turned out that there is nothing to reverse
  } else if (awaited) {
    call->undo = UndoState::Failed;
    if (turn.instance.compensation->failed++ == 0) {
      turn.instance.compensation->failure = fmt::format("the undo `{}` failed: {}", name, error);
    }
  } else {
    call->undo = undo.partner >= turn.instance.firstOfRun ? UndoState::Registered : UndoState::None;
    turn.instance.firstUndoable = std::clamp(undo.partner, turn.instance.firstOfRun, turn.instance.firstUndoable);
  }
}

void resumeUndo(Turn& turn, Number number) {
  CallRecord& undo = *editCall(turn, number);
  undo.refused = false;
  startDelivery(turn, number, undo);
  CallRecord* call = followerOf(turn, number, undo.partner);
  if (call == nullptr || call->undo != UndoState::Failed) return;
  releaseFailedUndo(turn, undo.partner, UndoState::Sent);
  awaitUndo(turn, undo);
}

void releaseFailedUndo(Turn& turn, Number call, UndoState state) {
  editCall(turn, call)->undo = state;
  Instance& instance = turn.instance;
  if (--instance.compensation->failed == 0 && instance.trouble && instance.trouble->code == trouble::undo) {
    instance.trouble.reset();
  }
}

void forgetUndos(Turn& turn) {
  forCallsFrom(turn.instance, turn.instance.firstUndoable, [&](Number number, const CallRecord& call) {
    if (call.undo != UndoState::Registered) return;
    editCall(turn, number)->undo = UndoState::None;
    dropIfSpent(turn, number);
  });
  // A compensation under way still has to find the undos that it chose.
  if (!turn.instance.compensation) turn.instance.firstUndoable = turn.instance.nextNumber;
}

Tally* editTally(Turn& turn, Number number, const CallRecord& call) {
  if (number < turn.instance.firstOfRun) return nullptr;
  const Program& maker = turn.programOf(call);
  const auto command =
      turn.ownMessage(maker, call.role == CallRole::Undo ? maker.sites[call.site].command : call.command);
  if (!command) return nullptr;
  Tallies& tallies = turn.instance.tallies;
  const auto found = std::ranges::find(tallies, *command, &Tally::command);
  return found != tallies.end() ? &*found : &tallies.emplace_back(Tally{*command});
}

}  // namespace skald::stepping
