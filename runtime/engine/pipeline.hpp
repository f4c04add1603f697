#pragma once

#include <deque>
#include <memory>

#include "runtime/engine/alarm_clock.hpp"
#include "runtime/engine/jobs/job.hpp"
#include "runtime/engine/outbox.hpp"
#include "runtime/engine/workspace.hpp"

namespace skald {

class Contention;

/// Takes jobs through load, execute, commit and finish. One batch is with the store while the next is being executed,
/// and a batch is committed as soon as the store is free: batches grow with the load, and nothing waits for a timer.
class Pipeline {
 public:
  Pipeline(Workspace& workspace, Outbox& outbox, AlarmClock& alarmClock)
      : workspace_{workspace}, outbox_{outbox}, alarmClock_{alarmClock} {}

  void add(std::unique_ptr<Job> job);
  /// For work that finishes what is under way. It passes all but the first few of a backlog, in turn with the rest.
  void addAhead(std::unique_ptr<Job> job);
  /// Makes queued jobs look at the catalog and the cache afresh.
  void restartQueued();
  void run();
  /// For a shared store. `stored` is given each unit that it has taken.
  void share(Contention& contention, std::function<void(const Unit&)> stored);
  void failEverything(const Problem& cause);

  [[nodiscard]] bool isOverloaded() const;

 private:
  struct Queued {
    std::unique_ptr<Job> job;
    bool prefetched = false;
    bool hasHadTurn = false;
  };

  void letOthersPass();
  void executeReady();
  void prefetch();
  void load();
  void commit();
  void settle(const std::vector<CommitStatus>& statuses);
  void release(SealedBatch& batch, const std::vector<CommitStatus>& statuses);
  void retry(SealedBatch failed, const std::vector<CommitStatus>& statuses);
  void requeue(std::vector<std::unique_ptr<Job>> jobs);

  Workspace& workspace_;
  Outbox& outbox_;
  AlarmClock& alarmClock_;
  std::deque<Queued> queue_;
  std::size_t queuedBytes_ = 0;
  std::size_t prefetchFrom_ = 0;
  std::size_t aheadBelow_ = 0;  // no job from here on was added ahead
  std::optional<SealedBatch> committing_;
  bool behindBarrier_ = false;
  Contention* contention_ = nullptr;
  std::function<void(const Unit&)> stored_;
};

}  // namespace skald
