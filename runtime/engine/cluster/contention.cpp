#include "runtime/engine/cluster/contention.hpp"

#include <algorithm>

namespace skald {
namespace {

constexpr Duration contestRemembered = std::chrono::seconds{1};
// Two nodes may each have an instance that the other needs as well.
constexpr Duration longestUnusedTurn = std::chrono::seconds{5};
// A turn begins by loading the instance, so it goes on for a multiple of the time to its first commit.
constexpr int turnStretch = 3;
constexpr Duration longestStretch = std::chrono::milliseconds{500};

}  // namespace

bool Contention::isWaitingFor(const Address& address) const {
  const auto turn = turns_.find(address);
  return turn != turns_.end() && !turn->second.grantedAt;
}

void Contention::noteStored(const Address& address) {
  const auto found = turns_.find(address);
  if (found == turns_.end() || !found->second.grantedAt || std::exchange(found->second.isUsed, true)) return;
  const Duration took = workspace_.now - *found->second.grantedAt;
  found->second.endsAt = workspace_.now + std::min(took * turnStretch, longestStretch);
}

// The store does not say which row of the unit was at fault. One ticket for all of them keeps their lines in step.
void Contention::noteConflict(const std::vector<Address>& addresses) {
  bool isRepeated = false;
  bool hasAllTurns = true;
  for (const Address& address : addresses) {
    const Instant until = std::exchange(contestedUntil_[address], workspace_.now + contestRemembered);
    isRepeated = isRepeated || until > workspace_.now;
    hasAllTurns = hasAllTurns && turns_.contains(address);
  }
  if (!isRepeated || hasAllTurns) return;
  ++lastTicket_;
  for (const Address& address : addresses) turns_[address] = {lastTicket_};
  ticketsChanged_ = true;
}

void Contention::settle(SealedBatch& batch, const std::vector<CommitStatus>& statuses) {
  std::map<GroupId, std::vector<Address>> conflicts;
  for (const auto& [unit, row] : batch.rows) {
    if (statuses[unit] == CommitStatus::Ok) noteStored(row->address);
    if (statuses[unit] == CommitStatus::Conflict) conflicts[unit].push_back(row->address);
  }
  if (std::ranges::count(statuses, CommitStatus::Ok) == std::ssize(statuses)) return;
  for (const auto& [unit, addresses] : conflicts) noteConflict(addresses);
  outdated_ = std::ranges::count(statuses, CommitStatus::Outdated) > 0;
  dropsCache_ = dropsCache_ || outdated_;
  // Who has read a change to the holders of a value is not recorded, nor where an unfinished job has gone on.
  const bool losesPartOfJob = batch.unfinished != noGroup && statuses[batch.unfinished] != CommitStatus::Ok;
  spoilsAll_ = dropsCache_ || !batch.holders.empty() || losesPartOfJob;
  std::vector<bool> lost;
  lost.reserve(statuses.size());
  for (const CommitStatus status : statuses) lost.push_back(status != CommitStatus::Ok);
  setAside(batch, lost);
  wantsSifting_ = true;
}

void Contention::setAside(SealedBatch& batch, const std::vector<bool>& lost) {
  std::vector<Awaited> awaited(lost.size());
  for (const auto& [unit, row] : batch.rows) {
    if (!lost[unit]) continue;
    spoiled_.insert(row);
    if (!isWaitingFor(row->address)) continue;
    if (!awaited[unit]) awaited[unit] = std::make_shared<std::vector<Address>>();
    awaited[unit]->push_back(row->address);
  }
  for (auto& [unit, job] : batch.jobs) {
    if (lost[unit]) aside_.emplace_back(awaited[unit], std::move(job));
  }
  const auto isLost = [&](const auto& entry) { return lost[entry.first]; };
  std::erase_if(batch.rows, isLost);
  std::erase_if(batch.jobs, isLost);
  std::erase_if(batch.notices, isLost);
}

std::optional<Contention::Jobs> Contention::sift(SealedBatch& batch) {
  std::vector<Unit>& units = *batch.units;
  // Even a refusal that writes nothing rests on the definitions.
  batch.writes = !units.empty();
  for (Unit& unit : units) unit.generation = workspace_.generation;
  if (!wantsSifting_ && spoiled_.empty() && turns_.empty()) return std::nullopt;

  std::vector<bool> lost(units.size());
  for (const auto& [unit, row] : batch.rows) {
    if (spoiled_.contains(row) || isWaitingFor(row->address)) lost[unit] = true;
  }
  const bool losesSome = std::find(lost.begin(), lost.end(), true) != lost.end();
  if (!losesSome && !wantsSifting_) return std::nullopt;
  if (spoilsAll_ || (losesSome && !batch.holders.empty())) {
    lost.assign(units.size(), true);
    workspace_.cache.forgetHolders();
    wantsSifting_ = true;
  }
  if (batch.unfinished != noGroup && lost[batch.unfinished]) wantsSifting_ = true;  // which restarts its job
  setAside(batch, lost);
  batch.writes = std::find(lost.begin(), lost.end(), false) != lost.end();
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (lost[unit]) units[unit] = {.generation = workspace_.generation};
  }

  // A row that waits for its turn stays, or each further job would load it only to be set aside.
  const std::size_t forgotten = std::erase_if(spoiled_, [this](const RowPointer& row) {
    if (isWaitingFor(row->address)) return false;
    workspace_.cache.forget(*row);
    return true;
  });
  if (std::exchange(dropsCache_, false)) workspace_.cache.forgetAll();
  spoilsAll_ = false;
  return std::exchange(wantsSifting_, false) || forgotten > 0 ? std::optional{resume()} : std::nullopt;
}

Contention::Jobs Contention::resume() {
  Jobs jobs;
  for (auto& [awaited, job] : aside_) {
    if (!awaited || std::ranges::none_of(*awaited, [this](const Address& address) { return isWaitingFor(address); })) {
      jobs.push_back(std::move(job));
    }
  }
  std::erase_if(aside_, [](const auto& entry) { return !entry.second; });
  return jobs;
}

Contention::Jobs Contention::giveUp() {
  ticketsChanged_ = ticketsChanged_ || !turns_.empty();
  turns_.clear();
  spoiled_.clear();
  spoilsAll_ = dropsCache_ = wantsSifting_ = outdated_ = false;
  return resume();
}

bool Contention::review(Instant now) {
  const std::size_t ended = std::erase_if(turns_, [&](const auto& entry) {
    if (entry.second.endsAt > now) return false;
    contestedUntil_[entry.first] = now + contestRemembered;
    return true;
  });
  if (tidyAt_ <= now) {
    std::erase_if(contestedUntil_, [&](const auto& entry) { return entry.second <= now; });
    tidyAt_ = now + contestRemembered;
  }
  return std::exchange(ticketsChanged_, false) || ended > 0;
}

void Contention::addTickets(std::vector<Ticket>& tickets) const {
  for (const auto& [address, turn] : turns_) tickets.push_back({address, turn.ticket});
}

void Contention::grant(const Ticket& ticket, Instant now) {
  const auto found = turns_.find(ticket.subject);
  if (found == turns_.end() || found->second.ticket != ticket.number || found->second.grantedAt) return;
  found->second.grantedAt = now;
  found->second.endsAt = now + longestUnusedTurn;
  wantsSifting_ = true;
}

Instant Contention::wakeAt() const {
  Instant earliest = never;
  for (const auto& [address, turn] : turns_) earliest = std::min(earliest, turn.endsAt);
  return earliest;
}

}  // namespace skald
