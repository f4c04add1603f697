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
  std::string traceId;
};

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
  enum class Kind : std::uint8_t { Incoming, Command, Event };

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
          record.actor, record.time, record.reason, record.traceId);
}

}  // namespace skald
