#include "runtime/engine/waiters.hpp"

#include <algorithm>

namespace skald {

void Waiters::add(Receipt&& receipt, std::vector<Watched> watched, Wait::For what, Instant deadline,
                  Callback<Receipt> done) {
  const auto unfinished =
      std::ranges::count_if(watched, [](const Watched& one) { return !isFinished(one.latest.status); });
  Waiter waiter{std::move(receipt), std::move(watched), static_cast<std::size_t>(unfinished), what, std::move(done)};
  const bool satisfied =
      what == Wait::For::Final ? waiter.unfinished == 0 : waiter.receipt.response || waiter.watched.empty();
  if (satisfied) return answer(waiter);
  const auto position = waiters_.emplace_hint(waiters_.end(), deadline, std::move(waiter));
  for (Watched& one : position->second.watched) bySerial_[one.serial].push_back({position, &one});
}

std::span<const Waiters::Watch> Waiters::watchesOf(std::uint64_t serial) const {
  const auto found = bySerial_.find(serial);
  if (found == bySerial_.end()) return {};
  return {found->second.data(), found->second.size()};
}

void Waiters::stored(const InstanceWrite& write) {
  std::vector<Position> satisfied;
  for (const Watch& watch : watchesOf(write.row.serial)) {
    Waiter& waiter = watch.waiter->second;
    InstanceOutcome& latest = watch.watched->latest;
    // The records, not the row: a reusable key may have started its next run since.
    for (const AuditRecord& record : write.audit) {
      if (isFinished(latest.status) || record.revision <= latest.revision) continue;
      latest.state = record.to;
      latest.status = record.status;
      latest.revision = record.revision;
      if (isFinished(record.status) && --waiter.unfinished == 0 && waiter.what == Wait::For::Final) {
        satisfied.push_back(watch.waiter);
      }
    }
  }
  for (const auto position : satisfied) release(position);
}

void Waiters::responded(const notice::Responded& notice) {
  for (const Watch& watch : watchesOf(notice.serial)) {
    Waiter& waiter = watch.waiter->second;
    if (waiter.receipt.id != notice.requestId || waiter.receipt.response) continue;
    waiter.receipt.response = notice.response;
    if (waiter.what == Wait::For::Reply) replied_.push_back(watch.waiter);
  }
}

void Waiters::answerReplied() {
  for (const auto position : std::exchange(replied_, {})) release(position);
}

std::optional<Waiters::Interest> Waiters::interestIn(std::uint64_t serial) const {
  if (!bySerial_.contains(serial)) return std::nullopt;
  Interest interest;
  for (const Watch& watch : watchesOf(serial)) {
    const Waiter& waiter = watch.waiter->second;
    const InstanceOutcome& latest = watch.watched->latest;
    interest.saga = latest.address.saga;
    interest.revision = std::min(interest.revision, latest.revision);
    interest.awaitsReply = interest.awaitsReply || waiter.what == Wait::For::Reply;
    interest.messageIds.push_back(waiter.receipt.id);
  }
  return interest;
}

std::vector<std::uint64_t> Waiters::serials() const {
  std::vector<std::uint64_t> serials;
  serials.reserve(bySerial_.size());
  for (const auto& [serial, watches] : bySerial_) serials.push_back(serial);
  return serials;
}

void Waiters::expire(Instant now) {
  while (!waiters_.empty() && waiters_.begin()->first <= now) {
    waiters_.begin()->second.receipt.timedOut = true;
    release(waiters_.begin());
  }
}

void Waiters::answer(Waiter& waiter) {
  waiter.receipt.instances.clear();
  for (Watched& one : waiter.watched) {
    if (one.latest.status != Status::Absent) waiter.receipt.instances.push_back(std::move(one.latest));
  }
  waiter.done(std::move(waiter.receipt));
}

void Waiters::release(Position position) {
  for (const Watched& one : position->second.watched) {
    const auto found = bySerial_.find(one.serial);
    auto& watches = found->second;
    watches.erase(std::ranges::find(watches, &one, &Watch::watched));
    if (watches.empty()) bySerial_.erase(found);
  }
  answer(waiters_.extract(position).mapped());
}

}  // namespace skald
