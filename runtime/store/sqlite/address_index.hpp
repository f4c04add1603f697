#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/database.hpp"

// Keys fall anywhere in an index, so adding each at once would write a page for every new instance. Instead the newest
// are found through memory, and join the `addresses` table later, in key order and many to a page. Nothing durable
// depends on that: they are the rows of `instances` above the serial `engine.indexed_up_to`.

namespace skald::sqlite {

/// A condition on `instances`. It takes the saga, the key, and what `NewAddresses::hintFor` gave before the
/// transaction began. A wrong hint does no harm.
inline constexpr std::string_view atAddress =
    "serial = coalesce((SELECT serial FROM instances WHERE serial = ?3 AND saga = ?1 AND key = ?2), "
    "(SELECT serial FROM addresses WHERE saga = ?1 AND key = ?2))";

/// Those that the table may not have. Any thread may ask; only the writer's changes them.
class NewAddresses {
 public:
  /// A serial, or 0.
  [[nodiscard]] std::uint64_t hintFor(const Address& address) const;

 private:
  friend class AddressIndex;
  using Serials = std::map<Address, std::uint64_t>;

  mutable std::mutex mutex_;
  Serials gathering_;
  Serials leaving_;  // being written to the table
};

/// The writer's side.
class AddressIndex {
 public:
  explicit AddressIndex(Database& database);

  [[nodiscard]] const NewAddresses& newAddresses() const { return new_; }
  /// For a row that has just been inserted.
  void add(const InstanceRow& row);
  /// Ends a transaction by writing some to the table, in proportion to those added, so that no commit takes long.
  void catchUp();
  void committed();

 private:
  Statement index_, advance_;
  NewAddresses new_;
  std::uint64_t gatheringAbove_;
  std::uint64_t highest_;
  std::size_t added_ = 0;
  NewAddresses::Serials::const_iterator stored_;   // in `leaving_`
  NewAddresses::Serials::const_iterator written_;  // by the transaction under way
};

}  // namespace skald::sqlite
