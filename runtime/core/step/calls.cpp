#include "runtime/core/step/calls.hpp"

#include <algorithm>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/delivery.hpp"
#include "runtime/core/step/states.hpp"

namespace skald::stepping {
namespace {

void makeCall(Turn& turn, Number number, CallRecord& call) {
  if (turn.programOf(call).sites[call.site].undo) call.undo = UndoState::Registered;
  turn.instance.firstUndoable = std::min(turn.instance.firstUndoable, number);
  startDelivery(turn, number, call);
}

void fillLane(Turn& turn, StateId owner, Lane& lane) {
  while (lane.waiting > 0) {
    const auto& [number, call] = *turn.instance.calls.firstFrom(lane.cursor);
    const Number next = number;
    if (call.delivery == Delivery::Queued && lane.holds(call) && call.owner == owner) {
      if (lane.busy >= call.limit) return;
      --lane.waiting;
      ++lane.busy;
      makeCall(turn, next, *editCall(turn, next));
    }
    lane.cursor = next + 1;
  }
}

ActiveState& ownerOf(Turn& turn, const CallRecord& call) {
  return turn.instance.active[*depthOf(turn.instance, call.owner)];
}

}  // namespace

Lane& laneFor(std::vector<Lane>& lanes, const CallRecord& call) {
  const auto found = std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.holds(call); });
  return found != lanes.end() ? *found : lanes.emplace_back(Lane{call.site, call.version});
}

void openCall(Turn& turn, ActiveState& owner, CallRecord&& call) {
  const Number number = turn.takeNumber();
  call.owner = owner.state;
  call.open = true;
  ++owner.calls;
  owner.concluded = false;
  if (call.limit != 0) {
    Lane& lane = laneFor(owner.lanes, call);
    if (lane.waiting > 0 || lane.busy >= call.limit) {
      if (lane.waiting++ == 0) lane.cursor = number;
      call.delivery = Delivery::Queued;
    } else {
      ++lane.busy;
    }
  }
  if (call.delivery != Delivery::Queued) makeCall(turn, number, call);
  turn.calls.add(number, std::move(call));
}

void sendCommand(Turn& turn, MessageId command, const Value& data) {
  const Number number = turn.takeNumber();
  CallRecord call{.role = CallRole::Send, .version = turn.program->version, .command = command, .request = data};
  call.lineage = lineageOfStep(turn);
  startDelivery(turn, number, call);
  turn.calls.add(number, std::move(call));
}

void makeQueuedCalls(Turn& turn) {
  if (turn.instance.isBusy()) return;
  for (ActiveState& frame : turn.instance.active) {
    for (Lane& lane : frame.lanes) fillLane(turn, frame.state, lane);
  }
}

void settleCall(Turn& turn, Number number, Taken taken) {
  CallRecord& call = turn.calls.editStanding(number);
  ActiveState& owner = ownerOf(turn, call);
  const bool wasSettled = call.taken != Taken::Nothing;
  const bool isSettled = taken != Taken::Nothing;
  if (wasSettled != isSettled) {
    owner.settled = isSettled ? owner.settled + 1 : owner.settled - 1;
    if (call.limit != 0) {
      Lane& lane = laneFor(owner.lanes, call);
      lane.busy = isSettled ? lane.busy - 1 : lane.busy + 1;
    }
  }
  if (taken == Taken::Success) ++owner.succeeded;
  owner.concluded = false;
  call.taken = taken;
  call.open = call.isPending();
  if (call.isSpent()) turn.calls.drop(number);
}

void abandonCall(Turn& turn, Number number) {
  CallRecord& call = *editCall(turn, number);
  ActiveState& owner = ownerOf(turn, call);
  if (call.taken == Taken::Nothing) ++owner.settled;
  if (call.delivery == Delivery::Queued) {
    --laneFor(owner.lanes, call).waiting;
    turn.calls.drop(number);
    return;
  }
  if (call.limit != 0 && call.taken == Taken::Nothing) --laneFor(owner.lanes, call).busy;
  call.open = false;
  stopDelivery(turn, number, call);
  dropIfSpent(turn, number);
}

void abandonCalls(Turn& turn, const ActiveState& owner) {
  if (owner.succeeded == owner.calls) return;
  forCallsFrom(turn.instance, owner.firstCall, [&](Number number, const CallRecord& call) {
    if (call.role == CallRole::Call && call.open && call.owner == owner.state) abandonCall(turn, number);
  });
}

}  // namespace skald::stepping
