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

std::uint64_t NewAddresses::hintFor(std::uint64_t hash) const {
  const std::lock_guard lock{mutex_};
  return find(hash);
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
  const std::uint64_t known = new_.find(hash);
  if (known != 0 && known != serial) index_.run(hash, serial);  // memory has room for one serial a hash
  const std::lock_guard lock{new_.mutex_};
  new_.highestSerial_ = std::max(new_.highestSerial_, serial);
  if (known == 0) new_.gathering_.emplace(hash, serial);
  return known == 0;
}

void AddressIndex::begin() {
  kept_.clear();
  written_ = stored_;
}

bool AddressIndex::add(std::uint64_t hash, std::uint64_t serial) {
  return remember(hash, serial) && !isIndexed_.finds(hash);
}

void AddressIndex::keep(const InstanceRow& row) {
  const std::uint64_t hash = new_.hashOf(row.address);
  remember(hash, row.serial);
  ByteWriter writer{kept_};
  writer.word(hash);
  writer.word(row.serial);
}

void AddressIndex::catchUp() {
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
