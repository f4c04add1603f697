#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "compiler/model/expressions.hpp"

namespace skald::compiler::model {

struct Statement;
using Block = std::vector<Statement>;

struct Let {
  LocalId local;
  ExprId value;
};

/// A *place* is a `ReadSlot` or `ReadLocal` under any number of `ReadField`, `Index` and `Unwrap` nodes.
/// A map's `Index` is only ever the outermost node of a place, where it sets the entry to a value of the map's value
/// type.
struct Assign {
  ExprId place;
  ExprId value;
  /// For `+=` and its like: the place becomes `place op value`. A map entry's is spelled out in `value` instead.
  std::optional<BinaryOperator> op;
};

enum class Mutation : std::uint8_t {
  Add,     ///< Appends to a list or adds to a set.
  Remove,  ///< Takes out a list's first equal element, a set's element or a map's key, if it is there.
};
struct Mutate {
  Mutation mutation;
  ExprId place;
  ExprId argument;
};

struct If {
  ExprId condition;
  Block then;
  Block otherwise;
};
/// Over a list or set as it was when the loop began.
struct For {
  LocalId element;
  ExprId collection;
  Block body;
};
/// A move or `reject` inside the action ends the handler that ran it.
struct RunAction {
  ActionId action;
  std::vector<ExprId> arguments;
};

/// A message and an expression of its record type.
struct Outgoing {
  MessageId message;
  ExprId value;
  Span span;  ///< Of the message's name.
};
struct Publish : Outgoing {};
struct Send : Outgoing {};
struct Reply : Outgoing {};
struct Call {
  CallSiteId site;
};
struct Commit {};

struct Goto {
  Use<StateId> target;  ///< A leaf.
  std::optional<ExprId> because;
};
struct Compensate {
  std::vector<Use<MessageId>> commands;  ///< The called commands whose undos run; empty for all.
  bool pendingOnly = false;
  bool parallel = false;
  Use<StateId> target;
  std::optional<Use<StateId>> otherwise;
  std::optional<ExprId> because;
};
struct Reject {
  ExprId reason;
};

struct Statement {
  Span span;
  std::variant<Let, Assign, Mutate, If, For, RunAction, Publish, Send, Reply, Call, Commit, Goto, Compensate, Reject>
      node;
};

/// One `call` in the source. Its calls belong to the state whose entry or item ran it, also through an action.
struct CallSite {
  Span span;
  Outgoing command;
  std::optional<Outgoing> undo;  ///< Its value may read `result`; all else that it reads counts as of the call.
  PolicyId retry;                ///< The call's, command's or service's, else `retry.standard`.
  PolicyId undoRetry;            ///< The undo command's or its service's, else `retry.persistent`.
  std::optional<ExprId> limit;
};

struct Action : Declared {
  std::vector<LocalId> parameters;
  Block body;
};

}  // namespace skald::compiler::model
