#include "runtime/store/sqlite/address_index.hpp"

#include <algorithm>
#include <utility>

namespace skald::sqlite {
namespace {

// Start-up reads the keys of up to one and a half times as many.
constexpr std::size_t addressesGathered = 16'384;

}  // namespace

std::uint64_t NewAddresses::hintFor(const Address& address) const {
  const std::lock_guard lock{mutex_};
  for (const Serials* serials : {&gathering_, &leaving_}) {
    if (const auto found = serials->find(address); found != serials->end()) return found->second;
  }
  return 0;
}

AddressIndex::AddressIndex(Database& database)
    : index_{database, "INSERT OR IGNORE INTO addresses SELECT saga, key, serial FROM instances WHERE serial = ?"},
      advance_{database, "UPDATE engine SET indexed_up_to = ?"},
      gatheringAbove_{static_cast<std::uint64_t>(database.number("SELECT indexed_up_to FROM engine"))},
      highest_{gatheringAbove_},
      stored_{new_.leaving_.end()},
      written_{stored_} {
  Statement newest{database, "SELECT saga, key, serial FROM instances WHERE serial > ? ORDER BY serial"};
  for (Rows rows = newest.query(gatheringAbove_); rows.next();) {
    Address address;
    rows.read(address.saga, address.key, highest_);
    new_.gathering_.emplace(std::move(address), highest_);
  }
}

void AddressIndex::add(const InstanceRow& row) {
  // A serial is handed out when its key is first looked for, which may be long before it is stored.
  if (row.serial <= gatheringAbove_) return index_.run(row.serial);
  highest_ = std::max(highest_, row.serial);
  ++added_;
  const std::lock_guard lock{new_.mutex_};
  new_.gathering_[row.address] = row.serial;
}

void AddressIndex::catchUp() {
  written_ = stored_;
  std::size_t share = 2 * std::exchange(added_, 0);
  if (written_ == new_.leaving_.end()) return;
  for (; share > 0 && written_ != new_.leaving_.end(); --share) index_.run((written_++)->second);
  if (written_ == new_.leaving_.end()) advance_.run(gatheringAbove_);
}

void AddressIndex::committed() {
  stored_ = written_;
  if (stored_ != new_.leaving_.end()) return;
  NewAddresses::Serials indexed;  // freed after the lock is
  const std::lock_guard lock{new_.mutex_};
  indexed.swap(new_.leaving_);
  if (new_.gathering_.size() >= addressesGathered) {
    new_.leaving_.swap(new_.gathering_);
    gatheringAbove_ = highest_;
  }
  stored_ = written_ = new_.leaving_.begin();
}

}  // namespace skald::sqlite
