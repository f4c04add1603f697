#include "runtime/engine/cache.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/core/mix.hpp"
#include "runtime/engine/flags.hpp"
#include "runtime/engine/instance_codec.hpp"
#include "runtime/engine/lookups.hpp"

namespace skald {
namespace {

// Loading a large instance costs its whole size, so one that is still in use stays even over budget.
constexpr std::size_t largeRowBytes = std::size_t{256} << 10U;
constexpr Duration largeRowGrace = std::chrono::seconds{30};

}  // namespace

void Row::weigh() {
  constexpr std::size_t usualMarkerBytes = 192;
  isLive_ = isLive(instance.status());
  bytes_ = 2 * sizeof(Row) + instance.calls.size() * 2 * sizeof(CallRecord) +
           instance.markers.size() * usualMarkerBytes +
           instance.deferred.size() * (sizeof(Deferred) + sizeof(Message)) + 2 * instance.deferredBytes;
  for (const Value& value : instance.data) bytes_ += value.weight();
}

std::vector<std::string> Holders::keys() const {
  std::vector<std::string> keys;
  std::ranges::copy_if(stored, std::back_inserter(keys),
                       [&](const std::string& key) { return !changes->holds.contains(key); });
  const auto unchanged = std::ssize(keys);
  for (const auto& [key, holds] : changes->holds) {
    if (holds) keys.push_back(key);
  }
  std::sort(keys.begin() + unchanged, keys.end());
  return keys;
}

std::size_t Cache::AddressHash::operator()(const Address& address) const {
  return mix(std::hash<std::string>{}(address.saga), std::hash<std::string>{}(address.key));
}

void Cache::useCatalog(const Catalog& catalog) {
  catalog_ = &catalog;
  for (const RowPointer& row : rows_) row->versions = catalog.saga(sagaOf(row->address));
}

RowPointer Cache::add(const Address& address) {
  auto row = std::make_shared<Row>();
  row->address = address;
  row->versions = catalog_->saga(sagaOf(address));
  row->position_ = rows_.insert(rows_.end(), row);
  row->cached_ = true;
  byAddress_.emplace(std::cref(row->address), row.get());
  return row;
}

RowPointer Cache::row(const Address& address) {
  if (const auto found = byAddress_.find(address); found != byAddress_.end()) return *found->second->position_;
  wanted_.request.addresses.push_back(address);
  return wanted_.rows.emplace_back(add(address));
}

const Row* Cache::peek(std::uint64_t serial) const {
  const auto found = bySerial_.find(serial);
  return found == bySerial_.end() ? nullptr : found->second;
}

RowPointer Cache::cachedRow(std::uint64_t serial) const {
  const Row* row = peek(serial);
  return row != nullptr ? *row->position_ : nullptr;
}

std::shared_ptr<SerialSearch> Cache::search(std::uint64_t serial) {
  // Answers to one instance come in runs, and it may be large.
  const auto& serials = wanted_.request.serials;
  const auto recent =
      std::find(serials.end() - std::min<std::ptrdiff_t>(std::ssize(serials), 64), serials.end(), serial);
  if (recent != serials.end()) return wanted_.searches[static_cast<std::size_t>(recent - serials.begin())];
  wanted_.request.serials.push_back(serial);
  return wanted_.searches.emplace_back(std::make_shared<SerialSearch>());
}

HoldersPointer Cache::holders(const IndexKey& key) {
  Lookup& lookup = holders_[key];
  if (HoldersPointer holders = lookup.reusable.lock()) return holders;
  wanted_.request.lookups.push_back(key);
  lookup.reusable = wanted_.holders.emplace_back(std::make_shared<Holders>(Holders{.changes = lookup.changes}));
  return wanted_.holders.back();
}

std::shared_ptr<HolderChanges> Cache::holderChanges(const IndexKey& key) { return holders_[key].changes; }

Cache::Loading Cache::takeWanted() {
  // A later job must see what other engines store from now on.
  if (shared_) {
    for (const IndexKey& key : wanted_.request.lookups) holders_[key].reusable.reset();
  }
  return std::exchange(wanted_, {});
}

void Cache::fill(const RowPointer& row, std::optional<StoredInstance> stored, std::uint64_t freshSerial) {
  if (row->loaded || !row->cached_) return;
  row->loaded = true;
  if (!stored) {
    row->instance.serial = freshSerial;
    row->instance.seed = mix(seed_, row->instance.serial);
    if (salt_ != 0) row->instance.generations.push_back({.salt = salt_});
  } else {
    row->stamp = stored->row.stamp;
    row->storedWake = stored->row.wakeAt;
    auto instance = row->versions != nullptr
                        ? decodeInstance(*stored, *row->versions)
                        : Problem{"unreadable_instance", fmt::format("the saga {} is not stored", row->address.saga)};
    if (instance) {
      row->instance = std::move(*instance);
      row->storedIndex = row->index = indexEntriesOf(*row->versions, row->instance);
      row->enteredAt = stored->row.enteredAt;
      row->unanswered = countUnanswered(*row);
      if (row->instance.salt() != salt_) row->instance.generations.push_back({row->instance.nextNumber, salt_});
      if (hasParts(row->instance)) row->storedParts = std::make_unique<Instance>(row->instance);
    } else {
      row->instance.serial = stored->row.serial;
      row->damage = instance.problem();
      row->damagedRow = std::make_unique<InstanceRow>(std::move(stored->row));
    }
  }
  bySerial_[row->instance.serial] = row.get();
  row->weigh();
  bytes_ += row->countedBytes_ = row->bytes_;
}

RowPointer Cache::rowFor(const InstanceRow& stored) {
  const auto found = byAddress_.find(stored.address);
  if (found == byAddress_.end()) return add(stored.address);
  Row& known = *found->second;
  if (!known.loaded || known.instance.serial == stored.serial) return *known.position_;
  // Another engine has created what this one took for absent. Jobs that have the old row will meet a conflict.
  forget(known);
  return add(stored.address);
}

void Cache::arrive(const Loading& loading, Loaded loaded) {
  auto freshSerial = loaded.freshSerials.begin();
  for (std::size_t index = 0; index < loading.rows.size(); ++index) {
    const std::uint64_t serial = loaded.byAddress[index] ? 0 : *freshSerial++;
    fill(loading.rows[index], std::move(loaded.byAddress[index]), serial);
  }
  for (std::size_t index = 0; index < loading.searches.size(); ++index) {
    SerialSearch& search = *loading.searches[index];
    search.loaded = true;
    std::optional<StoredInstance>& stored = loaded.bySerial[index];
    if (!stored) continue;
    search.row = rowFor(stored->row);
    fill(search.row, std::move(stored));
  }
  for (std::size_t index = 0; index < loading.holders.size(); ++index) {
    loading.holders[index]->loaded = true;
    loading.holders[index]->stored = std::move(loaded.holders[index]);
  }
}

void Cache::touch(const RowPointer& row, Instant now) {
  if (!row->cached_) return;
  bytes_ -= std::exchange(row->countedBytes_, row->bytes_);
  bytes_ += row->bytes_;
  row->usedAt_ = now;
  rows_.splice(rows_.end(), rows_, row->position_);
  if ((hasCompany_ || !row->isLive_) && row->bytes_ < largeRowBytes) finished_.push_back(row);
}

void Cache::trim(Instant now) {
  for (RowPointer& row : std::exchange(finished_, {})) {
    if (row.use_count() == 2) forget(*row);
    row.reset();
  }
  // Rows that must stay go to the back, and a few of those end the search, so that it never scans the whole cache.
  for (int kept = 0; bytes_ > budget_ && kept < 16;) {
    const RowPointer& oldest = rows_.front();
    if (oldest.use_count() == 1 && (oldest->bytes_ < largeRowBytes || oldest->usedAt_ + largeRowGrace < now)) {
      forget(*oldest);
    } else {
      rows_.splice(rows_.end(), rows_, rows_.begin());
      ++kept;
    }
  }
  std::erase_if(holders_, [](const auto& entry) { return entry.second.changes.use_count() == 1; });
}

void Cache::forget(Row& row) {
  if (!std::exchange(row.cached_, false)) return;
  bytes_ -= row.countedBytes_;
  byAddress_.erase(row.address);
  if (row.loaded) bySerial_.erase(row.instance.serial);
  rows_.erase(row.position_);
}

void Cache::forgetAll() {
  while (!rows_.empty()) forget(*rows_.front());
  forgetHolders();
  wanted_ = {};
}

}  // namespace skald
