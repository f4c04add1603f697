#include "runtime/core/step/transaction.hpp"

#include <fmt/core.h>

#include "runtime/core/require.hpp"
#include "runtime/core/step/calls.hpp"
#include "runtime/core/step/requests.hpp"
#include "runtime/core/step/states.hpp"
#include "runtime/core/value_text.hpp"

namespace skald::stepping {
namespace {

/// Copying into an instance that has been used before needs no new memory.
Instance& spareInstance() {
  thread_local Instance spare;
  return spare;
}

Progress& progressOf(Instance& instance) { return instance; }

}  // namespace

Savepoint::Savepoint(Turn& turn, Reach reach)
    : turn_{turn}, before_{spareInstance()}, hasEverything_{reach == Reach::Everything} {
  require(std::exchange(turn.savepoint, this) == nullptr, "savepoints do not nest");
  if (hasEverything_) {
    before_ = turn.instance;
    before_.calls = {};
  } else {
    progressOf(before_) = turn.instance;
  }
  turn.calls.beginNoting();
  turn.transitions = 0;
  turn.intents.beginStep();
}

Savepoint::~Savepoint() {
  turn_.savepoint = nullptr;
  turn_.calls.endNoting();
  // What the spare still shared would be copied at its next change.
  before_.alarms = {};
  if (hasData_) before_.data.clear();
  if (hasMarkers_) before_.markers = {};
  if (!hasEverything_) return;
  before_.sieves = {};
  before_.deferred = {};
}

void Savepoint::complete(std::optional<Move> move, std::string_view label) {
  follow(turn_, move);
  makeQueuedCalls(turn_);
  closeRequests(turn_);
  for (const Invariant& invariant : turn_.program->invariants) {
    if (!turn_.intents.evaluate(invariant.holds).asBool()) {
      throw Failure{fmt::format("the invariant \"{}\" would not hold ({})", invariant.text,
                                turn_.program->describe(invariant.place))};
    }
  }
  if (hasData_ || !wasLive_) checkData();
  turn_.audit(Outcome::Applied, label, from_);
}

void Savepoint::restore() {
  turn_.calls.undo();
  Instance& instance = turn_.instance;
  if (hasEverything_) {
    before_.calls = std::move(instance.calls);
    instance = std::move(before_);
  } else {
    progressOf(instance) = progressOf(before_);
    if (hasData_) instance.data = before_.data;
    if (hasMarkers_) instance.markers = before_.markers;
  }
  turn_.program = program_;
  turn_.reason.clear();
  auto& effects = turn_.decision.effects;
  // What the failed code reached stays traced: a test of a `reject` has covered it.
  const auto first = effects.begin() + static_cast<std::ptrdiff_t>(effects_);
  effects.erase(std::remove_if(first, effects.end(),
                               [](const Effect& effect) {
                                 const auto* reached = std::get_if<effect::Reached>(&effect);
                                 return reached == nullptr || (reached->part != effect::Reached::Part::Item &&
                                                               reached->part != effect::Reached::Part::Start);
                               }),
                effects.end());
}

void Savepoint::checkData() const {
  const Program& program = *turn_.program;
  const bool wasLive = wasLive_ && turn_.program == program_;
  std::size_t weight = 0;
  for (const Slot& slot : program.slots) {
    const SlotId id = program.slots.idOf(slot);
    const Value& value = turn_.instance.data[id.index];
    weight += value.weight();
    if (slot.lookup == Lookup::None || value.isNone() || (wasLive && value == before_.data[id.index])) continue;
    if (keyText(program, slot.type, value).size() > limits::keyBytes) {
      throw Failure{fmt::format("`{}` is looked up, so it may take {} bytes at most", slot.name, limits::keyBytes)};
    }
    UniqueValues* others = turn_.surroundings.uniqueValues;
    if (slot.lookup == Lookup::Unique && others != nullptr && !turn_.isFinished() &&
        others->isTaken(program, id, value)) {
      throw Failure{fmt::format("`{}` is unique, and another running {} holds {}", slot.name, program.saga,
                                sourceText(program, slot.type, value))};
    }
  }
  if (weight > limits::valueBytes) {
    throw Failure{
        fmt::format("the instance's data would take more than {} MiB", limits::valueBytes / limits::mebibyte)};
  }
}

void becomeStuck(Turn& turn, std::string_view code, std::string_view label, const Problem& cause) {
  turn.instance.trouble = Problem{std::string{code}, cause.message};
  turn.reason = cause.message;
  turn.audit(Outcome::Applied, label);
}

}  // namespace skald::stepping
