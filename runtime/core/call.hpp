#pragma once

#include <cstdint>
#include <vector>

#include "runtime/core/message.hpp"
#include "runtime/core/program.hpp"

namespace skald {

/// Numbers the messages that one instance sends, across all runs of its key.
using Number = std::uint32_t;

/// The attempt of a failure that names none, and comes while nobody has a lease on its call.
inline constexpr std::uint32_t unleasedAttempt = UINT32_MAX;

enum class CallRole : std::uint8_t { Call, Send, Undo };

enum class Delivery : std::uint8_t {
  Queued,      // behind a `limit`, so not yet made
  Out,         // in the outbox or with a worker
  BackingOff,  // until `retryAt`
  Stopped,
};

/// What the state that made a call has taken from it. A call is pending while this is `Nothing` or `Fault`.
enum class Taken : std::uint8_t { Nothing, Fault, Success, Rejection };

enum class UndoState : std::uint8_t {
  None,  // it has none, or it was removed or skipped
  Registered,
  Due,  // chosen by the compensation under way
  Sent,
  Failed,  // and the instance is stuck on it
  Done,
};

/// A command that an instance sent. It outlives its state and its run, as an answer can come at any time, and is
/// dropped only when it has succeeded and nothing more can follow.
struct CallRecord {
  CallRole role = CallRole::Call;
  std::uint32_t version = 0;  // of the program that `command` and `site` belong to
  MessageId command;
  SiteId site;  // of a call, or of the call that an undo reverses
  StateId owner;
  Number group = 0;         // shared by the calls of one `for`
  std::uint32_t limit = 0;  // 0 for none
  Value request;

  Delivery delivery = Delivery::Stopped;
  bool accepted = false;  // `Out`, but no longer in the outbox: its service will answer later
  std::uint32_t attempt = 0;
  std::uint32_t retries = 0;  // since it was made or last replayed
  Instant madeAt = never;
  Instant queuedAt = never;
  Instant retryAt = never;
  Instant expiresAt = never;      // of an undo that is being delivered
  std::vector<Attempt> failures;  // the latest few

  // What is known to have happened, whether or not a state took it.
  bool succeeded = false;
  bool refused = false;
  bool faulted = false;

  bool open = false;  // a call whose state is still waiting on it; an undo that a compensation awaits
  Taken taken = Taken::Nothing;

  UndoState undo = UndoState::None;
  bool undoOwed = false;  // a success from now on must be undone at once
  Number partner = 0;     // a call's latest undo; an undo's call
  Value captures;
  Value result;
  Value resultPosition;

  Lineage lineage;

  [[nodiscard]] bool isPending() const { return taken == Taken::Nothing || taken == Taken::Fault; }
  [[nodiscard]] bool isSpent() const {
    return succeeded && !open && (undo == UndoState::None || undo == UndoState::Done);
  }
  /// Its undo has gone out, but nobody has said whether the call itself took effect.
  [[nodiscard]] bool isUndoneUnanswered() const { return undoOwed && !succeeded && !refused; }
  [[nodiscard]] bool isBeingDelivered() const { return delivery == Delivery::Out || delivery == Delivery::BackingOff; }
};

void members(auto& archive, Is<CallRecord> auto& call) {
  archive(call.role, call.version, call.command, call.site, call.owner, call.group, call.limit, call.request,
          call.delivery, call.accepted, call.attempt, call.retries, call.madeAt, call.queuedAt, call.retryAt,
          call.expiresAt, call.failures, call.succeeded, call.refused, call.faulted, call.open, call.taken, call.undo,
          call.undoOwed, call.partner, call.captures, call.result, call.resultPosition, call.lineage);
}

}  // namespace skald
