#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/bytecode.hpp"
#include "runtime/core/id.hpp"
#include "runtime/core/value.hpp"

namespace skald {

using TypeId = Id<struct Type>;
using MessageId = Id<struct MessageType>;
using FunctionId = Id<struct Function>;
using SlotId = Id<struct Slot>;
using StateId = Id<struct State>;
using SiteId = Id<struct CallSite>;
using RollbackId = Id<struct Rollback>;
using DeadlineId = Id<struct Deadline>;
class Context;

/// Where something was written. Like everything marked "debug", it is no part of a program's behaviour.
struct Place {
  std::uint32_t file = 0;  // in `Program::files`
  std::uint32_t line = 0;
};

/// A field of a record, or a case of an enum.
struct Field {
  std::string name;
  std::string wireName;
  TypeId type;                    // of a field
  std::optional<Value> fallback;  // what a field that is left out holds: its default, or `none` if it is optional
};

struct Type {
  Kind kind = Kind::None;
  bool optional = false;
  std::string name;  // as a user would write it: `Line`, `list<Line>`, `string?`
  TypeId key;        // of a map
  TypeId element;    // of a list or set; a map's values
  std::vector<Field> fields;
};

struct RetryPolicy {
  static constexpr std::uint32_t unlimited = UINT32_MAX;

  std::uint32_t immediate = 0;
  std::uint32_t delayed = 0;
  Duration backoff{};
  std::uint32_t factorPerMille = 1000;
  std::uint32_t jitterPerMille = 0;
  std::optional<Duration> max;
  std::optional<Duration> within;
};

enum class MessageKind : std::uint8_t { Event, Command, Reply };

struct MessageType {
  std::string name;
  std::string wireName;
  MessageKind kind = MessageKind::Event;
  TypeId shape;  // a record
  // Of a command:
  std::string service;
  std::vector<MessageId> returns;
  std::vector<MessageId> rejects;
  RetryPolicy sendPolicy;
};

struct Function {
  using Native = Value (*)(Context&, std::span<Value> arguments);

  std::string name;  // debug
  std::uint32_t parameters = 0;
  std::uint32_t registers = 0;
  std::vector<Instruction> code;
  std::vector<Place> places;  // debug: one for each instruction
  Native native = nullptr;    // generated C++ that runs in place of `code`; never stored
};

enum class Lookup : std::uint8_t { None, Unique, Indexed };

/// A field of a saga's data.
struct Slot {
  std::string name;
  TypeId type;
  Lookup lookup = Lookup::None;
};

enum class Missing : std::uint8_t { Defer, Ignore, Reject };

/// How a message finds its instance when it carries no call's id.
struct Route {
  MessageId message;
  std::optional<SlotId> slot;  // a `unique` or `indexed` field; else the key
  FunctionId value;            // (message) -> the value to look for, with no instance
  Missing missing = Missing::Defer;
  Duration patience{};  // of `Missing::Defer`
};

/// The comments give the arguments of an item's guard and body.
enum class ItemKind : std::uint8_t {
  Handle,   // (message, request): `request` is the command that a reply answers, else none
  Join,     // (each message in the order of `messages`)
  Defer,    // (message, request)
  Ignore,   // (message, request)
  Reject,   // (message, request)
  Fault,    // (record of command, id, saga, key and error; request); `messages` are the commands, or empty for any
  Done,     // ()
  Settled,  // ()
  When,     // (): the guard is the condition
};

struct Item {
  ItemKind kind = ItemKind::Handle;
  std::vector<MessageId> messages;
  std::optional<FunctionId> guard;
  std::optional<FunctionId> body;
  Place place;
};

enum class TimerKind : std::uint8_t { After, At, Every };

struct Timer {
  TimerKind kind = TimerKind::After;
  FunctionId when;  // () -> a duration, or a timestamp for `at`
  FunctionId body;
  Place place;
};

struct Deadline {
  std::string name;
  StateId state;               // entering it starts the deadline
  FunctionId when;             // () -> a duration or a timestamp
  std::vector<StateId> until;  // if empty, leaving `state` meets it
  std::optional<FunctionId> body;
  Place place;
};

enum class StateKind : std::uint8_t { Normal, Manual, Success, Failure };

/// What the flow check knows about instances in one leaf. It decides which migrations are safe, and nothing else.
struct Situation {
  bool waits = true;               // an instance can rest here
  std::vector<SlotId> unassigned;  // fields that may have no value yet
  std::vector<MessageId> awaits;   // commands that may have open calls
  std::vector<MessageId> undoes;   // commands whose undos may be registered
  std::vector<MessageId> owes;     // commands that it may have yet to reply to
  /// The fields that are read before they are next assigned. Row `n` holds when the outermost `n` states below the root
  /// are active and the others have yet to be entered.
  std::vector<std::vector<SlotId>> needs;
};

struct State {
  std::string name;
  StateId parent;  // has a lower id; a final state's is the root, although it is outside it
  StateKind kind = StateKind::Normal;
  std::optional<FunctionId> entry;
  std::optional<FunctionId> exit;
  std::vector<Item> items;  // in source order
  std::vector<Timer> timers;
  Place place;
  Situation situation;

