#include "runtime/core/step/handlers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "runtime/core/step/states.hpp"
#include "runtime/core/value_text.hpp"

namespace skald::stepping {
namespace {

bool mentions(const Item& item, MessageId message) {
  return std::ranges::find(item.messages, message) != item.messages.end();
}

/// What a join would hold with one more message.
struct JoinProgress {
  std::uint32_t item = 0;
  std::optional<std::uint32_t> position;  // where the message goes, unless each place for it is taken
  const Value* rival = nullptr;
  std::vector<Value> payloads;

  JoinProgress(const Turn& turn, const ActiveState& frame, const Item& join, const Reading& reading)
      : item{static_cast<std::uint32_t>(&join - turn.state(frame.state).items.data())}, payloads(join.messages.size()) {
    for (const JoinPart& part : frame.joins) {
      if (part.item != item) continue;
      payloads[part.position] = part.payload;
      if (join.messages[part.position] == reading.type) rival = &part.payload;
    }
    for (std::uint32_t place = 0; place < payloads.size() && !position; ++place) {
      if (join.messages[place] == reading.type && payloads[place].isNone()) position = place;
    }
    if (position) payloads[*position] = reading.payload;
  }

  [[nodiscard]] bool isComplete() const { return std::ranges::none_of(payloads, &Value::isNone); }
};

bool fits(Turn& turn, const Item& item, const Reading& reading, Choice& choice) {
  if (item.kind == ItemKind::Fault || !mentions(item, reading.type)) return false;
  choice.conditional = choice.conditional || item.guard || item.kind == ItemKind::Join;
  if (item.kind != ItemKind::Join) {
    return !item.guard || allows(turn, item, std::array{reading.payload, reading.request});
  }
  const JoinProgress progress{turn, turn.instance.active[choice.depth], item, reading};
  if (!progress.position) choice.alreadyHeld = progress.rival;
  return !progress.position || !progress.isComplete() || allows(turn, item, progress.payloads);
}

Choice search(Turn& turn, const Reading& reading) {
  Choice choice;
  for (choice.depth = turn.instance.active.size(); choice.depth-- > 0;) {
    choice.state = turn.instance.active[choice.depth].state;
    for (const Item& item : turn.state(choice.state).items) {
      if (!fits(turn, item, reading, choice)) continue;
      choice.item = &item;
      return choice;
    }
  }
  if (!turn.isFinished()) return choice;
  choice.state = rootState;
  for (const Item& item : turn.state(rootState).items) {
    if (item.kind != ItemKind::Ignore || !fits(turn, item, reading, choice)) continue;
    choice.item = &item;
    break;
  }
  return choice;
}

}  // namespace

Result<Choice> choose(Turn& turn, const Reading& reading) {
  try {
    turn.intents.beginStep();
    return search(turn, reading);
  } catch (const Failure& failure) {
    return Problem{"step_failed", clipped(failure.what())};
  }
}

std::optional<Move> handle(Turn& turn, const Choice& choice, Reading reading) {
  const Item& item = *choice.item;
  const std::size_t owner = turn.isFinished() ? Intents::noOwner : choice.depth;
  if (item.kind == ItemKind::Handle) {
    traceItem(turn, choice.state, item);
    std::array arguments{std::move(reading.payload), std::move(reading.request)};
    return turn.intents.perform(*item.body, arguments, owner);
  }
  ActiveState& frame = turn.instance.active[choice.depth];
  JoinProgress progress{turn, frame, item, reading};
  if (!progress.isComplete()) {
    frame.joins.push_back({progress.item, *progress.position, reading.payload});
    return std::nullopt;
  }
  std::erase_if(frame.joins, [&](const JoinPart& part) { return part.item == progress.item; });
  traceItem(turn, choice.state, item);
  return turn.intents.perform(*item.body, progress.payloads, owner);
}

std::optional<Move> handleFault(Turn& turn, Number number) {
  const CallRecord& call = *turn.instance.calls.find(number);
  const Program& program = *turn.program;
  const MessageId command = *turn.ownMessage(turn.programOf(call), call.command);
  const std::string_view error = call.failures.empty() ? std::string_view{} : call.failures.back().error;
  std::array fields{Value::string(turn.commandOf(call).name), Value::string(turn.instance.idOf(number).text()),
                    Value::string(program.saga), Value::string(keyText(program, program.keyType, turn.instance.key)),
                    Value::string(error)};
  std::array arguments{Value::record(fields), turn.requestOf(call)};
  for (std::size_t depth = turn.instance.active.size(); depth-- > 0;) {
    const StateId state = turn.instance.active[depth].state;
    for (const Item& item : turn.state(state).items) {
      if (item.kind != ItemKind::Fault || !(item.messages.empty() || mentions(item, command))) continue;
      if (!allows(turn, item, arguments)) continue;
      traceItem(turn, state, item);
      return turn.intents.perform(*item.body, arguments, depth);
    }
  }
  return std::nullopt;
}

Problem illegalTransition(const Turn& turn, std::string_view messageName, const Choice& choice) {
  std::string text = fmt::format("{} does not take {} in state {}", turn.program->saga, messageName, turn.stateName());
  if (choice.item != nullptr) {
    text += fmt::format(" ({})", turn.program->describe(choice.item->place));
  } else if (choice.conditional) {
    text += ": no guard holds for it";
  }
  return {"illegal_transition", std::move(text)};
}

}  // namespace skald::stepping
