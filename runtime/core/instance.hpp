#pragma once

#include <boost/container/small_vector.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/call.hpp"
#include "runtime/core/markers.hpp"
#include "runtime/core/result.hpp"
#include "runtime/core/shared_map.hpp"

namespace skald {

/// A vector that is nearly always empty. Every step assigns several, which then takes no call.
template <class T>
struct SeldomFilled : std::vector<T> {
  SeldomFilled() = default;
  SeldomFilled(const SeldomFilled&) = default;
  SeldomFilled(SeldomFilled&&) noexcept = default;
  SeldomFilled& operator=(SeldomFilled&&) noexcept = default;
  SeldomFilled& operator=(const SeldomFilled& other) {
    if (this != &other && !(this->empty() && other.empty())) std::vector<T>::operator=(other);
    return *this;
  }
  ~SeldomFilled() = default;
};

/// The calls or undos of one site that count against its `limit`.
struct Lane {
  SiteId site;
  std::uint32_t version = 0;  // of the program that has the site
  std::uint32_t busy = 0;
  std::uint32_t waiting = 0;
  Number cursor = 0;  // where the search for the next waiting one starts

  [[nodiscard]] bool holds(const CallRecord& call) const { return call.site == site && call.version == version; }
};

/// A message that a join holds.
struct JoinPart {
  std::uint32_t item = 0;
  std::uint32_t position = 0;
  Value payload;
};

struct ActiveState {
  StateId state;
  Number firstCall = 0;
  std::uint32_t calls = 0;
  std::uint32_t settled = 0;
  std::uint32_t succeeded = 0;
  bool concluded = false;  // `on done` or `on settled` has run since the latest call
  SeldomFilled<Lane> lanes;
  SeldomFilled<JoinPart> joins;
};

struct ArmedTimer {
  StateId state;
  std::uint32_t timer = 0;
  Instant startedAt;
  Instant dueAt;
  Duration period{};
  Lineage lineage;
};

enum class DeadlineState : std::uint8_t { Running, Met, Breached, Cancelled };

struct StartedDeadline {
  DeadlineId deadline;
  DeadlineState state = DeadlineState::Running;
  bool bodyOwed = false;  // it is breached, and its statements wait for the instance to be free
  Instant startedAt;
  Instant dueAt;
  Lineage lineage;

  [[nodiscard]] bool needsAttention(bool busy) const { return state == DeadlineState::Running || (bodyOwed && !busy); }
};

/// Undos run in waves, newest first: one undo, those of one `for`, or all of them if `parallel`.
struct Compensation {
  StateId target;
  std::optional<StateId> otherwise;
  bool parallel = false;
  std::string reason;
  Number waveStart = 0;  // the calls from here on are in the current wave or an earlier one
  std::uint32_t awaited = 0;
  std::uint32_t failed = 0;
  std::string failure;  // of the first of those
  std::vector<Lane> lanes;
};

/// A command that this instance has applied and not yet answered.
struct Request {
  MessageId command;
  std::string id;
  bool fromSaga = false;
  bool repeatsStart = false;  // shares the answer of the command that started the run
  std::string returnAddress;
};

/// A message kept for later, or with no message the fault of `call`.
struct Deferred {
  MessagePointer message;
  std::optional<MessageId> type;  // with `payload`, once the instance's version has decoded it
  Value payload;
  Number call = 0;  // the call that it answers
  Instant expiresAt = never;
};

/// What one state knows of the deferred messages, by their positions. `step/sieve.hpp` keeps it.
struct Sieve {
  /// Those that a guard keeps waiting, by their side of its comparison.
  struct Watch {
    FunctionId guard;
    Value sample;     // any message that it can be run on
    Value threshold;  // the data's side, when it was last looked at
    SharedMap<std::pair<Value, std::uint64_t>, std::monostate> asleep;
  };

  std::uint64_t seenBelow = 0;  // those before this one need no offer, unless they are awake
  SharedMap<std::uint64_t, std::monostate> awake;
  std::vector<Watch> watches;
};

struct Tally {
  MessageId command;
  bool succeeded = false;
  bool undone = false;
};

/// An operator has asked for it to be migrated, which has to wait until its compensation has ended.
struct OwedMigration {
  std::uint32_t to = 0;
  std::string actor;
};

/// A moment at which a call or a deferred message needs attention.
struct Alarm {
  enum class Kind : std::uint8_t { Retry, UndoExpiry, DeferredExpiry };

  Instant dueAt;
  Kind kind = Kind::Retry;
  std::uint64_t subject = 0;

