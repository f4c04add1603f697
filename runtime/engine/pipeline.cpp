#include "runtime/engine/pipeline.hpp"

#include <algorithm>
#include <ranges>

#include "runtime/engine/cluster/contention.hpp"
#include "runtime/engine/warming.hpp"

namespace skald {
namespace {

constexpr std::size_t jobsPerRun = 256;  // then the store gets its share of a burst, and the host serves its sockets
constexpr std::size_t jobsPrefetched = 4096;

void warm(const Job& job) {
  constexpr std::size_t usualJobBytes = 384;
  prefetchBytes(&job, usualJobBytes);
}

void warmAhead(const std::vector<Unit>& units, std::size_t position) {
  skald::warmAhead(units, position, [](const Unit& unit, std::size_t depth) { skald::warm(unit, depth); });
}

struct Announce {
  Workspace& workspace;

  void operator()(const notice::Responded& responded) const { workspace.waiters.responded(responded); }
  void operator()(const notice::Breached& event) const {
    workspace.link.observer().breached(event.address, event.breach);
  }
  void operator()(const notice::Stored& stored) const { *stored.isStored = true; }
  void operator()(const effect::Reached& reached) const { workspace.link.observer().reached(reached); }
  void operator()(const effect::Withdraw& delivery) const {
    workspace.link.observer().withdrawn(delivery, workspace.now);
  }
  void operator()(const effect::RunChange& change) const { workspace.link.observer().runChanged(change); }
  void operator()(const std::unique_ptr<Span>& span) const { workspace.link.observer().spanEnded(*span); }
};

}  // namespace

void Pipeline::add(std::unique_ptr<Job> job) {
  queuedBytes_ += job->weight();
  queue_.push_back({std::move(job)});
  workspace_.link.requestRun();
}

void Pipeline::addAhead(std::unique_ptr<Job> job) {
  constexpr std::size_t jobsNeverPassed = 1024;
  const std::size_t position = std::min(queue_.size(), std::max(jobsNeverPassed, aheadBelow_ + 1));
  aheadBelow_ = position + 1;
  prefetchFrom_ = std::min(prefetchFrom_, position);
  queuedBytes_ += job->weight();
  queue_.insert(queue_.begin() + static_cast<std::ptrdiff_t>(position), {std::move(job)});
  workspace_.link.requestRun();
}

void Pipeline::restartQueued() {
  for (Queued& queued : queue_) {
    queued.job->restart();
    queued.prefetched = false;
  }
  prefetchFrom_ = 0;
}

bool Pipeline::isOverloaded() const {
  const EngineOptions& options = workspace_.link.options;
  return queue_.size() >= options.queuedMessages || queuedBytes_ >= options.queuedBytes;
}

void Pipeline::share(Contention& contention, std::function<void(const Unit&)> stored) {
  contention_ = &contention;
  stored_ = std::move(stored);
}

void Pipeline::run() {
  if (contention_ != nullptr && contention_->isOutdated()) return;
  executeReady();
  commit();
  if (committing_ && !committing_->writes) settle(std::vector(committing_->units->size(), CommitStatus::Ok));
  prefetch();
  load();
  workspace_.cache.trim(workspace_.now);
}

// Only between batches: within one, the parts of the long job must form a single unit.
void Pipeline::letOthersPass() {
  constexpr std::size_t jobsInTurn = 1024;
  if (queue_.empty() || !workspace_.batch.empty() || !queue_.front().job->givesWay()) return;
  if (!std::exchange(queue_.front().hasHadTurn, false)) return;
  queue_.front().prefetched = true;  // it is half done
  const auto end = queue_.begin() + static_cast<std::ptrdiff_t>(std::min(queue_.size(), jobsInTurn));
  const Stream own = queue_.front().job->stream;
  std::vector<Queued> passed;
  auto place = queue_.begin();
  for (auto queued = queue_.begin(); queued != end; ++queued) {
    const bool passes = queued->job->stream != own && queued->job->stream != Stream::Main;
    (passes ? *place++ : passed.emplace_back()) = std::move(*queued);
  }
  std::ranges::move(passed, place);
  prefetchFrom_ = 0;
  aheadBelow_ = std::max(aheadBelow_, static_cast<std::size_t>(end - queue_.begin()));
}

void Pipeline::executeReady() {
  letOthersPass();
  for (std::size_t executed = 0; !queue_.empty() && !behindBarrier_; ++executed) {
    Job& job = *queue_.front().job;
    if (workspace_.batch.isFull() && !job.holdsBatchOpen()) return;
    if (executed == jobsPerRun) return workspace_.link.requestRun();
    queue_.front().hasHadTurn = true;
    if (queue_.size() > warmingDepths + 1) warm(*queue_[warmingDepths + 1].job);
    warmAhead(queue_, 0, [&](const Queued& next, std::size_t depth) { next.job->warm(workspace_, depth); });
    if (!job.execute(workspace_)) return;
    behindBarrier_ = job.isBarrier();
    queuedBytes_ -= job.weight();
    workspace_.batch.finish(std::move(queue_.front().job));
    queue_.pop_front();
    if (prefetchFrom_ > 0) --prefetchFrom_;
    if (aheadBelow_ > 0) --aheadBelow_;
  }
}

void Pipeline::prefetch() {
  if (behindBarrier_) return;
  // The first job has just asked for what it needs, and may be half done.
  const std::size_t end = std::min(queue_.size(), jobsPrefetched);
  for (prefetchFrom_ = std::max<std::size_t>(prefetchFrom_, 1); prefetchFrom_ < end; ++prefetchFrom_) {
    Queued& queued = queue_[prefetchFrom_];
    if (!queued.prefetched) queued.prefetched = queued.job->prefetch(workspace_);
  }
}

void Pipeline::load() {
  Cache::Loading loading = workspace_.cache.takeWanted();
  if (loading.empty()) return;
  LoadRequest request = std::move(loading.request);
  auto arrived = [this, loading = std::move(loading)](Result<Loaded> loaded) {
    if (!loaded) return failEverything(loaded.problem());
    workspace_.cache.arrive(loading, std::move(*loaded));
    prefetchFrom_ = 0;
  };
  workspace_.link.store.load(std::move(request), workspace_.link.expect<Loaded>(std::move(arrived)));
}

void Pipeline::commit() {
  const bool hasWork = !workspace_.batch.empty() || (contention_ != nullptr && contention_->wantsSifting());
  if (committing_ || !hasWork || (!queue_.empty() && queue_.front().job->holdsBatchOpen())) return;
  if (workspace_.batch.isFull()) workspace_.link.requestRun();  // jobs are waiting for the room that this makes
  committing_ = workspace_.batch.seal(workspace_.now, workspace_.cache.isShared());
  if (auto again = contention_ != nullptr ? contention_->sift(*committing_) : std::nullopt) requeue(std::move(*again));
  std::vector<Unit>& units = *committing_->units;
  if (!committing_->writes) return workspace_.link.requestRun();  // which settles it
  outbox_.prepare(units);
  auto committed = [this, began = workspace_.link.now()](const Result<std::vector<CommitStatus>>& statuses) {
    workspace_.now = workspace_.link.now();
    workspace_.link.observer().synced(workspace_.now - began);
    if (statuses) return settle(*statuses);
    SealedBatch lost = *std::exchange(committing_, std::nullopt);
    for (const auto& [unit, job] : lost.jobs) job->fail(workspace_, storeUnavailable(statuses.problem()));
    failEverything(statuses.problem());
  };
  workspace_.link.store.commit(committing_->units, workspace_.link.expect<std::vector<CommitStatus>>(committed));
}

void Pipeline::settle(const std::vector<CommitStatus>& statuses) {
  SealedBatch batch = *std::exchange(committing_, std::nullopt);
  const bool allStored = std::ranges::count(statuses, CommitStatus::Ok) == std::ssize(statuses);
  for (std::size_t unit = 0; unit < statuses.size(); ++unit) {
    warmAhead(*batch.units, unit);
    if (statuses[unit] != CommitStatus::Ok) continue;
    outbox_.stored((*batch.units)[unit]);
    if (stored_) stored_((*batch.units)[unit]);
  }
  if (contention_ != nullptr) contention_->settle(batch, statuses);
  // The store goes on with the next batch while this one is answered.
  if (allStored && !behindBarrier_) commit();
  release(batch, statuses);
  if (!allStored && contention_ == nullptr) retry(std::move(batch), statuses);
  if (std::ranges::count(statuses, CommitStatus::Unknown) > 0) {
    outbox_.resynchronise(workspace_.now);
    alarmClock_.expect(workspace_.now);
  }
}

void Pipeline::release(SealedBatch& batch, const std::vector<CommitStatus>& statuses) {
  const std::vector<Unit>& units = *batch.units;
  const auto isStored = [&](std::size_t unit) { return statuses[unit] == CommitStatus::Ok; };
  Observer& observer = workspace_.link.observer();
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    warmAhead(units, unit);
    if (isStored(unit)) observer.committed(units[unit]);
  }
  // Jobs go before the waiters hear of the batch, so that one that begins to wait misses nothing.
  for (std::size_t index = 0; index < batch.jobs.size(); ++index) {
    if (index + warmingDepths < batch.jobs.size()) warm(*batch.jobs[index + warmingDepths].second);
    const auto& [unit, job] = batch.jobs[index];
    if (!isStored(unit)) continue;
    if (job->isBarrier()) behindBarrier_ = false;
    job->finish(workspace_);
  }
  for (const auto& [unit, notice] : batch.notices) {
    if (isStored(unit)) std::visit(Announce{workspace_}, notice);
  }
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (!isStored(unit)) continue;
    for (const InstanceWrite& write : units[unit].instances) {
      alarmClock_.expect(write.row.wakeAt);
      workspace_.waiters.stored(write);
    }
  }
  workspace_.waiters.answerReplied();
  for (const auto& [unit, row] : batch.rows) workspace_.cache.touch(row, workspace_.now);
}

