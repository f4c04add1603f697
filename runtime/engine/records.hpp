#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/instance.hpp"
#include "runtime/core/message.hpp"

// What a store keeps. Bodies and part keys are bytes that only the engine reads.

namespace skald {

struct Address {
  std::string saga;
  std::string key;  // as `keyText` spells it

  auto operator<=>(const Address&) const = default;
};

/// What an operator may look for. Few instances have any of these, so a store can index them at little cost.
using Flags = std::uint8_t;
namespace flag {
inline constexpr Flags manual = 1;
inline constexpr Flags breached = 2;    // a deadline
inline constexpr Flags unanswered = 4;  // a call that has been undone
}  // namespace flag

struct InstanceRow {
  std::uint64_t serial = 0;  // rises with creation; both it and the address are unique and never change
  Address address;
  std::uint64_t stamp = 0;  // counts writes, from 1. A message that is not applied changes it but not the revision.
  std::uint32_t version = 0;
  std::string state;
  Status status = Status::Absent;
  std::uint64_t revision = 0;
  Instant startedAt;
  Instant updatedAt;
  Instant wakeAt = never;
  std::string body;
  Instant enteredAt;  // its state
  Flags flags = 0;
  bool erased = false;
};

/// One entry that has spilled out of a large instance's body.
struct Part {
  std::string key;
  std::optional<std::string> body;  // in a write, nothing removes it
};

struct StoredInstance {
  InstanceRow row;
  std::vector<Part> parts;  // in any order
};

/// One value of a `unique` or `indexed` field.
struct IndexKey {
  std::string saga;
  std::string field;
  std::string value;

  auto operator<=>(const IndexKey&) const = default;
};

struct IndexEntry {
  IndexKey key;
  bool live = true;  // the instance has not finished; only live entries correlate
  bool unique = false;

  auto operator<=>(const IndexEntry&) const = default;
};

/// The engine indexes an instance under this for each trace that it takes part in and did not begin.
[[nodiscard]] inline IndexKey traceKeyOf(TraceId trace) { return {{}, {}, trace.text()}; }
/// Whether the instance in this row, which has its body, made the trace up.
[[nodiscard]] bool hasBegun(const InstanceRow& row, TraceId trace);

struct AuditRecord {
  std::uint64_t revision = 0;
  std::string from;  // empty at the start
  std::string to;
  Status status = Status::Running;
  Outcome outcome = Outcome::Applied;
  std::string message;  // its type, or what else happened: `timeout`, `operator retry`
  std::string messageId;
  std::string actor;
  Instant time;
  std::string reason;
  TraceId trace;
  bool isNote = false;  // what an operator did to a dead letter, which is no step and has no outcome
};

/// A record of the audit trail of all instances.
struct AuditEntry {
  std::string cursor;  // after it
  Address address;     // empty for a note on a dead letter that has no instance
  AuditRecord record;
};

/// The store adds it to the history at `address`, with that row's revision, state and status, or else to none.
struct Note {
  Address address;
  AuditRecord record;

  [[nodiscard]] AuditRecord at(const InstanceRow& row) const {
    AuditRecord placed = record;
    placed.revision = row.revision;
    placed.from = placed.to = row.state;
    placed.status = row.status;
    return placed;
  }
};

/// Removes the dead letters of an instance, and the data and headers of its events.
struct Erasure {
  Address address;
  std::uint64_t serial = 0;
  Instant time;
};

/// An event as it stays in the feed after an erasure.
[[nodiscard]] inline Message erasedEvent(Message event) {
  event.data = "{}";
  event.headers = {{"erased", "true"}};
  event.conversationId.clear();
  event.tracestate.clear();
  return event;
}

[[nodiscard]] inline std::optional<Sender> senderOf(std::string_view id) {
  const auto uuid = Uuid::parse(id);
  return uuid ? senderOf(*uuid) : std::nullopt;
}

/// The serial of the instance that sent a message, or 0.
[[nodiscard]] inline std::uint64_t serialBehind(const Message& message) {
  return senderOf(message.id).value_or(Sender{}).serial;
}

/// The queue of answers that have a return address. It is `pushed`, and no service can have its name.
inline constexpr std::string_view repliesQueue = "(replies)";

/// Rows of one queue are claimed in this order.
struct OutboxKey {
  std::string queue;  // a service, or empty for events and answers that go to hosted sagas
  Instant queuedAt;
  std::uint64_t serial = 0;
  Number number = 0;

  auto operator<=>(const OutboxKey&) const = default;
};

struct OutboxRow {
  OutboxKey key;
  MessagePointer message;  // in a write, null removes the row if it is there; anything else inserts or replaces it
  bool claimed = false;    // in a write: the writer keeps it in memory, so `claim` must not return it
  bool answered = false;   // in a removal: its service has answered or accepted it
};

struct DeadLetter {
  /// `Quarantined` is a message that nothing could read. Anyone who may send can make these, so a store keeps only
  /// the newest `mostQuarantined`.
  enum class Kind : std::uint8_t { Incoming, Command, Quarantined, Event };
  static constexpr std::size_t mostQuarantined = 1000;

  std::string id;
  Kind kind = Kind::Incoming;
  Address address;  // the instance that refused or sent it; parts that are unknown are empty
  Message message;
  Problem problem;
  Instant time;
  std::vector<Attempt> attempts;
  std::string subscriber;  // who refused an event
};

/// How far a subscriber has come in the feed of events.
struct FeedCursor {
  std::string subscriber;
  std::string after;
};

/// The dead letters of one saga that have the same message type and error code.
struct DeadLetterGroup {
  std::string saga;
  std::string type;
  std::string code;
  std::uint64_t count = 0;
  Instant first;
  Instant last;
  std::string example;  // the newest one's error message
};

struct Definition {
  std::string saga;
  std::uint32_t version = 0;
  std::string fingerprint;
  std::string bytecode;
  Instant deployedAt;
};

/// What operators have decided about one saga's versions.
struct StoredSettings {
  std::string saga;
  std::string body;
};

void members(auto& archive, Is<AuditRecord> auto& record) {
  archive(record.revision, record.from, record.to, record.status, record.outcome, record.message, record.messageId,
          record.actor, record.time, record.reason, record.trace, record.isNote);
}

}  // namespace skald
