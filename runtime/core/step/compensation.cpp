#include "runtime/core/step/compensation.hpp"

#include <algorithm>

#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/delivery.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/step/transaction.hpp"
#include "runtime/core/step/undos.hpp"

namespace skald::stepping {
namespace {

bool covers(const Turn& turn, const Rollback& rollback, const CallRecord& call) {
  if (call.role != CallRole::Call || (rollback.pendingOnly && !call.isPending())) return false;
  return rollback.only.empty() || std::ranges::any_of(rollback.only, [&](MessageId command) {
           return turn.program->messages[command].wireName == turn.commandOf(call).wireName;
         });
}

/// A state that stays active may own calls that are undone. It stops waiting for those, and makes no more of them.
void chooseUndos(Turn& turn, const Rollback& rollback) {
  Number first = turn.instance.firstUndoable;
  for (const ActiveState& frame : turn.instance.active) {
    for (const Lane& lane : frame.lanes) first = lane.waiting > 0 ? std::min(first, lane.cursor) : first;
  }
  forCallsFrom(turn.instance, first, [&](Number number, const CallRecord& call) {
    if (!covers(turn, rollback, call)) return;
    if (call.delivery == Delivery::Queued) {
      if (turn.programOf(call).sites[call.site].undo) abandonCall(turn, number);
    } else if (call.undo == UndoState::Registered) {
      const bool open = call.open;
      editCall(turn, number)->undo = UndoState::Due;
      if (open) abandonCall(turn, number);
    }
  });
}

const CallRecord* dueCall(const Instance& instance, Number number) {
  const CallRecord* call = instance.calls.find(number);
  return call != nullptr && call->undo == UndoState::Due ? call : nullptr;
}

bool hasRoom(const Lane& lane, const CallRecord& call) { return call.limit == 0 || lane.busy < call.limit; }

/// Sends the undos of the current wave that their `limit` held back and now has room for.
void refillWave(Turn& turn) {
  Compensation& compensation = *turn.instance.compensation;
  for (Lane& lane : compensation.lanes) {
    for (; lane.waiting > 0 && lane.cursor >= compensation.waveStart; --lane.cursor) {
      const CallRecord* call = dueCall(turn.instance, lane.cursor);
      if (call == nullptr || !lane.holds(*call)) continue;
      if (!hasRoom(lane, *call)) break;
      --lane.waiting;
      launchUndo(turn, lane.cursor);
    }
  }
}

bool startNextWave(Turn& turn) {
  const Instance& instance = turn.instance;
  Compensation& compensation = *turn.instance.compensation;
  Number newest = compensation.waveStart;
  const CallRecord* leader = nullptr;
  while (leader == nullptr && newest > instance.firstUndoable) leader = dueCall(instance, --newest);
  if (leader == nullptr) return false;

  const Number groupStart = leader->group != 0 ? leader->group : newest;
  compensation.waveStart = compensation.parallel ? instance.firstUndoable : groupStart;
  compensation.lanes.clear();
  for (Number number = newest; number >= compensation.waveStart; --number) {
    const CallRecord* call = dueCall(instance, number);
    if (call == nullptr) continue;
    Lane& lane = laneFor(compensation.lanes, *call);
    if (hasRoom(lane, *call)) {
      launchUndo(turn, number);
    } else if (lane.waiting++ == 0) {
      lane.cursor = number;
    }
  }
  return true;
}

template <class Release>
void forFailedUndos(Turn& turn, Release release) {
  forCallsFrom(turn.instance, turn.instance.compensation->waveStart, [&](Number number, const CallRecord& call) {
    if (call.undo == UndoState::Failed) release(number);
  });
}

}  // namespace

std::optional<Move> beginCompensation(Turn& turn, const Rollback& rollback) {
  Instance& instance = turn.instance;
  leaveFor(turn, rollback.target);
  // The saga's own level stays active in case of `else`, but `goto` a final state would abandon its calls.
  if (turn.state(rollback.target).isFinal() && !instance.active.empty()) abandonCalls(turn, instance.active.front());
  chooseUndos(turn, rollback);
  instance.compensation = Compensation{.target = rollback.target,
                                       .otherwise = rollback.otherwise,
                                       .parallel = rollback.parallel,
                                       .reason = turn.reason,
                                       .waveStart = instance.nextNumber};
  return continueCompensation(turn);
}

std::optional<Move> continueCompensation(Turn& turn) {
  Compensation& compensation = *turn.instance.compensation;
  do {
    if (compensation.failed == 0 || (compensation.parallel && !compensation.otherwise)) refillWave(turn);
    if (compensation.failed > 0) break;
    if (compensation.awaited > 0) return std::nullopt;
  } while (startNextWave(turn));

  if (compensation.failed == 0) {
    const Move move{compensation.target};
    if (!compensation.reason.empty()) turn.reason = std::move(compensation.reason);
    turn.instance.compensation.reset();
    return move;
  }
  if (!turn.instance.trouble) turn.reason = compensation.failure;
  if (!compensation.otherwise) {
    turn.instance.trouble = Problem{std::string{trouble::undo}, compensation.failure};
    return std::nullopt;
  }
  const Move move{*compensation.otherwise};
  turn.trace(effect::Reached::Part::Otherwise, move.target);
  stopCompensation(turn);
  return move;
}

void concludeAnswer(Turn& turn, std::string_view label) {
  const Instance& instance = turn.instance;
  const bool heldUp = instance.paused || (instance.trouble && instance.trouble->code != trouble::undo);
  if (!instance.compensation || heldUp) return turn.audit(Outcome::Applied, label);
  if (const auto problem = transact(turn, label, [&] { return continueCompensation(turn); })) {
    becomeStuck(turn, trouble::afterUndos, label, *problem);
  }
}

void stopCompensation(Turn& turn) {
  forCallsFrom(turn.instance, turn.instance.firstUndoable, [&](Number number, const CallRecord& call) {
    if (call.role == CallRole::Undo && call.open) {
      editCall(turn, number)->open = false;
    } else if (call.undo == UndoState::Due || call.undo == UndoState::Failed) {
      editCall(turn, number)->undo = UndoState::Registered;
    }
  });
  turn.instance.compensation.reset();
  turn.instance.trouble.reset();
}

void retryFailedUndos(Turn& turn) {
  forFailedUndos(turn, [&](Number number) {
    releaseFailedUndo(turn, number, UndoState::Due);
    launchUndo(turn, number);
  });
}

void skipFailedUndos(Turn& turn) {
  forFailedUndos(turn, [&](Number number) {
    releaseFailedUndo(turn, number, UndoState::None);
    dropIfSpent(turn, number);
  });
}

}  // namespace skald::stepping
