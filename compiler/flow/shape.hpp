#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "compiler/model/model.hpp"

namespace skald::compiler::flow {

using model::Block;
using model::CallSiteId;
using model::ExprId;
using model::Item;
using model::MessageId;
using model::rootState;
using model::SlotId;
using model::StateId;
using model::Statement;

/// A condition and the way it went.
struct Test {
  ExprId condition;
  bool holds = true;
};

/// A `goto`, `compensate` or `reject`, with the `if`s around it. Of a block's endings the first that fits is taken.
struct Ending {
  const Statement* statement = nullptr;
  std::vector<Test> tests;
  bool inLoop = false;
};

/// What a block may do, itself or through actions.
struct Outline {
  std::vector<Ending> endings;
  bool mayFinish = true;  ///< Some path runs past the last statement.
  bool commits = false;
  std::set<CallSiteId> calls;
  std::set<MessageId> sends;
  std::set<SlotId> writes;
  std::set<StateId> asks;  ///< The states that `in(..)` names.
};

/// What an expression depends on.
struct Mentions {
  std::set<SlotId> slots;
  std::set<StateId> states;
  bool other = false;  ///< Something that may differ between two evaluations within one step.
};
void addMentions(const model::Model& model, ExprId expr, Mentions& mentions);

/// Where a `goto` or `compensate` leads; nothing for other statements.
[[nodiscard]] std::optional<StateId> targetOf(const Statement& statement);
/// The targets and the `else` states of all moves.
[[nodiscard]] std::vector<StateId> targetsOf(const Outline& outline);
/// The expressions that a statement computes itself, apart from nested blocks.
[[nodiscard]] std::vector<ExprId> expressionsOf(const model::Saga& saga, const Statement& statement);
/// The guard, or the condition of a `when`.
[[nodiscard]] std::optional<ExprId> conditionOf(const Item& item);

template <class Kind>
[[nodiscard]] bool is(const Item& item) {
  return std::holds_alternative<Kind>(item.node);
}
/// `when`, `on done` and `on settled`, which need no input to run.
[[nodiscard]] inline bool isAutomatic(const Item& item) {
  return is<model::When>(item) || is<model::OnDone>(item) || is<model::OnSettled>(item);
}

struct OwnedItem {
  StateId owner;
  const Item* item = nullptr;
};
using Items = std::vector<OwnedItem>;

/// What can be read off one saga without following its paths. The model must outlive it.
class Shape {
 public:
  Shape(const model::Model& model, const model::Saga& saga);

  const model::Model& model;
  const model::Saga& saga;

  [[nodiscard]] const model::State& operator[](StateId state) const { return saga.states[state]; }
  [[nodiscard]] const std::string& nameOf(MessageId message) const { return model.messages[message].name; }
  [[nodiscard]] MessageId commandOf(CallSiteId site) const { return saga.callSites[site].command.message; }
  [[nodiscard]] const std::vector<StateId>& states() const { return states_; }
  [[nodiscard]] const std::vector<StateId>& leaves() const { return leaves_; }
  [[nodiscard]] std::uint32_t depthOf(StateId state) const { return index_[state.index].depth; }
  /// A state and those below it have the indexes from its own up to this one.
  [[nodiscard]] std::uint32_t endOf(StateId state) const { return index_[state.index].end; }
  /// Whether being in `inner` is being in `outer`. No state holds a final one but itself.
  [[nodiscard]] bool holds(StateId outer, StateId inner) const;
  /// The states that hold `state`, innermost first.
  [[nodiscard]] std::vector<StateId> chainOf(StateId state) const;
  /// The states that a move from `position` to the leaf `target` leaves, innermost first.
  [[nodiscard]] std::vector<StateId> leftBy(StateId position, StateId target) const;
  [[nodiscard]] bool isManual(StateId state) const;

  [[nodiscard]] const Outline& outlineOf(const Block& block) const;
  /// The entry, items and deadlines of a state; for the root also the starts.
  [[nodiscard]] const std::vector<const Block*>& bodiesOf(StateId state) const { return index_[state.index].bodies; }
  /// Whether an item's body can only move out of its state or reject.
  [[nodiscard]] bool alwaysLeaves(const OwnedItem& owned) const;

  /// The commands that a state calls.
  [[nodiscard]] const std::set<MessageId>& callsOf(StateId state) const { return index_[state.index].calls; }
  /// The called commands that a message answers.
  [[nodiscard]] std::span<const MessageId> answeredBy(MessageId message) const;
  /// Whether an item of `owner` can get a message that answers no open call.
  [[nodiscard]] bool comesUnasked(StateId owner, MessageId message) const;
  /// Whether `owner` takes an answer to its call with no handler, through `on done` or `on settled`.
  [[nodiscard]] bool counts(StateId owner, MessageId command, MessageId answer) const;

  /// A state's own items by the messages that they name.
  [[nodiscard]] const std::map<MessageId, Items>& itemsOf(StateId state) const { return index_[state.index].items; }
  /// The items that name a message, in source order of their states.
  [[nodiscard]] const Items& itemsNaming(MessageId message) const;
  // The items that are tried in a leaf, in order.
  [[nodiscard]] Items itemsFor(StateId leaf, MessageId message) const;
  [[nodiscard]] Items faultItemsFor(StateId leaf, MessageId command) const;
  [[nodiscard]] Items automaticItemsFor(StateId leaf) const;

 private:
  struct StateIndex {
    std::uint32_t depth = 0;
    std::uint32_t end = 0;
    std::vector<const Block*> bodies;
    std::set<MessageId> calls;
    std::map<MessageId, Items> items;
    Items faults;
    Items automatic;
  };

  void indexItems(StateId state);
  void indexCalls(StateId state);
  bool addBlock(const Block& block, Ending& around, Outline& outline) const;
  bool addStatement(const Statement& statement, Ending& around, Outline& outline) const;

  std::vector<StateId> states_;
  std::vector<StateId> leaves_;
  std::vector<StateIndex> index_;
  std::map<MessageId, Items> naming_;
  std::map<MessageId, std::vector<MessageId>> answered_;
  std::map<MessageId, std::set<StateId>> askers_;  ///< By answer.
  std::set<MessageId> sent_;
  mutable std::map<const Block*, Outline> outlines_;
};

[[nodiscard]] inline bool isSuccess(const model::Model& model, MessageId command, MessageId answer) {
  const auto& returns = model.messages[command].returns;
  return std::find(returns.begin(), returns.end(), answer) != returns.end();
}

/// The `returns`, then the `rejects`.
[[nodiscard]] std::vector<MessageId> answersOf(const model::Message& command);

}  // namespace skald::compiler::flow