  auto operator<=>(const Alarm&) const = default;
};

/// The messages from `first` on were made after a restore from a backup. The lost original may have used their numbers
/// for other messages, so `salt` goes into their ids.
struct Generation {
  Number first = 0;
  std::uint64_t salt = 0;
};

// What nearly every instance has lies inside it.
using ActiveStates = boost::container::small_vector<ActiveState, 3>;
using ArmedTimers = boost::container::small_vector<ArmedTimer, 1>;
using Tallies = boost::container::small_vector<Tally, 4>;

/// All that a handler can change in an instance, besides its data, calls and markers.
struct Progress {
  StateId state;  // the leaf that it is in, or that it left to compensate
  StateKind stateKind = StateKind::Normal;
  Number nextNumber = 1;
  Number firstUndoable = 1;  // no earlier call has an undo registered
  std::uint64_t idsMade = 0;
  ActiveStates active;  // outermost first; a final state stands alone
  ArmedTimers timers;
  Tallies tallies;
  SeldomFilled<StartedDeadline> deadlines;
  SeldomFilled<Request> requests;
  SharedMap<Alarm, std::monostate> alarms;  // these follow from the rest, and are not stored
  std::optional<Compensation> compensation;
  std::optional<Problem> trouble;  // why it is stuck
};

/// Everything that is stored under one key of one saga. Copying it takes time that follows the program's size alone.
/// A waiting room is an absent instance that stands for one value of a `unique` or `indexed` field.
struct Instance : Progress {
  std::uint64_t serial = 0;
  std::uint64_t seed = 0;
  std::uint32_t version = 0;
  std::uint32_t run = 0;  // 0 until the first one starts
  std::uint64_t revision = 0;
  Instant startedAt = never;
  Instant updatedAt = never;
  std::string startId;
  std::uint64_t startDigest = 0;
  std::uint32_t startVersion = 0;  // the one whose shapes the digest follows
  std::string conversationId;
  Lineage lineage;

  Value key;
  std::vector<Value> data;
  bool paused = false;
  std::optional<OwedMigration> owedMigration;
  bool erased = false;     // the run has finished, and its data is gone
  Number erasedBelow = 0;  // the calls before this one have lost their payloads
  std::vector<Generation> generations;

  Number firstOfRun = 1;
  SharedMap<Number, CallRecord> calls;
  Markers markers;
  SharedMap<std::uint64_t, Deferred> deferred;  // in arrival order
  std::uint64_t nextDeferred = 0;
  std::uint64_t deferredBytes = 0;
  SharedMap<StateId, Sieve> sieves;  // not stored

  [[nodiscard]] Status status() const {
    if (run == 0) return Status::Absent;
    if (paused) return Status::Paused;
    if (trouble) return Status::Stuck;
    if (compensation) return Status::Compensating;
    if (stateKind == StateKind::Success) return Status::Succeeded;
    return stateKind == StateKind::Failure ? Status::Failed : Status::Running;
  }
  /// Whether it takes no messages and fires no timers for now.
  [[nodiscard]] bool isBusy() const { return compensation || trouble || paused; }
  /// When `step` next needs a `Wake`.
  [[nodiscard]] Instant wakeAt() const;
  void keepDeferred(std::uint64_t position, Deferred entry);
  void dropDeferred(std::uint64_t position);
  /// Brings `alarms` into line after loading.
  void restoreAlarms();

  /// The id of a message that it sends. Ids are UUIDs that name their sender, so an answer needs no index.
  [[nodiscard]] Uuid idOf(Number number) const;

  // Span ids derive from the seed, so a later step can name an earlier one as its parent.
  [[nodiscard]] SpanId spanOfStep(std::uint64_t madeRevision) const;
  [[nodiscard]] SpanId spanOfMessage(Number number, std::uint32_t attempt) const;
  [[nodiscard]] const OriginPointer& originAt(const Lineage& step) const;
  [[nodiscard]] Ancestor ancestorAt(const Lineage& step) const { return {originAt(step), spanOfStep(step.revision)}; }
  /// Of the newest generation, or 0 if it was never restored.
  [[nodiscard]] std::uint64_t salt() const { return generations.empty() ? 0 : generations.back().salt; }
};

struct Sender {
  std::uint64_t serial = 0;
  Number number = 0;

  bool operator==(const Sender&) const = default;
};

/// Who sent the message with this id, if it has the form of `Instance::idOf`. Only that instance can confirm it.
[[nodiscard]] std::optional<Sender> senderOf(Uuid id);

}  // namespace skald