  [[nodiscard]] bool isFinal() const { return kind == StateKind::Success || kind == StateKind::Failure; }
};

/// The state that stands for the saga itself and holds its saga-level items.
inline constexpr StateId rootState{0};

struct Undo {
  MessageId command;
  /// (captures, success reply or none, its position in `returns` or none) -> the command, with no instance
  FunctionId build;
  RetryPolicy policy;
};

struct CallSite {
  MessageId command;
  RetryPolicy policy;
  std::optional<Undo> undo;
  std::uint32_t loop = 0;  // the same for all sites inside one outermost `for`; 0 outside any
  Place place;
};

/// One `compensate` statement.
struct Rollback {
  std::vector<MessageId> only;  // empty for every command
  bool pendingOnly = false;
  bool parallel = false;
  StateId target;
  std::optional<StateId> otherwise;
  Place place;
};

struct Invariant {
  std::string text;
  FunctionId holds;
  Place place;
};

/// `Charging -> Paying`
struct StateMapping {
  std::string from;
  StateId to;
  bool enter = false;
};

/// What a `migrate` block expects of a field that it reads as `old.name`.
struct OldField {
  std::string name;
  TypeId type;
  std::vector<SlotId> copies;  // where it goes, if it is only ever copied whole: then it need not have been assigned
};

/// A `migrate` block.
struct Migration {
  std::uint32_t from = 0;
  std::vector<StateMapping> states;
  std::vector<OldField> reads;
  std::vector<std::string> dropped;
  FunctionId body;              // (each of `reads`)
  std::vector<SlotId> assigns;  // of the fields with no default, those that it assigns on every path
  std::vector<SlotId> needs;    // and those that it reads first
  Place place;
};

/// One version of one saga, with every type, message and function that it uses.
/// The program behind a file's tests has no saga: no name and no states.
struct Program {
  std::string saga;
  std::uint32_t version = 0;
  std::string fingerprint;         // the same for sources that differ only in comments and layout
  std::vector<std::string> files;  // debug
  std::string graph;               // debug: the state graph in JSON, or empty if the saga is too large to draw
  std::string table;               // debug: the transition table, likewise

  Table<Type> types;
  Table<MessageType> messages;
  std::vector<Value> constants;
  Table<Function> functions;

  std::string keyName;
  TypeId keyType;
  bool reusable = false;
  Table<Slot> slots;
  FunctionId initialise;      // (): stores the default of each slot that has one
  std::vector<Route> routes;  // at most one for a message
  std::vector<Item> starts;   // each a `Handle`
  Table<State> states;
  Table<CallSite> sites;
  Table<Rollback> rollbacks;
  Table<Deadline> deadlines;
  std::vector<Invariant> invariants;
  std::vector<Migration> migrations;

  /// `order.saga:12`
  [[nodiscard]] std::string describe(Place place) const;
  [[nodiscard]] std::optional<MessageId> messageNamed(std::string_view wireName) const;
};

}  // namespace skald
