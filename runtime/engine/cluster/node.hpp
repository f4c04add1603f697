#pragma once

#include "runtime/engine/cluster/claims.hpp"
#include "runtime/engine/cluster/contention.hpp"
#include "runtime/engine/cluster/lookout.hpp"
#include "runtime/engine/feed_readers.hpp"
#include "runtime/engine/migrator.hpp"

namespace skald {

/// What an engine does because other engines may share its store. It confers with the store a few times a second, and
/// sooner when it has something to say or has had a hint.
class Node {
 public:
  struct Parts {
    Workspace& workspace;
    Pipeline& pipeline;
    Outbox& outbox;
    AlarmClock& alarmClock;
    Deployments& deployments;
    Migrator& migrator;
    FeedReaders& feedReaders;
  };

  Node(const Parts& parts, Coordinator& coordinator);
  ~Node();

  void takeTurnsAt(const std::string& name, Engine::OnDuty listener);
  /// Calls back once the other nodes know today's definitions, or have had a second to.
  void whenSpread(std::function<void()> done);
  /// For calls that have no lease here. A call that has none anywhere gets nothing.
  void findLeases(LeaseInquiry inquiry, Callback<std::vector<std::optional<LiveLease>>> done);

  void beginRun(Instant now);
  void endRun(Instant now);
  void drain() {
    isDraining_ = true;
    sweepAt_ = {};
  }
  [[nodiscard]] Instant wakeAt() const;

 private:
  struct Duty {
    Engine::OnDuty listener;
    bool isMine = false;
  };

  void hear(const Hint& hint);
  void sweep(Instant now);
  [[nodiscard]] Instant conferAt() const;
  void confer(Instant now);
  void learn(const NodeReport& report, const NodeNews& news);
  void assignDuties(const NodeNews& news);
  void lapse(Instant retryAt);
  void catchUp();

  Parts parts_;
  StoreLink& link_;
  Coordinator& coordinator_;
  Hint hint_;
  Claims claims_;
  Contention contention_;
  Lookout lookout_;
  std::map<std::string, Duty> duties_;
  std::vector<std::pair<Instant, std::function<void()>>> spreading_;
  Instant sweepAt_;
  Instant conferredAt_;
  Instant trustedUntil_ = never;  // after which the store may have given its claims to others
  Instant companyUntil_;
  Instant resumeAt_;
  std::uint64_t events_ = 0;
  std::uint64_t reportedGeneration_ = 0;
  bool wantsConference_ = true;
  bool isConferring_ = false;
  bool isDraining_ = false;
  bool isCatchingUp_ = false;
  bool isWorthTelling_ = true;  // what the next conference changes concerns other nodes
  bool hasCompany_ = true;
};

}  // namespace skald
