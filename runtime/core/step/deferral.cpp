#include "runtime/core/step/deferral.hpp"

#include <fmt/core.h>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/answers.hpp"
#include "runtime/core/step/arrivals.hpp"

namespace skald::stepping {
namespace {

Verdict offerAgain(Turn& turn, Deferred& entry) {
  beginCause(turn, entry.message, entry.call);
  if (!entry.message) return offerFault(turn, entry.call);
  return entry.call != 0 ? offerDeferredReply(turn, entry) : offerDeferredMessage(turn, entry);
}

}  // namespace

bool hasRoomToDefer(const Instance& instance, const Message& message) {
  return instance.deferred.size() < limits::deferredMessages &&
         instance.deferredBytes + message.data.size() <= limits::deferredBytes;
}

void defer(Turn& turn, Deferred entry) {
  turn.instance.keepDeferred(turn.instance.nextDeferred++, std::move(entry));
  turn.decision.changed = true;
}

void dropDeferredMessage(Turn& turn, const std::string& id) {
  for (const auto& [position, entry] : turn.instance.deferred) {
    if (entry.message && entry.message->id == id) return turn.instance.dropDeferred(position);
  }
}

void offerDeferred(Turn& turn) {
  Instance& instance = turn.instance;
  const auto firstWorthOffering = [&] {
    if (instance.quietState != instance.state) instance.quietBelow = 0;
    instance.quietState = instance.state;
    return instance.quietBelow;
  };
  std::uint64_t from = firstWorthOffering();
  bool quietSoFar = true;
  while (instance.run != 0 && !instance.isBusy()) {
    const auto* next = instance.deferred.firstFrom(from);
    if (next == nullptr) return;
    const std::uint64_t position = next->key;
    const bool wasDecoded = next->value.type.has_value();
    Deferred entry = next->value;
    const Verdict verdict = offerAgain(turn, entry);
    from = position + 1;

    if (verdict.outcome != Outcome::Deferred) {
      instance.dropDeferred(position);
      turn.decision.changed = true;
    } else if (verdict.expiresAt.value_or(entry.expiresAt) != entry.expiresAt || wasDecoded != entry.type.has_value()) {
      instance.dropDeferred(position);
      entry.expiresAt = verdict.expiresAt.value_or(entry.expiresAt);
      instance.keepDeferred(position, std::move(entry));
      turn.decision.changed = true;
    }
    if (verdict.outcome == Outcome::Applied) {
      from = firstWorthOffering();
      quietSoFar = true;
    } else if (verdict.outcome == Outcome::Deferred) {
      quietSoFar = quietSoFar && !verdict.conditional;
      if (quietSoFar) instance.quietBelow = from;
    }
  }
}

void expireDeferred(Turn& turn, std::uint64_t position) {
  beginCause(turn, turn.instance.deferred.find(position)->message);
  turn.instance.dropDeferred(position);
  const std::string text = fmt::format("no {} took {} in time", turn.program->saga, turn.cause->type);
  conclude(turn, rejected({"expired", text}));
}

}  // namespace skald::stepping
