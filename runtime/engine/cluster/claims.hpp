#pragma once

#include <deque>
#include <set>

#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/engine/outbox.hpp"

namespace skald {

/// The outbox's dealings with a shared store. Beside other nodes it claims only what its own workers ask for, and gives
/// back the rest. Most leases end within moments, so one is recorded in the store only once it has lasted a little, or
/// if there are few. From then on the store decides when it is over, and any node can extend it.
class Claims {
 public:
  Claims(StoreLink& link, Outbox& outbox, Hint& hint) : link_{link}, outbox_{outbox}, hint_{hint} {}

  // For the outbox.
  void prepare(std::vector<Unit>& units);
  /// Comes before the outbox acts on the row.
  void stored(const OutboxRow& row);
  void claimBacklogs();
  void polled(const Outbox::WaitingPoll& poll);
  void leased(Sender call, Instant now) { unrecorded_.emplace_back(now, call); }
  void extended(Sender call) { toRecord_.push_back(call); }
  void answered(Sender call);
  void returned(const DeliveryId& delivery) { returned_.push_back(delivery); }

  // For the node.
  void setCompany(bool hasCompany) { hasCompany_ = hasCompany; }
  void hear(const Hint& hint);
  [[nodiscard]] bool hasNews(Instant now);
  /// Looks for what is overdue or unwanted.
  void sweep(Instant now);
  void report(NodeReport& report);
  void learn(const std::vector<NodeReport::Lease>& asked, const NodeNews& news, Instant now);

 private:
  using Queue = Outbox::Queue;
  struct Demand {
    std::size_t latest = 0;  // what the last poll asked for
    Instant askedAt;
    bool isBehind = false;  // the store has older rows than those that are being committed
  };

  [[nodiscard]] std::size_t wantedByWorkers(const Queue& queue, Instant now);
  [[nodiscard]] bool mayGoToSagas(const Queue& queue) const;
  void claim(Queue& queue, std::size_t most);
  void release(Queue& queue, std::map<Outbox::Order, MessagePointer>::iterator row);
  void learnOfWithdrawals(const std::vector<DeliveryId>& deliveries);
  void suspect(const std::vector<std::string>& queues);
  [[nodiscard]] Lease* leaseOf(const DeliveryId& delivery);

  StoreLink& link_;
  Outbox& outbox_;
  Hint& hint_;
  std::map<const Queue*, Demand> demands_;
  std::deque<std::pair<Instant, Sender>> unrecorded_;
  std::vector<Sender> toRecord_;
  std::vector<Sender> doubted_;
  std::vector<DeliveryId> returned_;
  std::vector<DeliveryId> released_;
  std::vector<Sender> answered_;
  std::set<std::pair<std::uint64_t, Number>> settled_;  // by the last commit, which left no row of them
  std::uint64_t sweeps_ = 0;
  bool hasCompany_ = true;
};

}  // namespace skald
