#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/instance_finder.hpp"
#include "runtime/store/sqlite/packed_batch.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {

/// Instances with their parts, index entries and audit records, inside the writer's transactions.
class InstanceTables {
 public:
  InstanceTables(Database& database, Journal& journal, AddressIndex& addresses, AuditLog& audit, TallyTables& tallies);

  [[nodiscard]] DueInstances due(Instant until, std::size_t max);
  /// Begins a transaction.
  void storeRetiring();
  /// Only on the route `Journal`. If it gives false, the caller must roll back.
  [[nodiscard]] bool journal(const PackedBatch::Instance& write);
  /// Straight to the tables. Unless the answer is `Ok`, the caller must roll back.
  [[nodiscard]] CommitStatus write(const std::vector<InstanceWrite>& writes, Route route);
  /// Only on the route `Tables`.
  void write(const Note& note);

 private:
  /// Of a row in `instances`.
  struct Standing {
    std::uint64_t stamp = 0;
    Trail trail;
    Instant wakeAt;
    std::uint32_t version = 0;
    std::string state;
    Status status = Status::Absent;
  };

  [[nodiscard]] std::optional<Standing> standingOf(std::uint64_t serial);
  [[nodiscard]] std::optional<Trail> trailBefore(std::uint64_t serial, std::uint64_t expectedStamp);
  [[nodiscard]] bool isFree(const InstanceRow& row, Route route);
  [[nodiscard]] bool seemsFree(std::uint64_t serial, std::uint64_t addressHash);
  /// Gives what it replaced.
  Standing store(const InstanceRow& row, const Trail& trail);
  void count(const Standing& before, const InstanceRow& row);
  void writeParts(const InstanceWrite& write);
  [[nodiscard]] bool writeIndex(const std::vector<InstanceWrite>& writes);

  Journal& journal_;
  AddressIndex& addresses_;
  AuditLog& audit_;
  TallyTables& tallies_;
  InstanceFinder finder_;
  std::uint64_t highestStored_;                       // no row of `instances` has a higher serial
  boost::unordered_flat_set<std::uint64_t> created_;  // by this transaction, on the route `Journal`
  std::string buffer_;
  Statement wakes_, standing_, insert_, update_, updateWithWake_, putPart_, removePart_;
  Statement addEntry_, removeEntry_, otherHolder_, moveTrail_;
};

}  // namespace skald::sqlite
