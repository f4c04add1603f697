// What the outcome of a condition tells about calls and assignments.

#include "compiler/flow/summaries.hpp"

namespace skald::compiler::flow {
namespace {

Fork decidedAs(bool value) { return value ? Fork{{}, Effect{}, std::nullopt} : Fork{{}, std::nullopt, Effect{}}; }

bool isNoneLiteral(const model::Model& model, ExprId expr) {
  const auto* literal = std::get_if<model::Literal>(&model.exprs[expr].node);
  return literal != nullptr && literal->value.isNone();
}

}  // namespace

Fork Summaries::forkOnAtom(ExprId condition, const Setting& setting) {
  const auto& node = shape_.model.exprs[condition].node;
  const auto* literal = std::get_if<model::Literal>(&node);
  if (literal != nullptr && literal->value.kind() == Kind::Bool) return decidedAs(literal->value.asBool());
  if (const auto* in = std::get_if<model::InState>(&node); in != nullptr && setting.leaf) {
    return decidedAs(shape_.holds(in->state, *setting.leaf));
  }
  if (const auto* succeeded = std::get_if<model::Succeeded>(&node)) return forkOnSuccess(succeeded->command);
  if (const auto* undone = std::get_if<model::Undone>(&node)) {
    return {{}, calls_.onCommand(undone->command, Rule::clearing(mark::undoable)), Effect{}};
  }
  const auto* binary = std::get_if<model::Binary>(&node);
  const bool comparesWithNone = binary != nullptr && isNoneLiteral(shape_.model, binary->right);
  const auto* flag =
      std::get_if<model::ReadSlot>(&shape_.model.exprs[comparesWithNone ? binary->left : condition].node);
  if (flag == nullptr || !isFlag(flag->slot)) return forkOnData(condition, setting);
  Fork ways = forkOnFlag(flag->slot, forkOnData(condition, setting));
  if (comparesWithNone && binary->op == model::BinaryOperator::Equal) std::swap(ways.yes, ways.no);
  return ways;
}

Fork Summaries::forkOnData(ExprId condition, const Setting& setting) {
  Effect trust;
  if (doubt_ == Doubt::Trust) {
    Mentions mentions;
    addMentions(shape_.model, condition, mentions);
    for (const SlotId slot : mentions.slots) trust.append(trustIn(slot, setting.timeout));
  }
  return {{}, trust, trust};
}

Fork Summaries::forkOnSuccess(MessageId command) {
  Fork ways{{}, calls_.learn(command, true), calls_.learn(command, false)};
  for (const MessageId answer : shape_.model.messages[command].returns) {
    for (const OwnedItem& owned : shape_.itemsNaming(answer)) {
      const std::set<SlotId>& writes = shape_.outlineOf(owned.item->body).writes;
      ways.yes->assigned.insert(writes.begin(), writes.end());
    }
  }
  return ways;
}

/// A field that starts as `false` or `none` and that only items change.
bool Summaries::isFlag(SlotId slot) const {
  const std::optional<Value>& initial = shape_.saga.slots[slot].initial;
  if (!initial || !writers_.contains(slot) || writtenElsewhere_.contains(slot)) return false;
  return initial->isNone() || (initial->kind() == Kind::Bool && !initial->asBool());
}

/// A set flag shows that one of its writers has run. If they all handle the success of one command, it is as good as
/// `succeeded(Command)`.
Fork Summaries::forkOnFlag(SlotId flag, Fork ways) {
  const Items& writers = writers_.at(flag);
  const auto command = successRecordedBy(writers);
  if (!command) {
    Effect common{{}, {}, shape_.outlineOf(writers.front().item->body).writes};
    for (const OwnedItem& owned : writers) common.merge({{}, {}, shape_.outlineOf(owned.item->body).writes});
    ways.yes->append(common);
    return ways;
  }
  ways = forkOnSuccess(*command);
  // Where a success may leave the flag unset, an unset flag proves nothing.
  const bool alwaysSet = std::ranges::all_of(writers, [&](const OwnedItem& owned) {
    return !owned.item->guard && std::ranges::none_of(owned.item->body, [](const Statement& statement) {
      return std::holds_alternative<model::If>(statement.node);
    });
  });
  if (!alwaysSet && doubt_ == Doubt::Suspect) ways.no = Effect{};
  return ways;
}

std::optional<MessageId> Summaries::successRecordedBy(const Items& writers) const {
  std::optional<MessageId> command;
  for (const OwnedItem& owned : writers) {
    if (!is<model::OnMessage>(*owned.item)) return std::nullopt;
    for (const model::Trigger& trigger : model::triggersOf(*owned.item)) {
      const auto answered = shape_.answeredBy(trigger.message);
      if (answered.size() != 1 || !isSuccess(shape_.model, answered.front(), trigger.message)) return std::nullopt;
      if (command.value_or(answered.front()) != answered.front()) return std::nullopt;
      command = answered.front();
    }
  }
  return command;
}

std::vector<MessageId> Summaries::commandsSettledBy(const OwnedItem& owned) const {
  std::vector<MessageId> commands;
  for (const model::Trigger& trigger : model::triggersOf(*owned.item)) {
    const auto answered = shape_.answeredBy(trigger.message);
    commands.insert(commands.end(), answered.begin(), answered.end());
  }
  if (const auto* fault = std::get_if<model::OnFault>(&owned.item->node)) {
    for (const auto& command : fault->commands) commands.push_back(command.id);
  }
  if (commands.empty() && (is<model::OnFault>(*owned.item) || is<model::OnDone>(*owned.item))) {
    commands.assign(shape_.callsOf(owned.owner).begin(), shape_.callsOf(owned.owner).end());
  }
  return commands;
}

/// A field may record which of the handlers that write it have run.
const Effect& Summaries::trustIn(SlotId slot, bool timeout) {
  const auto [place, isNew] = trusted_.try_emplace({slot, timeout});
  Effect& effect = place->second;
  if (!isNew || !writers_.contains(slot)) return effect;
  // No data can show that a call whose answer is overdue took no effect.
  const Marks unsure = timeout ? 0 : mark::awaited | mark::faulted | mark::moreFaulted;
  for (const OwnedItem& owned : writers_.at(slot)) {
    const Outline& outline = shape_.outlineOf(owned.item->body);
    for (const SlotId written : outline.writes) {
      if (written != slot) effect.assigned.insert(written);
    }
    if (outline.commits) effect.append(Calls::commit());
    for (const MessageId command : commandsSettledBy(owned)) {
      effect.append(calls_.onCommand(command, Rule::clearing(unsure | mark::won | mark::kept)));
    }
    for (const CallSiteId site : outline.calls) {
      effect.append(calls_.onCommand(shape_.commandOf(site), Rule::clearing(unsure | mark::won)));
    }
  }
  return effect;
}

std::set<SlotId> Summaries::assignedOnSuccess(StateId owner, MessageId command) {
  std::optional<Effect> common;
  for (const MessageId answer : shape_.model.messages[command].returns) {
    const Items& naming = shape_.itemsNaming(answer);
    const auto first = std::ranges::lower_bound(naming, owner, {}, &OwnedItem::owner);
    const auto last = std::ranges::lower_bound(naming, StateId{shape_.endOf(owner)}, {}, &OwnedItem::owner);
    Items items{first, last};
    if (items.empty()) items = shape_.itemsFor(owner, answer);
    for (const OwnedItem& owned : items) {
      if (is<model::Dispose>(*owned.item)) continue;
      const Outcome& finish = of(owned.item->body, {shape_.depthOf(owned.owner)}).finish;
      if (!finish) continue;
      const bool trusting = doubt_ == Doubt::Trust;
      const Effect assigns{{}, {}, trusting ? shape_.outlineOf(owned.item->body).writes : finish->assigned};
      if (!common) {
        common = assigns;
      } else if (trusting) {
        common->append(assigns);
      } else {
        common->merge(assigns);
      }
    }
  }
  return common ? common->assigned : std::set<SlotId>{};
}

}  // namespace skald::compiler::flow