/// The open batch may build on a unit that failed, so it starts again too. Markers make that safe even if the unit was
/// stored after all.
void Pipeline::retry(SealedBatch failed, const std::vector<CommitStatus>& statuses) {
  SealedBatch open = workspace_.batch.abandon();
  std::vector<std::unique_ptr<Job>> again;
  for (auto& [unit, job] : failed.jobs) {
    if (statuses[unit] != CommitStatus::Ok) again.push_back(std::move(job));
  }
  for (auto& [group, job] : open.jobs) again.push_back(std::move(job));
  requeue(std::move(again));

  for (const auto& [unit, row] : failed.rows) {
    if (statuses[unit] != CommitStatus::Ok) workspace_.cache.forget(*row);
  }
  for (const auto& [group, row] : open.rows) workspace_.cache.forget(*row);
  workspace_.cache.forgetHolders();
}

void Pipeline::requeue(std::vector<std::unique_ptr<Job>> jobs) {
  workspace_.link.observer().retried(jobs.size());
  for (std::unique_ptr<Job>& job : std::views::reverse(jobs)) {
    if (job->isBarrier()) behindBarrier_ = false;
    queuedBytes_ += job->weight();
    queue_.push_front({std::move(job)});
  }
  aheadBelow_ += jobs.size();
  restartQueued();
  workspace_.link.requestRun();
}

void Pipeline::failEverything(const Problem& cause) {
  const Problem problem = storeUnavailable(cause);
  SealedBatch open = workspace_.batch.abandon();
  std::deque<Queued> queued = std::exchange(queue_, {});
  queuedBytes_ = 0;
  aheadBelow_ = 0;
  prefetchFrom_ = 0;
  behindBarrier_ = false;
  workspace_.cache.forgetAll();
  const Instant later = workspace_.link.now() + pauseAfterTrouble;
  outbox_.resynchronise(later);
  alarmClock_.pauseUntil(later);
  for (const auto& job : contention_ != nullptr ? contention_->giveUp() : Contention::Jobs{})
    job->fail(workspace_, problem);
  for (const auto& [group, job] : open.jobs) job->fail(workspace_, problem);
  for (const Queued& each : queued) each.job->fail(workspace_, problem);
}

}  // namespace skald
