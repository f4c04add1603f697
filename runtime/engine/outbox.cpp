#include "runtime/engine/outbox.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/json.hpp"
#include "runtime/engine/cluster/claims.hpp"

namespace skald {

void Outbox::useCatalog(const Catalog& catalog) {
  const bool first = std::exchange(catalog_, &catalog) == nullptr;
  queueOf({});
  queueOf(std::string{repliesQueue}).gate.limits.pushed = true;
  for (const std::string& service : catalog.services()) queueOf(service);
  // A new saga may take commands that were waiting for a worker.
  if (!first) resynchronise(link_.now());
}

Outbox::Queue& Outbox::queueOf(const std::string& name) {
  const auto found = queues_.find(name);
  return found != queues_.end() ? found->second : queues_.emplace(name, Queue{name}).first->second;
}

void Outbox::prepare(std::vector<Unit>& units) {
  if (claims_ != nullptr) return claims_->prepare(units);
  for (auto& [name, queue] : queues_) queue.promisedRows = queue.promisedBytes = 0;
  for (Unit& unit : units) {
    for (OutboxRow& row : unit.outbox) {
      if (!row.message) continue;
      Queue& queue = queueOf(row.key.queue);
      row.claimed = !queue.backlog && !queue.claiming && queue.rows + queue.promisedRows++ < mostRowsInMemory &&
                    queue.bytes + queue.promisedBytes < mostBytesInMemory;
      queue.promisedBytes += row.message->weight();
    }
  }
}

void Outbox::stored(const Unit& unit) {
  for (const OutboxRow& row : unit.outbox) {
    Queue& queue = queueOf(row.key.queue);
    if (claims_ != nullptr) claims_->stored(row);
    if (!row.message) {
      withdraw(queue, row);
    } else if (row.claimed) {
      admit(queue, row);
    } else {
      queue.backlog = true;
    }
  }
}

void Outbox::admit(Queue& queue, const OutboxRow& row) {
  const Message& message = *row.message;
  const Sender sender{row.key.serial, row.key.number};
  if (leasedAttempt(sender) == message.attempt && message.attempt != 0) return;  // claimed again after `resynchronise`
  if (const auto reversed = message.undoes.empty() ? std::nullopt : senderOf(message.undoes)) {
    if (Lease* lease = leases_.find(*reversed)) {
      lease->undos.push_back(row.key);
      heldUndos_[row.key] = row.message;
      return;
    }
  }
  const std::size_t weight = message.weight();
  if (goesToSaga(queue, message)) {
    if (draining_) return;
    couriers_.toSaga(row);
  } else if (!queue.ready.try_emplace({row.key.queuedAt, sender.serial, sender.number}, row.message).second) {
    return;
  }
  ++queue.rows;
  queue.bytes += weight;
}

void Outbox::withdraw(Queue& queue, const OutboxRow& row) {
  const OutboxKey& key = row.key;
  if (const auto ready = queue.ready.extract({key.queuedAt, key.serial, key.number})) {
    --queue.rows;
    queue.bytes -= ready.mapped()->weight();
  }
  heldUndos_.erase(key);
  if (row.answered) queue.gate.noteAnswer();
  if (Lease* lease = leases_.find({key.serial, key.number})) {
    lease->withdrawn = true;
    if (row.answered) releaseUndos(leases_.take({key.serial, key.number}));
  }
}

void Outbox::deliveredToSaga(const OutboxKey& key, std::size_t weight) {
  Queue& queue = queueOf(key.queue);
  --queue.rows;
  queue.bytes -= weight;
}

void Outbox::resynchronise(Instant notBefore) {
  ++epoch_;
  synchronised_ = false;
  reopenAt_ = notBefore;
  heldUndos_.clear();
  for (auto& [name, queue] : queues_) {
    for (const auto& [order, message] : queue.ready) queue.bytes -= message->weight();
    queue.rows -= queue.ready.size();
    queue.ready.clear();
    queue.backlog = true;
    queue.claiming = false;
  }
  link_.requestRun();
}

void Outbox::reopen() {
  reopenAt_ = never;
  link_.store.open(link_.expect<Opening>([this, epoch = epoch_](const Result<Opening>& opening) {
    if (epoch != epoch_) return;
    if (!opening) return resynchronise(link_.now() + pauseAfterTrouble);
    synchronised_ = true;
  }));
}

void Outbox::claim(Queue& queue) {
  queue.claiming = true;
  auto claimed = [this, &queue, epoch = epoch_](const Result<std::vector<OutboxRow>>& rows) {
    if (epoch != epoch_) return;
    if (!rows) return resynchronise(link_.now() + pauseAfterTrouble);
    queue.claiming = false;
    queue.backlog = !rows->empty();
    for (const OutboxRow& row : *rows) admit(queue, row);
  };
  link_.store.claim(queue.name, mostRowsInMemory / 2, mostBytesInMemory / 2,
                    link_.expect<std::vector<OutboxRow>>(std::move(claimed)));
}

void Outbox::claimBacklogs() {
  if (!synchronised_ || draining_) return;
  if (claims_ != nullptr) return claims_->claimBacklogs();
  for (auto& [name, queue] : queues_) {
    const bool hasRoom = queue.rows <= mostRowsInMemory / 2 && queue.bytes <= mostBytesInMemory / 2;
    if (queue.backlog && !queue.claiming && hasRoom) claim(queue);
  }
}

Engine::Poll Outbox::poll(const WorkRequest& request, Callback<std::vector<Work>> done) {
  WaitingPoll poll{++lastPoll_, {}, request.max, link_.now() + request.wait, request.lease};
  for (auto& [name, queue] : queues_) {
    const bool named = std::ranges::any_of(request.services, [&, &service = name](const std::string& wanted) {
      return wanted == service || (!queues_.contains(wanted) && foldName(wanted) == foldName(service));
    });
    const bool allowed = !name.empty() && queue.gate.limits.pushed == request.pushes;
    if (allowed && (named || request.services.empty())) poll.queues.push_back(&queue);
  }
  if (poll.queues.empty() && !request.services.empty()) {
    link_.answerLater(
        std::move(done),
        Problem{"unknown_service", fmt::format("no saga calls the service {}; they call: {}", request.services.front(),
                                               fmt::join(catalog_->services(), ", "))});
  } else {
    poll.done = std::move(done);
    if (claims_ != nullptr) claims_->polled(poll);
    polls_.push_back(std::move(poll));
    link_.requestRun();
  }
  return lastPoll_;
}

void Outbox::cancel(Engine::Poll poll) {
  const auto found = std::ranges::find(polls_, poll, &WaitingPoll::id);
  if (found == polls_.end()) return;
  link_.answerLater(std::move(found->done), std::vector<Work>{});
  polls_.erase(found);
}

bool Outbox::extend(std::string_view callId, Duration lease, const Authority* authority) {
  const auto call = senderOf(callId);
  Lease* live = call ? leases_.find(*call) : nullptr;
  if (live == nullptr || Uuid::parse(live->command->id) != Uuid::parse(callId)) return false;
  const auto isOutOfBounds = [&](const auto& queue) {
    return &queue.second.gate == live->gate && !authority->serves(queue.first);
  };
  if (authority != nullptr && std::ranges::any_of(queues_, isOutOfBounds)) return false;
  live->endsAt = std::max(live->endsAt, link_.now() + lease);
  if (claims_ != nullptr) claims_->extended(*call);
  return true;
}

void Outbox::giveBack(const OutboxKey& key, MessagePointer message) {
  bool isWanted = key.queue == repliesQueue;  // an answer has no lease, and is never withdrawn
  if (const Lease* live = leases_.find({key.serial, key.number}); live != nullptr && live->command == message) {
    isWanted = !live->withdrawn;
    if (claims_ != nullptr) claims_->returned({key.serial, key.number, message->attempt});
    releaseUndos(leases_.take({key.serial, key.number}));
  }
  if (isWanted) admit(queueOf(key.queue), {key, std::move(message)});
  link_.requestRun();
}

std::uint32_t Outbox::leasedAttempt(Sender call) {
  const Lease* lease = leases_.find(call);
  return lease != nullptr && !lease->withdrawn ? lease->command->attempt : 0;
}

void Outbox::noteUnreachable(Sender call) {
  if (Lease* lease = leases_.find(call)) lease->unreachable = true;
}

void Outbox::answered(Sender call, bool failedTransiently) {
  if (claims_ != nullptr) claims_->answered(call);
  const Lease* lease = leases_.find(call);
  if (lease == nullptr || !lease->withdrawn) return;
  Gate& gate = *lease->gate;
  const bool counts = failedTransiently && (lease->unreachable || !gate.limits.breaker.onlyUnreachable);
  counts ? gate.noteTransientFailure(call, link_.now()) : gate.noteAnswer();
  releaseUndos(leases_.take(call));
  link_.requestRun();
}

Gate* Outbox::gateOf(std::string_view service) {
  const auto found = queues_.find(service);
  return found == queues_.end() ? nullptr : &found->second.gate;
}

void Outbox::releaseUndos(const Lease& lease) {
  for (const OutboxKey& key : lease.undos) {
    if (auto held = heldUndos_.extract(key)) admit(queueOf(key.queue), {key, std::move(held.mapped())});
  }
}

std::vector<Work> Outbox::take(const WaitingPoll& poll, Instant now) {
  std::vector<Work> work;
  for (std::size_t bytes = 0; work.size() < poll.max && bytes < mostBytesInMemory;) {
    Queue* oldest = nullptr;
    for (Queue* queue : poll.queues) {
      if (queue->ready.empty() || queue->gate.opensAt() > now) continue;
      if (oldest == nullptr || queue->ready.begin()->first < oldest->ready.begin()->first) oldest = queue;
    }
    if (oldest == nullptr) break;
    auto taken =
        oldest->ready.extract(oldest->gate.probesNewest() ? std::prev(oldest->ready.end()) : oldest->ready.begin());
    oldest->gate.pass(now);
    const auto [queuedAt, serial, number] = taken.key();
    --oldest->rows;
    oldest->bytes -= taken.mapped()->weight();
    bytes += taken.mapped()->weight();
    if (poll.lease > Duration{}) leases_.grant({serial, number}, taken.mapped(), oldest->gate, now + poll.lease);
    if (poll.lease > Duration{} && claims_ != nullptr) claims_->leased({serial, number}, now);
    work.push_back({oldest->name, std::move(taken.mapped())});
  }
  return work;
}

/// "No work" must be true, so even a poll that will not wait hears from the store first.
bool Outbox::awaitsStore(const WaitingPoll& poll) const {
  return synchronised_ ? std::ranges::any_of(poll.queues, &Queue::claiming) : reopenAt_ == never;
}

void Outbox::tendGates(Instant now) {
  for (auto& [name, queue] : queues_) {
    queue.gate.keepTime(now);
    const bool broken = queue.gate.isBroken();
    if (std::exchange(queue.reportedBroken, broken) != broken) link_.observer().breakerChanged(name, broken);
  }
}

void Outbox::servePolls(Instant now) {
  for (auto poll = polls_.begin(); poll != polls_.end();) {
    std::vector<Work> work = draining_ ? std::vector<Work>{} : take(*poll, now);
    if (work.empty() && !draining_ && (poll->deadline > now || awaitsStore(*poll))) {
      ++poll;
      continue;
    }
    link_.answerLater(std::move(poll->done), std::move(work));
    poll = polls_.erase(poll);
  }
}

void Outbox::run(Instant now) {
  for (const Lease& lease : claims_ == nullptr ? leases_.takeExpired(now) : std::vector<Lease>{}) {
    releaseUndos(lease);
    if (!lease.withdrawn && !draining_) couriers_.leaseRanOut(*lease.command);
  }
  if (reopenAt_ <= now && !draining_) reopen();
  claimBacklogs();
  tendGates(now);
  servePolls(now);
  claimBacklogs();
}

Instant Outbox::wakeAt() const {
  Instant earliest = std::min(claims_ == nullptr ? leases_.wakeAt() : never, draining_ ? never : reopenAt_);
  for (const WaitingPoll& poll : polls_) {
    if (!awaitsStore(poll)) earliest = std::min(earliest, poll.deadline);
    for (const Queue* queue : poll.queues) {
      if (!queue->ready.empty()) earliest = std::min(earliest, queue->gate.opensAt());
    }
  }
  return earliest;
}

}  // namespace skald
