#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/address_filter.hpp"
#include "runtime/store/sqlite/database.hpp"

// Keys fall anywhere in an index, so adding each at once would write a page for every new instance. Instead the newest
// are found through memory, which `new_addresses` restores after a start. They join `addresses` later, in order and
// many to a page. Both hold hashes, and may name instances that were never stored: the row itself has the last word.

namespace skald::sqlite {

/// Those that `addresses` may not have. Any thread may ask; only the writer's changes them.
class NewAddresses {
 public:
  explicit NewAddresses(std::uint64_t seed) : seed_{seed} {}

  /// Stored, so it must never change.
  [[nodiscard]] std::uint64_t hashOf(const Address& address) const;
  /// A serial, or 0 to look in the table. Nothing if no address has the hash.
  [[nodiscard]] std::optional<std::uint64_t> hintFor(std::uint64_t hash) const;
  /// Of all that have been remembered.
  [[nodiscard]] std::uint64_t highestSerial() const;

 private:
  friend class AddressIndex;
  using Pair = std::pair<std::uint64_t /*hash*/, std::uint64_t /*serial*/>;

  [[nodiscard]] std::uint64_t find(std::uint64_t hash) const;

  std::uint64_t seed_;  // the store's own, so that nobody can choose keys that collide
  mutable std::mutex mutex_;
  std::uint64_t highestSerial_ = 0;
  AddressFilter filter_{0};  // of these and the table
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> gathering_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> leaving_;  // being written to the table
};

/// The writer's side.
class AddressIndex {
 public:
  explicit AddressIndex(Database& database);

  [[nodiscard]] const NewAddresses& newAddresses() const { return new_; }

  void begin();
  /// Makes a new instance known. False if another may have its address.
  bool add(std::uint64_t hash, std::uint64_t serial);
  /// For a row that has just been inserted into `instances`.
  void keep(const InstanceRow& row);
  /// Ends a transaction by writing some to the table, in proportion to those kept, so that no commit takes long.
  void catchUp();
  /// With the journal frozen.
  void committed();

 private:
  bool remember(std::uint64_t hash, std::uint64_t serial);
  void renewFilter(std::uint64_t addresses);
  void fillFilter();

  Database& database_;
  Statement index_, isIndexed_, hashesFrom_, appendNew_, removeNew_;
  NewAddresses new_;
  std::size_t added_ = 0;  // by the transaction under way
  std::string kept_;
  std::int64_t leavingUpTo_ = 0;           // the rows of `new_addresses` that `order_` covers
  std::vector<NewAddresses::Pair> order_;  // of `leaving_`
  std::size_t stored_ = 0;
  std::size_t written_ = 0;  // by the transaction under way
};

}  // namespace skald::sqlite
