#include <algorithm>

#include "runtime/engine/leases.hpp"
#include "runtime/sim/memory_store.hpp"

// The memory store as several engines share it. A claim whose row has left the outbox is withdrawn.

namespace skald {
namespace {

DeliveryId deliveryOf(const OutboxKey& key, const Message& message) {
  return {key.serial, key.number, message.attempt};
}

}  // namespace

void MemoryStore::freeClaims(const std::function<bool(const OutboxKey&, const Claim&)>& isFreed) {
  std::erase_if(database_->claims, [&](const auto& entry) {
    if (!isFreed(entry.first, entry.second)) return false;
    if (content().outbox.contains(entry.first)) database_->unclaimed.insert(entry.first);
    return true;
  });
}

bool MemoryStore::isHeldBack(const Message& message) const {
  const auto reversed = database_->clock ? senderOf(message.undoes) : std::nullopt;
  return reversed && std::ranges::any_of(database_->claims, [&](const auto& entry) {
           return Sender{entry.first.serial, entry.first.number} == *reversed;
         });
}

bool MemoryStore::isOthersTurn(const Address& address) const {
  const auto& tickets = database_->tickets;
  const auto head = std::ranges::find(tickets, address, [](const auto& entry) { return entry.second.subject; });
  return head != tickets.end() && head->first != connection_;
}

Duration MemoryStore::settleLease(const NodeReport::Lease& lease) {
  const Instant now = database_->clock();
  for (const auto& [key, message] : content().outbox) {
    if (lease.atLeast && deliveryOf(key, *message) == lease.delivery && database_->unclaimed.erase(key) > 0) {
      database_->claims[key] = {connection_, message};
    }
  }
  for (auto& [key, claim] : database_->claims) {
    if (deliveryOf(key, *claim.message) != lease.delivery) continue;
    if (lease.atLeast && (claim.leasedUntil || claim.claimant == connection_)) {
      claim.leasedUntil = std::max(claim.leasedUntil.value_or(now), now + *lease.atLeast);
      claim.endsWithNode = lease.endsWithNode;
    }
    return std::max(claim.leasedUntil.value_or(now), now) - now;
  }
  return {};
}

void MemoryStore::reviewNodes(NodeNews& news) {
  const Instant now = database_->clock();
  auto& nodes = database_->nodes;
  std::erase_if(nodes, [&](const auto& node) { return node.second.first + nodeLifetime < now; });
  std::erase_if(database_->tickets, [&](const auto& entry) { return !nodes.contains(entry.first); });
  freeClaims([&](const OutboxKey&, const Claim& claim) {
    return (!claim.leasedUntil || claim.endsWithNode) && !nodes.contains(claim.claimant);
  });
  news.others = nodes.size() - 1;
  news.generation = news.oldestGeneration = content().generation;
  for (const auto& [id, node] : nodes) news.oldestGeneration = std::min(news.oldestGeneration, node.second);
}

void MemoryStore::reviewClaims(NodeNews& news) {
  const Instant now = database_->clock();
  freeClaims([&](const OutboxKey& key, const Claim& claim) {
    return claim.leasedUntil.value_or(never) <= now && !content().outbox.contains(key);
  });
  for (auto& [key, claim] : database_->claims) {
    if (claim.leasedUntil.value_or(never) <= now) {
      claim = {connection_, claim.message};
      news.expired.push_back(claim.message);
    } else if (claim.claimant == connection_ && !claim.leasedUntil && !content().outbox.contains(key)) {
      news.withdrawn.push_back(deliveryOf(key, *claim.message));
    }
  }
  for (const OutboxKey& key : database_->unclaimed) {
    if (news.backlogs.empty() || news.backlogs.back() != key.queue) news.backlogs.push_back(key.queue);
  }
}

std::vector<Ticket> MemoryStore::queueUp(const std::vector<Ticket>& tickets) {
  auto& lines = database_->tickets;
  std::erase_if(lines, [&](const auto& entry) {
    return entry.first == connection_ && std::ranges::count(tickets, entry.second) == 0;
  });
  std::vector<Ticket> granted;
  for (const Ticket& ticket : tickets) {
    if (std::ranges::count(lines, std::pair{connection_, ticket}) == 0) lines.emplace_back(connection_, ticket);
    if (!isOthersTurn(ticket.subject)) granted.push_back(ticket);
  }
  return granted;
}

void MemoryStore::confer(NodeReport report, Callback<NodeNews> done) {
  pending_.emplace_back([this, report = std::move(report), done = std::move(done)] {
    if (!database_->nodes.contains(connection_)) return done(NodeNews{.lapsed = true});
    database_->nodes[connection_] = {database_->clock(), report.generation};
    NodeNews news{.cursors = opening().cursors, .events = content().events.size()};
    reviewNodes(news);
    for (auto& [key, claim] : database_->claims) {
      const bool isReturned = std::ranges::count(report.returned, deliveryOf(key, *claim.message)) > 0;
      if (isReturned && claim.leasedUntil) claim = {connection_, claim.message};
    }
    freeClaims([&](const OutboxKey& key, const Claim& claim) {
      const bool isReleasable = claim.claimant == connection_ && !claim.leasedUntil;
      return (isReleasable && std::ranges::count(report.released, deliveryOf(key, *claim.message)) > 0) ||
             (!content().outbox.contains(key) &&
              std::ranges::count(report.answered, Sender{key.serial, key.number}) > 0);
    });
    for (const NodeReport::Lease& lease : report.leases) news.remaining.push_back(settleLease(lease));
    reviewClaims(news);
    news.granted = queueUp(report.tickets);
    done(std::move(news));
  });
}

void MemoryStore::reread(Callback<Opening> done) {
  pending_.emplace_back([this, done = std::move(done)] { done(opening()); });
}

void MemoryStore::leases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done) {
  pending_.emplace_back([this, inquiry = std::move(inquiry), done = std::move(done)] {
    const Instant now = database_->clock();
    std::vector<std::optional<LiveLease>> leases;
    for (const std::string& id : inquiry.callIds) {
      std::optional<LiveLease>& found = leases.emplace_back();
      for (auto& [key, claim] : database_->claims) {
        const bool isLive = claim.leasedUntil ? *claim.leasedUntil > now : claim.claimant != connection_;
        if (claim.message->id != id || !isLive || std::ranges::count(inquiry.queues, key.queue) == 0) continue;
        if (inquiry.atLeast) claim.leasedUntil = std::max(claim.leasedUntil.value_or(now), now + *inquiry.atLeast);
        found = {claim.message->attempt, !content().outbox.contains(key)};
      }
    }
    done(std::move(leases));
  });
}

void MemoryStore::recordsSince(std::vector<std::pair<std::uint64_t, std::uint64_t>> seen,
                               Callback<std::vector<std::vector<AuditRecord>>> done) {
  pending_.emplace_back([this, seen = std::move(seen), done = std::move(done)] {
    std::vector<std::vector<AuditRecord>> records;
    for (const auto& [serial, revision] : seen) {
      std::ranges::copy_if(content().instances.at(serial).audit, std::back_inserter(records.emplace_back()),
                           [&, &revision = revision](const AuditRecord& record) { return record.revision > revision; });
    }
    done(std::move(records));
  });
}

}  // namespace skald
