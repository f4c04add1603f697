#pragma once

#include "runtime/core/archive.hpp"
#include "runtime/core/instance.hpp"

// The order of these lists is the stored format.

namespace skald {

void members(auto& archive, Is<Lane> auto& lane) {
  archive(lane.site, lane.version, lane.busy, lane.waiting, lane.cursor);
}
void members(auto& archive, Is<Generation> auto& generation) { archive(generation.first, generation.salt); }
void members(auto& archive, Is<JoinPart> auto& part) { archive(part.item, part.position, part.payload); }
void members(auto& archive, Is<OwedMigration> auto& owed) { archive(owed.to, owed.actor); }
void members(auto& archive, Is<Tally> auto& tally) { archive(tally.command, tally.succeeded, tally.undone); }

void members(auto& archive, Is<ActiveState> auto& frame) {
  archive(frame.state, frame.firstCall, frame.calls, frame.settled, frame.succeeded, frame.concluded, frame.lanes,
          frame.joins);
}

void members(auto& archive, Is<ArmedTimer> auto& timer) {
  archive(timer.state, timer.timer, timer.startedAt, timer.dueAt, timer.period, timer.lineage);
}

void members(auto& archive, Is<StartedDeadline> auto& started) {
  archive(started.deadline, started.state, started.bodyOwed, started.startedAt, started.dueAt, started.lineage);
}

void members(auto& archive, Is<Compensation> auto& compensation) {
  archive(compensation.target, compensation.otherwise, compensation.parallel, compensation.reason,
          compensation.waveStart, compensation.awaited, compensation.failed, compensation.failure, compensation.lanes);
}

void members(auto& archive, Is<Request> auto& request) {
  archive(request.command, request.id, request.fromSaga, request.repeatsStart, request.returnAddress);
}

inline void members(Saver& archive, const std::shared_ptr<const std::string>& bytes) { archive(*bytes); }
inline void members(Loader& archive, std::shared_ptr<const std::string>& bytes) {
  auto loaded = std::make_shared<std::string>();
  archive(*loaded);
  bytes = std::move(loaded);
}

inline void members(Saver& archive, const Deferred& entry) {
  archive(entry.message != nullptr, entry.type, entry.payload, entry.call, entry.expiresAt);
  if (entry.message) archive(*entry.message);
}

inline void members(Loader& archive, Deferred& entry) {
  bool hasMessage = false;
  archive(hasMessage, entry.type, entry.payload, entry.call, entry.expiresAt);
  if (!hasMessage) return;
  auto message = std::make_shared<Message>();
  archive(*message);
  entry.message = std::move(message);
}

/// All but what its row has, and what can spill.
void members(auto& archive, Is<Instance> auto& instance) {
  archive(instance.seed, instance.run, instance.startId, instance.startDigest, instance.conversationId,
          instance.lineage, instance.key, instance.state, instance.stateKind, instance.active, instance.timers,
          instance.deadlines, instance.compensation, instance.trouble, instance.paused, instance.nextNumber,
          instance.firstOfRun, instance.firstUndoable, instance.idsMade, instance.tallies, instance.requests,
          instance.nextDeferred, instance.deferredBytes, instance.startVersion, instance.owedMigration, instance.erased,
          instance.erasedBelow, instance.generations);
}

}  // namespace skald
