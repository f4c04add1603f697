#pragma once

#include <set>

#include "compiler/semantic/workspace.hpp"

namespace skald::compiler::semantic {

/// What some places forbid a body to do.
enum class Effect : std::uint8_t {
  Call,
  Goto,
  Compensate,
  Reopen,   ///< A `compensate` to anything but a failure state.
  Outward,  ///< Anything else that does more than change data.
};

struct Effects {
  std::map<Effect, Span> first;
  std::set<SlotId> assigned;
  bool ends = false;        ///< Every path ends the handler.
  std::uint32_t depth = 0;  ///< Of actions inside actions.
  std::uint64_t size = 0;   ///< In statements, with those of actions counted at each use.
};

struct ActionEntry {
  const ast::Action* syntax;
  model::ActionId id;
  bool underway = false;
  std::optional<Effects> effects;  ///< Set once its body is checked.
};

/// The names inside one saga, and what is known of it before any body is checked.
struct SagaScope {
  /// Reports a name that is no state.
  std::optional<StateId> findState(Workspace& workspace, const ast::Name& name) const;
  /// Also reports a state that holds others.
  std::optional<model::Use<StateId>> findLeaf(Workspace& workspace, const ast::Name& name) const;
  /// Reports a command that no `call` of this saga names.
  void requireCalled(Workspace& workspace, MessageId command, Span span) const;

  model::Saga& saga;
  Names<SlotId> slots;
  Names<StateId> states;
  Names<ActionEntry> actions;
  std::map<Span, model::CallSiteId> callSites;
  std::set<MessageId> called;
  std::set<MessageId> undoable;                         ///< Called somewhere with an `undo`.
  std::map<MessageId, std::vector<MessageId>> askedBy;  ///< For an answer, the called commands that have it.
  std::set<MessageId> repliable;                        ///< The answers of the commands that it handles.
  bool hasUnknownMessage = false;                       ///< So the sets above may lack something.
};

}  // namespace skald::compiler::semantic
