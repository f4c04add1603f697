#include "runtime/store/sqlite/address_index.hpp"

#include <algorithm>

#include "runtime/core/bytes.hpp"
#include "runtime/core/mix.hpp"

namespace skald::sqlite {
namespace {

// The more there are, the more share each page that is written. These just fill a table of 2 MiB.
constexpr std::size_t addressesGathered = 100'000;
constexpr std::size_t bytesOfPair = 2 * sizeof(std::uint64_t);

}  // namespace

std::uint64_t NewAddresses::hashOf(const Address& address) const {
  return digestText(digestText(seed_, address.saga), address.key) >> 1U;  // SQLite's integers are signed
}

std::optional<std::uint64_t> NewAddresses::hintFor(std::uint64_t hash) const {
  const std::lock_guard lock{mutex_};
  return filter_.mayHave(hash) ? std::optional{find(hash)} : std::nullopt;
}

std::uint64_t NewAddresses::highestSerial() const {
  const std::lock_guard lock{mutex_};
  return highestSerial_;
}

std::uint64_t NewAddresses::find(std::uint64_t hash) const {
  for (const auto* serials : {&gathering_, &leaving_}) {
    if (const auto found = serials->find(hash); found != serials->end()) return found->second;
  }
  return 0;
}

AddressIndex::AddressIndex(Database& database)
    : database_{database},
      index_{database, "INSERT OR IGNORE INTO addresses VALUES (?, ?)"},
      isIndexed_{database, "SELECT 1 FROM addresses WHERE hash = ?"},
      hashesFrom_{database, "SELECT hash FROM addresses WHERE hash >= ? ORDER BY hash LIMIT ?"},
      appendNew_{database, "INSERT INTO new_addresses(pairs) VALUES (?)"},
      removeNew_{database, "DELETE FROM new_addresses WHERE id <= ?"},
      new_{static_cast<std::uint64_t>(database.number("SELECT address_seed FROM engine"))} {
  Statement newest{database, "SELECT pairs FROM new_addresses"};
  for (Rows rows = newest.query(); rows.next();) {
    for (ByteReader reader{rows.bytes(0)}; !reader.atEnd();) {
      const std::uint64_t hash = reader.word();
      remember(hash, reader.word());
    }
  }
}

bool AddressIndex::remember(std::uint64_t hash, std::uint64_t serial) {
  const std::uint64_t known = new_.filter_.mayHave(hash) ? new_.find(hash) : 0;
  if (known != 0 && known != serial) index_.run(hash, serial);  // memory has room for one serial a hash
  const std::lock_guard lock{new_.mutex_};
  new_.highestSerial_ = std::max(new_.highestSerial_, serial);
  new_.filter_.add(hash);
  if (known == 0) new_.gathering_.emplace(hash, serial);
  return known == 0;
}

void AddressIndex::begin() {
  added_ = 0;
  kept_.clear();
  written_ = stored_;
}

bool AddressIndex::add(std::uint64_t hash, std::uint64_t serial) {
  ++added_;
  const bool mayBeIndexed = new_.filter_.mayHave(hash);
  return remember(hash, serial) && !(mayBeIndexed && isIndexed_.finds(hash));
}

void AddressIndex::renewFilter(std::uint64_t addresses) {
  AddressFilter filter{addresses};
  for (const auto* serials : {&new_.gathering_, &new_.leaving_}) {
    for (const auto& [hash, serial] : *serials) filter.add(hash);
  }
  const std::lock_guard lock{new_.mutex_};
  new_.filter_ = std::move(filter);
}

// Only new keys gain by the filter, so they pay for it, and a start does not.
void AddressIndex::fillFilter() {
  constexpr std::size_t readForEachKey = 32;
  constexpr std::size_t mostRead = 16'384;
  const std::size_t keys = added_ + kept_.size() / bytesOfPair;
  if (new_.filter_.isOutgrownBy(new_.highestSerial_)) renewFilter(new_.highestSerial_);
  if (keys == 0 || new_.filter_.coveredBelow() == AddressFilter::endOfHashes) return;
  const std::size_t wanted = std::min(keys * readForEachKey, mostRead);
  std::vector<std::uint64_t> hashes;
  for (Rows rows = hashesFrom_.query(new_.filter_.coveredBelow(), wanted); rows.next();) {
    hashes.push_back(rows.get<std::uint64_t>(0));
  }
  const std::lock_guard lock{new_.mutex_};
  for (const std::uint64_t hash : hashes) new_.filter_.add(hash);
  new_.filter_.coverBelow(hashes.size() < wanted ? AddressFilter::endOfHashes : hashes.back() + 1);
}

void AddressIndex::keep(const InstanceRow& row) {
  const std::uint64_t hash = new_.hashOf(row.address);
  remember(hash, row.serial);
  ByteWriter writer{kept_};
  writer.word(hash);
  writer.word(row.serial);
}

void AddressIndex::catchUp() {
  fillFilter();
  if (kept_.empty()) return;
  appendNew_.run(Bytes{kept_});
  if (order_.empty()) return;
  const std::size_t end = std::min(order_.size(), written_ + 2 * (kept_.size() / bytesOfPair));
  for (; written_ < end; ++written_) index_.run(order_[written_].first, order_[written_].second);
  if (written_ == order_.size()) removeNew_.run(leavingUpTo_);
}

void AddressIndex::committed() {
  stored_ = written_;
  if (stored_ < order_.size() || (order_.empty() && new_.gathering_.size() < addressesGathered)) return;
  const bool isFull = new_.gathering_.size() >= addressesGathered;
  if (isFull) leavingUpTo_ = database_.number("SELECT max(id) FROM new_addresses");
  {
    const std::lock_guard lock{new_.mutex_};
    new_.leaving_ = {};
    if (isFull) new_.leaving_.swap(new_.gathering_);
  }
  order_ = {new_.leaving_.begin(), new_.leaving_.end()};
  std::ranges::sort(order_);
  stored_ = written_ = 0;
}

}  // namespace skald::sqlite
