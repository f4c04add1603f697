#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "runtime/engine/catalog.hpp"
#include "runtime/engine/store.hpp"

namespace skald {

/// Ties together the jobs of the open batch that depend on one another, as they must be stored as one unit.
using GroupId = std::uint32_t;
inline constexpr GroupId noGroup = UINT32_MAX;

/// An instance in memory, with steps that may not be stored yet. Holding a pointer keeps it in the cache.
struct Row {
  // In the open batch:
  GroupId group = noGroup;
  bool changed = false;
  std::vector<AuditRecord> audit;
  std::vector<TraceId> joinedTraces;

  /// Must follow a change of `instance`, before the cache is next told of the row.
  void weigh();

 private:
  friend class Cache;
  std::list<std::shared_ptr<Row>>::iterator position_;
  bool cached_ = false;
  bool isLive_ = false;
  std::size_t bytes_ = 0;
  std::size_t countedBytes_ = 0;
  Instant usedAt_;

 public:
  Address address;
  bool loaded = false;
  const Versions* versions = nullptr;
  Instance instance;
  std::vector<IndexEntry> index;
  std::optional<Problem> damage;  // it could not be read, so `damagedRow` stands in for `instance`
  std::unique_ptr<InstanceRow> damagedRow;

  // As it was last given to the store:
  std::uint64_t stamp = 0;
  Instant storedWake = never;
  Instant snoozeUntil;  // it is not to be woken before this, whatever is due
  std::vector<IndexEntry> storedIndex;
  std::unique_ptr<Instance> storedParts;
  Instant enteredAt;
  TraceId lastJoinedTrace;
  std::size_t unanswered = 0;  // calls that have been undone
};

using RowPointer = std::shared_ptr<Row>;

struct SerialSearch {
  bool loaded = false;
  RowPointer row;  // null if there is no such instance
};

/// Which instances have taken or given up one value in steps that a load may have missed.
struct HolderChanges {
  boost::unordered_flat_map<std::string, bool> holds;
  GroupId group = noGroup;
};

/// The running instances that hold one value.
struct Holders {
  bool loaded = false;
  std::vector<std::string> stored;
  std::shared_ptr<HolderChanges> changes;

  [[nodiscard]] std::vector<std::string> keys() const;
};

using HoldersPointer = std::shared_ptr<Holders>;

/// What the engine has in memory of the store. Asking for something that is not there queues its load.
/// All of it can be dropped at any time but the rows with unstored steps.
class Cache {
 public:
  /// One trip to the store.
  struct Loading {
    LoadRequest request;
    std::vector<RowPointer> rows;
    std::vector<std::shared_ptr<SerialSearch>> searches;
    std::vector<HoldersPointer> holders;

    [[nodiscard]] bool empty() const { return rows.empty() && searches.empty() && holders.empty(); }
  };

  Cache(std::size_t budget, std::uint64_t seed) : budget_{budget}, seed_{seed} {}

  void useCatalog(const Catalog& catalog);
  /// The store's, for the ids of the messages that instances have yet to send.
  void useSalt(std::uint64_t salt) { salt_ = salt; }
  void shareStore() { shared_ = hasCompany_ = true; }
  /// What other engines are likely to change is kept only while jobs need it.
  void setCompany(bool hasCompany) { hasCompany_ = hasCompany; }
  [[nodiscard]] bool isShared() const { return shared_; }

  /// A key that is not stored loads as an absent instance.
  RowPointer row(const Address& address);
  [[nodiscard]] RowPointer cachedRow(std::uint64_t serial) const;
  [[nodiscard]] const Row* peek(std::uint64_t serial) const;
  std::shared_ptr<SerialSearch> search(std::uint64_t serial);
  HoldersPointer holders(const IndexKey& key);
  std::shared_ptr<HolderChanges> holderChanges(const IndexKey& key);

  [[nodiscard]] Loading takeWanted();
  void arrive(const Loading& loading, Loaded loaded);

  /// Notes that a row has been used, and counts it as it was last weighed.
  void touch(const RowPointer& row, Instant now);
  /// Evicts finished instances, and the least recently used while over budget.
  void trim(Instant now);
  void forget(Row& row);
  void forgetHolders() { holders_.clear(); }
  void forgetAll();

 private:
  struct AddressHash {
    std::size_t operator()(const Address& address) const;
  };

  struct Lookup {
    std::shared_ptr<HolderChanges> changes = std::make_shared<HolderChanges>();
    std::weak_ptr<Holders> reusable;
  };

  RowPointer add(const Address& address);
  RowPointer rowFor(const InstanceRow& stored);
  void fill(const RowPointer& row, std::optional<StoredInstance> stored, std::uint64_t freshSerial = 0);

  std::size_t budget_;
  std::uint64_t seed_;
  std::uint64_t salt_ = 0;
  bool shared_ = false;
  bool hasCompany_ = false;
  const Catalog* catalog_ = nullptr;
  std::list<RowPointer> rows_;  // least recently used first
  boost::unordered_flat_map<std::reference_wrapper<const Address>, Row*, AddressHash, std::equal_to<Address>>
      byAddress_;
  boost::unordered_flat_map<std::uint64_t, Row*> bySerial_;
  std::vector<RowPointer> finished_;
  std::size_t bytes_ = 0;
  std::map<IndexKey, Lookup> holders_;
  Loading wanted_;
};

}  // namespace skald
