#include "runtime/core/step/deferral.hpp"

#include <fmt/core.h>

#include "runtime/core/step/ancestry.hpp"
#include "runtime/core/step/answers.hpp"
#include "runtime/core/step/arrivals.hpp"
#include "runtime/core/step/sieve.hpp"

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
  if (instance.deferred.empty() && instance.sieves.empty()) return;
  for (std::uint64_t from = 0; instance.run != 0 && !instance.isBusy();) {
    if (from == 0) updateSieve(turn);
    const std::optional<std::uint64_t> next = nextWorthOffering(instance, from);
    if (!next) return;
    const std::uint64_t position = *next;
    Deferred entry = *instance.deferred.find(position);
    const bool wasDecoded = entry.type.has_value();
    const Verdict verdict = offerAgain(turn, entry);
    from = verdict.outcome == Outcome::Applied ? 0 : position + 1;

    if (verdict.outcome != Outcome::Deferred) {
      instance.dropDeferred(position);
      turn.decision.changed = true;
    } else if (verdict.expiresAt.value_or(entry.expiresAt) != entry.expiresAt || wasDecoded != entry.type.has_value()) {
      instance.dropDeferred(position);
      entry.expiresAt = verdict.expiresAt.value_or(entry.expiresAt);
      instance.keepDeferred(position, std::move(entry));
      turn.decision.changed = true;
    }
    if (verdict.outcome == Outcome::Deferred) noteDeferredAgain(turn, position, verdict.conditional);
  }
}

void expireDeferred(Turn& turn, std::uint64_t position) {
  beginCause(turn, turn.instance.deferred.find(position)->message);
  turn.instance.dropDeferred(position);
  const std::string text = fmt::format("no {} took {} in time", turn.program->saga, turn.cause->type);
  conclude(turn, rejected({"expired", text}));
}

}  // namespace skald::stepping
