#include "runtime/engine/jobs/stepper.hpp"

#include <algorithm>

#include "runtime/engine/effects.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

class CachedUniqueValues final : public UniqueValues {
 public:
  CachedUniqueValues(Cache& cache, std::map<IndexKey, HoldersPointer>& lookups, const std::string& ownKey)
      : cache_{cache}, lookups_{lookups}, ownKey_{ownKey} {}

  bool isTaken(const Program& program, SlotId slot, const Value& value) override {
    const auto [lookup, isNew] = lookups_.try_emplace(indexKeyOf(program, slot, value));
    if (isNew) lookup->second = cache_.holders(lookup->first);
    consulted.push_back(lookup->second);
    return std::ranges::any_of(lookup->second->keys(), [&](const std::string& key) { return key != ownKey_; });
  }

  std::vector<HoldersPointer> consulted;

 private:
  Cache& cache_;
  std::map<IndexKey, HoldersPointer>& lookups_;
  const std::string& ownKey_;
};

template <class Visit>
void forLiveOnlyIn(const std::vector<IndexEntry>& these, const std::vector<IndexEntry>& others, Visit visit) {
  for (const IndexEntry& entry : these) {
    if (entry.live && std::ranges::count(others, entry) == 0) visit(entry);
  }
}

}  // namespace

struct Stepper::Trial {
  Instance instance;
  Decision decision;
  std::vector<IndexEntry> index;
  std::vector<HoldersPointer> consulted;
  std::vector<RowPointer> rooms;
};

std::optional<Stepper::Trial> Stepper::attempt(Workspace& workspace, const Row& row, const Input& input) {
  CachedUniqueValues uniqueValues{workspace.cache, lookups_, row.address.key};
  Trial trial{row.instance};
  trial.decision =
      step(*row.versions, trial.instance, input, {workspace.now, &uniqueValues, workspace.link.options.trace});
  trial.index = indexEntriesOf(*row.versions, trial.instance);
  trial.consulted = std::move(uniqueValues.consulted);
  forLiveOnlyIn(trial.index, row.index, [&](const IndexEntry& entry) {
    if (isAwaited(*row.versions, entry.key.field)) trial.rooms.push_back(workspace.cache.row(waitingRoomOf(entry.key)));
  });
  rooms_ = trial.rooms;
  if (!std::ranges::all_of(trial.consulted, &Holders::loaded) || !std::ranges::all_of(trial.rooms, &Row::loaded)) {
    return std::nullopt;
  }
  return trial;
}

bool Stepper::prefetch(Workspace& workspace, const Row& row, const Input& input) {
  return row.damage || !hasLookups(*row.versions) || attempt(workspace, row, input);
}

std::optional<Decision> Stepper::rehearse(Workspace& workspace, const Row& row, const Input& input) {
  auto trial = attempt(workspace, row, input);
  return trial ? std::optional{std::move(trial->decision)} : std::nullopt;
}

std::optional<Decision> Stepper::advance(Workspace& workspace, const RowPointer& row, const Input& input) {
  if (row->damage) return Decision{.outcome = Outcome::Rejected, .error = row->damage, .refused = true};
  if (!hasLookups(*row->versions)) {
    Decision decision =
        step(*row->versions, row->instance, input, {workspace.now, nullptr, workspace.link.options.trace});
    recordEffects(workspace, row, decision);
    return decision;
  }
  auto trial = attempt(workspace, *row, input);
  if (!trial) return std::nullopt;
  const auto noteHolding = [&](bool holds) {
    return [&, holds](const IndexEntry& entry) {
      const auto changes = workspace.cache.holderChanges(entry.key);
      changes->holds[row->address.key] = holds;
      workspace.batch.use(changes, entry.unique);
    };
  };
  forLiveOnlyIn(row->index, trial->index, noteHolding(false));
  forLiveOnlyIn(trial->index, row->index, noteHolding(true));
  for (const HoldersPointer& holders : trial->consulted) workspace.batch.use(holders->changes, true);
  for (RowPointer& room : trial->rooms) {
    workspace.batch.use(room);
    // Another engine that is putting a message in the room must meet a conflict, or each would miss the other.
    room->changed = room->changed || workspace.cache.isShared();
    if (!room->instance.deferred.empty()) releases_.push_back({std::move(room), row});
  }
  row->instance = std::move(trial->instance);
  row->index = std::move(trial->index);
  recordEffects(workspace, row, trial->decision);
  lookups_.clear();
  rooms_.clear();
  return std::move(trial->decision);
}

bool Stepper::releaseHeld(Workspace& workspace) {
  while (!releases_.empty()) {
    const Release release = releases_.front();
    Instance& room = release.room->instance;
    if (room.deferred.empty()) {
      releases_.erase(releases_.begin());
      continue;
    }
    const auto [position, held] = *room.deferred.begin();
    const auto decision =
        advance(workspace, release.taker, Arrival{.message = held.message, .heldUntil = held.expiresAt});
    if (!decision) return false;
    if (decision->refused) bury(workspace, release.taker->address, *held.message, *decision->error);
    room.dropDeferred(position);
    room.markers.edit(held.message->id, [&](Marker& marker) { marker.holders = {release.taker->address.key}; });
    release.room->changed = true;
  }
  return true;
}

InstanceOutcome outcomeAt(const Row& row, Outcome outcome) {
  const Instance& instance = row.instance;
  if (instance.run == 0) return {.address = row.address, .status = Status::Absent, .outcome = outcome};
  return {row.address, row.versions->find(instance.version)->states[instance.state].name, instance.status(),
          instance.revision, outcome};
}

bool RowBySerial::fetch(Workspace& workspace, std::uint64_t serial) {
  if (row) return true;
  if (!search_) row = workspace.cache.cachedRow(serial);
  if (row) return true;
  if (!search_) search_ = workspace.cache.search(serial);
  row = search_->row;
  return search_->loaded;
}

}  // namespace skald
