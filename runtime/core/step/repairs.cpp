#include "runtime/core/step/repairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/json.hpp"
#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/compensation.hpp"
#include "runtime/core/step/deferral.hpp"
#include "runtime/core/step/erasure.hpp"
#include "runtime/core/step/requests.hpp"
#include "runtime/core/step/timers.hpp"
#include "runtime/core/step/transaction.hpp"

namespace skald::stepping {
namespace {

using Action = Repair::Action;

std::string_view labelOf(Action action) {
  constexpr std::array<std::string_view, 9> labels{"operator retry",  "operator skip",      "operator pause",
                                                   "operator resume", "operator move",      "operator compensate",
                                                   "operator edit",   "operator terminate", "operator erase"};
  return labels.at(static_cast<std::size_t>(action));
}

std::optional<std::string> objectionTo(const Turn& turn, const Repair& repair) {
  const Instance& instance = turn.instance;
  const Action action = repair.action;
  if (action == Action::Erase) return objectionToErasing(turn, repair.waive);
  if (instance.erased) return "it has been erased";
  const Status status = instance.status();
  const bool undoable = status == Status::Succeeded && action == Action::Compensate;
  if (isFinished(status) && !undoable) return fmt::format("it has {}", nameOf(status));
  if (action == Action::Pause && instance.paused) return "it is already paused";
  if (action == Action::Resume && !instance.paused) return "it is not paused";
  if (action != Action::Retry && action != Action::Skip) return std::nullopt;
  if (instance.paused) return "it is paused";
  if (!instance.trouble) return "it is not stuck";
  if (action == Action::Skip && instance.trouble->code == trouble::afterUndos) {
    return "it could not enter its next state: edit its data and retry, or move it";
  }
  return std::nullopt;
}

Result<StateId> leafNamed(const Program& program, std::string_view name) {
  auto found = std::ranges::find(program.states, name, &State::name);
  if (found == program.states.end()) {
    found = std::ranges::find(program.states, foldName(name), [](const State& state) { return foldName(state.name); });
  }
  const bool isLeaf = found != program.states.end() && found != program.states.begin() &&
                      std::ranges::count(program.states, program.states.idOf(*found), &State::parent) == 0;
  if (isLeaf) return program.states.idOf(*found);
  return Problem{"invalid_data", fmt::format("{} has no state `{}` to be in", program.saga, clipped(name))};
}

Result<std::vector<Value>> editedData(const Turn& turn, const Repair& repair) {
  const Program& program = *turn.program;
  std::vector<Value> data = turn.instance.data;
  for (const auto& [name, json] : repair.fields) {
    const auto slot =
        std::ranges::find(program.slots, foldName(name), [](const Slot& each) { return foldName(each.name); });
    if (slot == program.slots.end()) {
      return Problem{"invalid_data", fmt::format("{} has no data field `{}`", program.saga, clipped(name))};
    }
    auto value = decodeJson(program, slot->type, json);
    if (!value) return Problem{"invalid_data", fmt::format("{}: {}", slot->name, value.problem().message)};
    data[program.slots.idOf(*slot).index] = std::move(*value);
  }
  return data;
}

std::optional<Move> carryOn(Turn& turn) {
  const Instance& instance = turn.instance;
  const bool mayGoOn = !instance.paused && (!instance.trouble || instance.trouble->code == trouble::undo);
  return instance.compensation && mayGoOn ? continueCompensation(turn) : std::nullopt;
}

void skipFault(Turn& turn) {
  for (const auto& [position, entry] : turn.instance.deferred) {
    const CallRecord* call = entry.message ? nullptr : turn.instance.calls.find(entry.call);
    if (call == nullptr || !call->open || !call->faulted || call->taken != Taken::Nothing) continue;
    return settleCall(turn, entry.call, Taken::Fault);  // which leaves the entry with nothing to say
  }
}

std::optional<Move> unstick(Turn& turn, Action action) {
  const std::string code = std::exchange(turn.instance.trouble, std::nullopt)->code;
  if (action == Action::Retry) {
    if (turn.instance.compensation) retryFailedUndos(turn);
  } else if (code == trouble::undo) {
    skipFailedUndos(turn);
  } else if (code == trouble::timer) {
    skipDueTimer(turn);
  } else if (code == trouble::deadline) {
    skipDeadlineBody(turn);
  } else {
    skipFault(turn);
  }
  return carryOn(turn);
}

void breakOff(Turn& turn) {
  if (turn.instance.compensation) stopCompensation(turn);
  turn.instance.trouble.reset();
  turn.instance.paused = false;
}

void terminate(Turn& turn) {
  Instance& instance = turn.instance;
  breakOff(turn);
  instance.stateKind = StateKind::Failure;
  meetDeadlines(turn, rootState);
  for (; !instance.active.empty(); instance.active.pop_back()) abandonCalls(turn, instance.active.back());
  instance.timers.clear();
  instance.sieves = {};
  closeRequests(turn);
}

std::optional<Problem> makeRepair(Turn& turn, const Repair& repair) {
  const std::string_view label = labelOf(repair.action);
  switch (repair.action) {
    case Action::Retry:
    case Action::Skip: return transact<Reach::Everything>(turn, label, [&] { return unstick(turn, repair.action); });
    case Action::Pause:
    case Action::Terminate:
      turn.instance.paused = true;
      if (repair.action == Action::Terminate) terminate(turn);
      turn.audit(Outcome::Applied, label);
      return std::nullopt;
    case Action::Erase:
      eraseData(turn);
      turn.audit(Outcome::Applied, label);
      return std::nullopt;
    case Action::Resume:
      return transact<Reach::Everything>(turn, label, [&] {
        turn.instance.paused = false;
        return carryOn(turn);
      });
    case Action::Edit: {
      auto data = editedData(turn, repair);
      if (!data) return data.problem();
      return transact<Reach::Everything>(turn, label, [&] {
        turn.instance.data = std::move(*data);
        return std::optional<Move>{};
      });
    }
    case Action::Move:
    case Action::Compensate: break;
  }
  const auto target = leafNamed(*turn.program, repair.state);
  if (!target) return target.problem();
  const Rollback everything{.target = *target};
  return transact<Reach::Everything>(turn, label, [&] {
    breakOff(turn);
    return std::optional{Move{*target, repair.action == Action::Compensate ? &everything : nullptr}};
  });
}

/// The step may have come to a reason of its own, such as that of the compensation which it ended.
void keepReason(Turn& turn, const std::string& reason) {
  for (Effect& effect : turn.decision.effects) {
    auto* record = std::get_if<effect::Audit>(&effect);
    if (record == nullptr) continue;
    if (!reason.empty() && record->reason != reason) {
      record->reason = record->reason.empty() ? reason : fmt::format("{} ({})", reason, record->reason);
    }
    return;
  }
}

}  // namespace

void receive(Turn& turn, const Repair& repair) {
  const Instance& instance = turn.instance;
  if (turn.refuseIfStale(repair.revision)) return;
  if (const auto objection = objectionTo(turn, repair)) {
    return turn.refuse(
        {"not_allowed", fmt::format("`{}` does not apply to this instance: {}", labelOf(repair.action), *objection)});
  }
  const bool retriesTimer = repair.action == Action::Retry && instance.trouble->code != trouble::fault;
  beginCause(turn, std::make_shared<const Message>(Message{.actor = repair.actor}));
  turn.reason = clipped(repair.reason);
  if (auto problem = makeRepair(turn, repair)) return turn.refuse(std::move(*problem));
  keepReason(turn, clipped(repair.reason));
  // The timer was there before the messages that arrived while it was stuck.
  if (retriesTimer) fireDue(turn);
}

}  // namespace skald::stepping
