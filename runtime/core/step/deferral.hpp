#pragma once

#include "runtime/core/step/turn.hpp"

// Messages and faults that are kept for later.

namespace skald::stepping {

/// What became of a message that was offered to the instance.
struct Verdict {
  Outcome outcome = Outcome::Applied;
  std::optional<Problem> error;
  // Of a deferred one:
  std::optional<Instant> expiresAt;  // if that changes
  bool conditional = true;           // it may be taken without a change of state
};

[[nodiscard]] inline Verdict rejected(Problem problem) { return {Outcome::Rejected, std::move(problem)}; }

[[nodiscard]] bool hasRoomToDefer(const Instance& instance, const Message& message);
void defer(Turn& turn, Deferred entry);
void dropDeferredMessage(Turn& turn, const std::string& id);

/// Offers them in arrival order, from the first again after each that is applied.
void offerDeferred(Turn& turn);
void expireDeferred(Turn& turn, std::uint64_t position);

}  // namespace skald::stepping
