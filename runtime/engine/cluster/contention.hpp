#pragma once

#include <map>
#include <unordered_set>

#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

/// What becomes of jobs whose units a shared store has refused. Only they, and those that built on their steps, run
/// again. Nodes that keep meeting at an instance take turns at it, and its jobs wait aside meanwhile: so each runs
/// about twice, however many there are, and the other instances are not held up.
class Contention {
 public:
  using Jobs = std::vector<std::unique_ptr<Job>>;

  explicit Contention(Workspace& workspace) : workspace_{workspace} {}

  /// Takes the jobs of the units that are not stored.
  void settle(SealedBatch& batch, const std::vector<CommitStatus>& statuses);
  /// Whether a batch must be sealed and sifted even if it is empty.
  [[nodiscard]] bool wantsSifting() const { return wantsSifting_; }
  /// Empties the units that built on refused ones. If it gives a list, rows have been forgotten, and the jobs in it are
  /// to run again before all others.
  [[nodiscard]] std::optional<Jobs> sift(SealedBatch& batch);
  [[nodiscard]] Jobs giveUp();

  /// Nothing may execute until the stored definitions have been read again.
  [[nodiscard]] bool isOutdated() const { return outdated_; }
  void caughtUp() { outdated_ = false; }

  /// Ends the turns that are over. Gives whether the tickets have changed since the last call.
  bool review(Instant now);
  void addTickets(std::vector<Ticket>& tickets) const;
  void grant(const Ticket& ticket, Instant now);
  [[nodiscard]] Instant wakeAt() const;

 private:
  struct Turn {
    std::uint64_t ticket = 0;
    std::optional<Instant> grantedAt;
    Instant endsAt = never;
    bool isUsed = false;
  };
  using Awaited = std::shared_ptr<std::vector<Address>>;

  [[nodiscard]] bool isWaitingFor(const Address& address) const;
  void noteStored(const Address& address);
  void noteConflict(const std::vector<Address>& addresses);
  void setAside(SealedBatch& batch, const std::vector<bool>& lost);
  Jobs resume();

  Workspace& workspace_;
  std::unordered_set<RowPointer> spoiled_;  // they have steps that will never be stored
  std::vector<std::pair<Awaited, std::unique_ptr<Job>>> aside_;
  std::map<Address, Instant> contestedUntil_;
  std::map<Address, Turn> turns_;
  std::uint64_t lastTicket_ = 0;
  Instant tidyAt_;
  bool spoilsAll_ = false;
  bool dropsCache_ = false;
  bool wantsSifting_ = false;
  bool outdated_ = false;
  bool ticketsChanged_ = false;
};

}  // namespace skald
