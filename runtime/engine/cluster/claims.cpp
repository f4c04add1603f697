#include "runtime/engine/cluster/claims.hpp"

#include <algorithm>

namespace skald {
namespace {

// A worker that has just polled is likely to be back.
constexpr Duration demandLasts = std::chrono::milliseconds{200};
constexpr Duration youngLease = std::chrono::milliseconds{100};
constexpr std::size_t fewLeases = 32;
constexpr std::size_t leasesCheckedInSweep = 2000;

}  // namespace

std::size_t Claims::wantedByWorkers(const Queue& queue, Instant now) {
  if (outbox_.draining_) return 0;
  if (!hasCompany_) return Outbox::mostRowsInMemory;
  if (queue.gate.opensAt() > now + demandLasts) return 0;
  const Demand& demand = demands_[&queue];
  std::size_t wanted = demand.askedAt + demandLasts > now ? demand.latest : 0;
  for (const Outbox::WaitingPoll& poll : outbox_.polls_) {
    if (std::ranges::count(poll.queues, &queue) > 0) wanted += std::min(poll.max, Outbox::mostRowsInMemory);
  }
  return std::min(wanted, Outbox::mostRowsInMemory);
}

bool Claims::mayGoToSagas(const Queue& queue) const {
  return queue.name.empty() || std::ranges::any_of(outbox_.catalog_->sagas(), [&](const auto& saga) {
           return std::ranges::any_of(saga.second.programs, [&](const ProgramPointer& program) {
             return std::ranges::any_of(program->routes, [&](const Route& route) {
               const MessageType& type = program->messages[route.message];
               return type.kind == MessageKind::Command && type.service == queue.name;
             });
           });
         });
}

// Only the store knows whether an undo must wait for a lease.
void Claims::prepare(std::vector<Unit>& units) {
  const Instant now = link_.now();
  std::map<const Queue*, std::size_t> wanted;
  for (auto& [name, queue] : outbox_.queues_) {
    queue.promisedRows = queue.promisedBytes = 0;
    wanted[&queue] = wantedByWorkers(queue, now);
  }
  for (Unit& unit : units) {
    for (OutboxRow& row : unit.outbox) {
      if (!row.message) continue;
      Queue& queue = outbox_.queueOf(row.key.queue);
      const bool isLocal = outbox_.goesToSaga(queue, *row.message);
      row.claimed = outbox_.synchronised_ && !demands_[&queue].isBehind && row.message->undoes.empty() &&
                    queue.rows + queue.promisedRows < (isLocal ? Outbox::mostRowsInMemory : wanted[&queue]) &&
                    queue.bytes + queue.promisedBytes < Outbox::mostBytesInMemory;
      queue.promisedRows += row.claimed ? 1 : 0;
      queue.promisedBytes += row.claimed ? row.message->weight() : 0;
    }
  }
}

void Claims::stored(const OutboxRow& row) {
  const Sender call{row.key.serial, row.key.number};
  if (row.message) {
    if (!row.claimed && std::ranges::count(hint_.backlogs, row.key.queue) == 0) hint_.backlogs.push_back(row.key.queue);
    return;
  }
  const bool isLeasedHere = outbox_.leases_.find(call) != nullptr;
  if (row.answered) {
    settled_.emplace(call.serial, call.number);
    if (!isLeasedHere && !row.key.queue.empty()) hint_.answered.push_back(call);
    return;
  }
  Queue& queue = outbox_.queueOf(row.key.queue);
  if (const auto ready = queue.ready.find({row.key.queuedAt, call.serial, call.number}); ready != queue.ready.end()) {
    release(queue, ready);
  } else if (!isLeasedHere) {
    hint_.isWorthConferring = true;
  }
}

void Claims::answered(Sender call) {
  if (settled_.contains({call.serial, call.number})) return;
  answered_.push_back(call);
  hint_.answered.push_back(call);
}

// "No work" must be true of other nodes' commits as well.
void Claims::polled(const Outbox::WaitingPoll& poll) {
  for (Queue* queue : poll.queues) {
    Demand& demand = demands_[queue];
    demand.latest = std::min(poll.max, Outbox::mostRowsInMemory);
    demand.askedAt = link_.now();
    queue->backlog = queue->backlog || (hasCompany_ && queue->ready.empty());
  }
}

void Claims::claimBacklogs() {
  for (auto& [name, queue] : outbox_.queues_) {
    if (!queue.backlog || queue.claiming || queue.bytes > Outbox::mostBytesInMemory / 2) continue;
    std::size_t wanted = wantedByWorkers(queue, link_.now());
    if (wanted < Outbox::mostRowsInMemory && mayGoToSagas(queue)) wanted = Outbox::mostRowsInMemory;
    if (wanted > 0 && queue.rows <= wanted / 2) claim(queue, wanted - queue.rows);
  }
}

void Claims::claim(Queue& queue, std::size_t most) {
  constexpr std::size_t mostBytes = Outbox::mostBytesInMemory / 2;
  queue.claiming = true;
  queue.backlog = false;
  auto claimed = [this, &queue, most, epoch = outbox_.epoch_](Result<std::vector<OutboxRow>> rows) {
    if (epoch != outbox_.epoch_) return;
    if (!rows) return outbox_.resynchronise(link_.now() + pauseAfterTrouble);
    std::size_t bytes = 0;
    for (OutboxRow& row : *rows) {
      bytes += row.message->weight();
      outbox_.admit(queue, row);
    }
    const bool isBehind = demands_[&queue].isBehind = rows->size() == most || bytes >= mostBytes / 2;
    queue.backlog = queue.backlog || isBehind;
    queue.claiming = false;
  };
  link_.store.claim(queue.name, most, mostBytes, link_.expect<std::vector<OutboxRow>>(std::move(claimed)));
}

void Claims::release(Queue& queue, std::map<Outbox::Order, MessagePointer>::iterator row) {
  released_.push_back({std::get<1>(row->first), std::get<2>(row->first), row->second->attempt});
  --queue.rows;
  queue.bytes -= row->second->weight();
  queue.ready.erase(row);
}

void Claims::suspect(const std::vector<std::string>& queues) {
  for (const std::string& name : queues) {
    if (const auto queue = outbox_.queues_.find(name); queue != outbox_.queues_.end()) queue->second.backlog = true;
  }
}

void Claims::hear(const Hint& hint) {
  suspect(hint.backlogs);
  for (const Sender call : hint.answered) {
    if (outbox_.leases_.find(call) != nullptr) doubted_.push_back(call);
  }
}

bool Claims::hasNews(Instant now) {
  settled_.clear();
  const bool recordsAll = outbox_.draining_ || outbox_.leases_.all().size() <= fewLeases;
  for (; !unrecorded_.empty() && (recordsAll || unrecorded_.front().first + youngLease <= now);
       unrecorded_.pop_front()) {
    if (outbox_.leases_.find(unrecorded_.front().second) != nullptr) toRecord_.push_back(unrecorded_.front().second);
  }
  return !toRecord_.empty() || !doubted_.empty() || !released_.empty() || !returned_.empty() || !answered_.empty();
}

void Claims::sweep(Instant now) {
  for (auto& [name, queue] : outbox_.queues_) {
    const std::size_t wanted = wantedByWorkers(queue, now);
    while (queue.ready.size() > wanted) release(queue, std::prev(queue.ready.end()));
  }
  // The hint that another node has taken a lease's answer may have been lost.
  const std::size_t rounds = outbox_.leases_.all().size() / leasesCheckedInSweep + 1;
  ++sweeps_;
  for (const auto& [call, lease] : outbox_.leases_.all()) {
    const bool isInTurn = hasCompany_ && (call.serial + call.number + sweeps_) % rounds == 0;
    if (lease.endsAt <= now || isInTurn) doubted_.push_back(call);
  }
}

void Claims::report(NodeReport& report) {
  const Instant now = link_.now();
  std::set<std::pair<std::uint64_t, Number>> young;
  if (!doubted_.empty()) {
    for (const auto& [grantedAt, call] : unrecorded_) young.emplace(call.serial, call.number);
  }
  std::map<DeliveryId, std::optional<Duration>> leases;
  const auto add = [&](Sender call, bool records) {
    const Lease* lease = outbox_.leases_.find(call);
    if (lease == nullptr) return;
    std::optional<Duration>& atLeast = leases[{call.serial, call.number, lease->command->attempt}];
    if (records) atLeast = std::max(lease->endsAt - now, Duration{});
  };
  for (const Sender call : std::exchange(toRecord_, {})) add(call, true);
  for (const Sender call : std::exchange(doubted_, {})) add(call, young.contains({call.serial, call.number}));
  for (const auto& [delivery, atLeast] : leases) {
    report.leases.push_back({delivery, atLeast, leaseOf(delivery)->gate->limits.pushed});
  }
  report.returned = std::exchange(returned_, {});
  report.released = std::exchange(released_, {});
  report.answered = std::exchange(answered_, {});
}

Lease* Claims::leaseOf(const DeliveryId& delivery) {
  Lease* lease = outbox_.leases_.find({delivery.serial, delivery.number});
  return lease != nullptr && lease->command->attempt == delivery.attempt ? lease : nullptr;
}

void Claims::learnOfWithdrawals(const std::vector<DeliveryId>& deliveries) {
  std::set<DeliveryId> unleased;
  for (const DeliveryId& delivery : deliveries) {
    if (Lease* lease = leaseOf(delivery)) {
      lease->withdrawn = true;
      toRecord_.push_back({delivery.serial, delivery.number});
    } else {
      unleased.insert(delivery);
    }
  }
  if (unleased.empty()) return;
  for (auto& [name, queue] : outbox_.queues_) {
    for (auto next = queue.ready.begin(); next != queue.ready.end();) {
      const auto row = next++;
      if (unleased.erase({std::get<1>(row->first), std::get<2>(row->first), row->second->attempt}) > 0) {
        release(queue, row);
      }
    }
  }
  released_.insert(released_.end(), unleased.begin(), unleased.end());
}

void Claims::learn(const std::vector<NodeReport::Lease>& asked, const NodeNews& news, Instant now) {
  std::set<DeliveryId> expired;
  for (const MessagePointer& command : news.expired) {
    const Sender call = senderOf(command->id).value_or(Sender{});
    const DeliveryId delivery = *expired.insert({call.serial, call.number, command->attempt}).first;
    if (leaseOf(delivery) != nullptr) outbox_.releaseUndos(outbox_.leases_.take(call));
    outbox_.couriers_.leaseRanOut(*command);
  }
  for (std::size_t index = 0; index < news.remaining.size(); ++index) {
    const DeliveryId& delivery = asked[index].delivery;
    Lease* lease = leaseOf(delivery);
    if (lease != nullptr && news.remaining[index] > Duration{}) {
      lease->endsAt = std::max(lease->endsAt, now + news.remaining[index]);
    } else if (lease != nullptr) {
      outbox_.releaseUndos(outbox_.leases_.take({delivery.serial, delivery.number}));
      released_.push_back(delivery);  // in case the store has the claim, but lost the lease
    }
  }
  learnOfWithdrawals(news.withdrawn);
  suspect(news.backlogs);
}

}  // namespace skald
