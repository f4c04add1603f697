#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/model/statements.hpp"

namespace skald::compiler::model {

enum class Lookup : std::uint8_t { None, Key, Unique, Indexed };

/// The key or a data field.
struct Slot : Declared {
  TypeId type;
  Lookup lookup = Lookup::None;
  /// The default, an empty collection or `none`. Without it a data field must be assigned before it is read.
  std::optional<Value> initial;
};

/// A message that an item names. `binding` holds its record in the guard and body.
struct Trigger {
  MessageId message;
  Span span;
  std::optional<LocalId> binding;
};

/// `on A, B`: any one of them. Only a lone trigger has a binding, here and in `Dispose`.
struct OnMessage {
  std::vector<Trigger> triggers;
};
struct OnAll {
  std::vector<Trigger> triggers;
};
struct OnDone {};
struct OnSettled {};
struct OnFault {
  std::vector<Use<MessageId>> commands;  ///< Empty for any.
  std::optional<LocalId> binding;        ///< It has the record type of `Model::fault`.
};
struct When {
  ExprId condition;
};
enum class TimerKind : std::uint8_t { After, At, Every };
struct Timer {
  TimerKind kind;
  ExprId time;  ///< A timestamp for `At`, else a duration.
};
enum class Disposal : std::uint8_t { Defer, Ignore, Reject };
/// It has no body.
struct Dispose {
  Disposal disposal;
  std::vector<Trigger> triggers;
};

/// Something that a state reacts to.
struct Item {
  Span span;  ///< From its first word up to the body.
  std::string doc;
  std::variant<OnMessage, OnAll, OnDone, OnSettled, OnFault, When, Timer, Dispose> node;
  std::optional<ExprId> guard;  ///< Never on `When` and `Timer`.
  Block body;
  std::optional<MessageId> request;  ///< The command that `request` stands for, if the guard or body reads it.
};

/// The messages that an `OnMessage`, `OnAll` or `Dispose` item names; none for the others.
[[nodiscard]] const std::vector<Trigger>& triggersOf(const Item& item);

enum class StateKind : std::uint8_t { Root, Ordinary, Manual, Success, Failure };

struct State : Declared {
  StateKind kind = StateKind::Ordinary;
  Span extent;  ///< The whole declaration.
  /// Unset for the root only. Final states are children of the root, but of its items only `ignore` covers them.
  std::optional<StateId> parent;
  std::vector<StateId> children;
  Block entry;
  Block exit;
  std::vector<Item> items;                 ///< In source order.
  std::optional<std::string> waitForever;  ///< The reason given.

  [[nodiscard]] bool isFinal() const { return kind == StateKind::Success || kind == StateKind::Failure; }
  [[nodiscard]] bool isLeaf() const { return children.empty() && kind != StateKind::Root; }
};

/// `start on M m if guard { }`. The key is set before the guard runs.
struct Start {
  Span span;  ///< From `start` up to the body.
  std::string doc;
  Trigger trigger;
  std::optional<ExprId> guard;
  Block body;
};

enum class Missing : std::uint8_t { Defer, Ignore, Reject };

/// How a message finds its instances: those whose `slot` equals `value`.
struct Route {
  MessageId message;
  Span span;  ///< The `correlate` line, else the first mention of the message.
  SlotId slot;
  LocalId binding;  ///< The message, which is all that `value` reads.
  ExprId value;     ///< Of the slot's type without `?`, or an optional of that; `none` finds nothing.
  Missing missing = Missing::Defer;
  Duration deferFor{};
};

struct Deadline : Declared {
  StateId owner;  ///< It starts when this state is entered; for the root, when the saga starts.
  bool absolute = false;
  ExprId time;  ///< A timestamp if `absolute`, else a duration.
  std::vector<Use<StateId>> until;
  Block body;
};

struct Invariant {
  Span span;
  std::string text;
  ExprId condition;
};

struct Assumption {
  Span span;
  Trigger trigger;
  ExprId condition;
};

struct StateMapping {
  std::string from;  ///< A state of the old version.
  Span fromSpan;
  Use<StateId> to;
  bool enter = false;
};

/// `old.name`. The block reads it as a local of that name, whose type the first use gives.
struct OldField {
  LocalId local;
  std::uint32_t uses = 0;
};

struct Migration {
  Span span;
  std::uint32_t from = 0;
  std::vector<StateMapping> states;
  std::vector<OldField> reads;
  std::vector<std::string> dropped;
  Block body;  ///< It only changes data.
};

/// The saga itself as a state: it holds the saga-level items, and every other state lies below it.
inline constexpr StateId rootState{0};
inline constexpr SlotId keySlot{0};

struct Saga : Declared {
  std::uint32_t version = 1;
  /// Changes with the tokens of the saga and of the declarations that it uses, and with nothing else. In hex.
  std::string fingerprint;
  bool reusableKey = false;
  Table<Slot> slots;
  Table<State> states;  ///< In source order, so a parent comes before its children.
  std::vector<Start> starts;
  std::vector<Route> routes;  ///< At most one a message. Only an answer to a call can be handled without one.
  Table<Action> actions;
  Table<CallSite> callSites;  ///< In source order.
  Table<Deadline> deadlines;
  std::vector<Invariant> invariants;
  std::vector<Assumption> assumptions;
  std::vector<Migration> migrations;
};

}  // namespace skald::compiler::model
