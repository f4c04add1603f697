#include "compiler/flow/shape.hpp"

namespace skald::compiler::flow {

std::vector<MessageId> answersOf(const model::Message& command) {
  std::vector<MessageId> answers = command.returns;
  answers.insert(answers.end(), command.rejects.begin(), command.rejects.end());
  return answers;
}

std::optional<ExprId> conditionOf(const Item& item) {
  const auto* when = std::get_if<model::When>(&item.node);
  return when != nullptr ? when->condition : item.guard;
}

Shape::Shape(const model::Model& wholeModel, const model::Saga& oneSaga)
    : model{wholeModel}, saga{oneSaga}, index_(oneSaga.states.size()) {
  for (const model::State& state : saga.states) {
    const StateId id = saga.states.idOf(state);
    states_.push_back(id);
    if (state.isLeaf()) leaves_.push_back(id);
    if (state.parent) index_[id.index].depth = depthOf(*state.parent) + 1;
    for (std::optional<StateId> above = id; above; above = saga.states[*above].parent) {
      index_[above->index].end = id.index + 1;
    }
    indexItems(id);
  }
  for (const model::Start& start : saga.starts) index_.front().bodies.push_back(&start.body);
  for (const model::Deadline& deadline : saga.deadlines) index_[deadline.owner.index].bodies.push_back(&deadline.body);
  for (const StateId state : states_) indexCalls(state);
}

void Shape::indexItems(StateId state) {
  StateIndex& index = index_[state.index];
  index.bodies.push_back(&saga.states[state].entry);
  for (const Item& item : saga.states[state].items) {
    const OwnedItem owned{state, &item};
    index.bodies.push_back(&item.body);
    if (is<model::OnFault>(item)) index.faults.push_back(owned);
    if (isAutomatic(item)) index.automatic.push_back(owned);
    for (const model::Trigger& trigger : model::triggersOf(item)) {
      Items& items = index.items[trigger.message];
      if (!items.empty() && items.back().item == &item) continue;
      items.push_back(owned);
      naming_[trigger.message].push_back(owned);
    }
  }
}

void Shape::indexCalls(StateId state) {
  for (const Block* body : bodiesOf(state)) {
    const Outline& outline = outlineOf(*body);
    sent_.insert(outline.sends.begin(), outline.sends.end());
    for (const CallSiteId site : outline.calls) index_[state.index].calls.insert(commandOf(site));
  }
  for (const MessageId command : callsOf(state)) {
    for (const MessageId answer : answersOf(model.messages[command])) {
      askers_[answer].insert(state);
      std::vector<MessageId>& commands = answered_[answer];
      if (std::ranges::find(commands, command) == commands.end()) commands.push_back(command);
    }
  }
}

bool Shape::holds(StateId outer, StateId inner) const {
  if (saga.states[inner].isFinal()) return outer == inner;
  return outer.index <= inner.index && inner.index < endOf(outer);
}

std::vector<StateId> Shape::chainOf(StateId state) const {
  std::vector<StateId> chain{state};
  if (saga.states[state].isFinal()) return chain;
  while (const auto parent = saga.states[chain.back()].parent) chain.push_back(*parent);
  return chain;
}

std::vector<StateId> Shape::leftBy(StateId position, StateId target) const {
  std::vector<StateId> left = chainOf(position);
  std::erase_if(left, [&](StateId state) { return state != target && holds(state, target); });
  return left;
}

bool Shape::isManual(StateId state) const {
  return std::ranges::any_of(chainOf(state),
                             [&](StateId above) { return saga.states[above].kind == model::StateKind::Manual; });
}

bool Shape::alwaysLeaves(const OwnedItem& owned) const {
  const Outline& outline = outlineOf(owned.item->body);
  return !outline.mayFinish && std::ranges::all_of(targetsOf(outline), [&](StateId target) {
    return target == owned.owner || !holds(owned.owner, target);
  });
}

std::span<const MessageId> Shape::answeredBy(MessageId message) const {
  const auto found = answered_.find(message);
  return found == answered_.end() ? std::span<const MessageId>{} : found->second;
}

bool Shape::comesUnasked(StateId owner, MessageId message) const {
  const auto found = askers_.find(message);
  if (found == askers_.end()) return true;
  const std::set<StateId>& askers = found->second;
  const auto below = askers.lower_bound(owner);
  if (below != askers.end() && below->index < endOf(owner)) return false;
  if (std::ranges::any_of(chainOf(owner), [&](StateId above) { return askers.contains(above); })) return false;
  return model.messages[message].kind == model::MessageKind::Event ||
         std::ranges::any_of(answeredBy(message), [&](MessageId command) { return sent_.contains(command); });
}

bool Shape::counts(StateId owner, MessageId command, MessageId answer) const {
  return std::ranges::any_of(index_[owner.index].automatic, [&](const OwnedItem& owned) {
    return is<model::OnSettled>(*owned.item) || (is<model::OnDone>(*owned.item) && isSuccess(model, command, answer));
  });
}

const Items& Shape::itemsNaming(MessageId message) const {
  static const Items none;
  const auto found = naming_.find(message);
  return found == naming_.end() ? none : found->second;
}

Items Shape::itemsFor(StateId leaf, MessageId message) const {
  Items items;
  const auto add = [&](StateId state, bool onlyIgnore) {
    const auto found = itemsOf(state).find(message);
    if (found == itemsOf(state).end()) return;
    for (const OwnedItem& owned : found->second) {
      const auto* dispose = std::get_if<model::Dispose>(&owned.item->node);
      if (!onlyIgnore || (dispose != nullptr && dispose->disposal == model::Disposal::Ignore)) items.push_back(owned);
    }
  };
  for (const StateId state : chainOf(leaf)) add(state, false);
  if (saga.states[leaf].isFinal()) add(rootState, true);
  return items;
}

Items Shape::faultItemsFor(StateId leaf, MessageId command) const {
  Items items;
  for (const StateId state : chainOf(leaf)) {
    for (const OwnedItem& owned : index_[state.index].faults) {
      const auto& named = std::get<model::OnFault>(owned.item->node).commands;
      if (named.empty() || std::ranges::any_of(named, [&](const auto& use) { return use.id == command; })) {
        items.push_back(owned);
      }
    }
  }
  return items;
}

Items Shape::automaticItemsFor(StateId leaf) const {
  Items items;
  for (const StateId state : chainOf(leaf)) {
    const Items& own = index_[state.index].automatic;
    items.insert(items.end(), own.begin(), own.end());
  }
  return items;
}

}  // namespace skald::compiler::flow
