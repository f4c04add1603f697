#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/store.hpp"
#include "runtime/store/sqlite/address_index.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {

/// Instances with their parts, index entries and audit records, inside the writer's transactions.
class InstanceTables {
 public:
  InstanceTables(Database& database, TallyTables& tallies, AddressIndex& addresses);

  [[nodiscard]] DueInstances due(Instant until, std::size_t max);
  /// Unless the answer is `Ok`, the caller must roll back.
  [[nodiscard]] CommitStatus write(const std::vector<InstanceWrite>& writes);
  void write(const Note& note);

 private:
  struct Standing {
    std::uint32_t version = 0;
    std::string state;
    Status status = Status::Absent;
  };
  struct Trail {
    std::int64_t last = 0;
    std::uint64_t count = 0;
  };

  [[nodiscard]] Rows rowAt(const Address& address);
  [[nodiscard]] std::optional<Trail> trailOf(const InstanceWrite& write);
  void appendAudit(std::uint64_t serial, const AuditRecord& record, Trail& trail);
  [[nodiscard]] bool writeRow(const InstanceWrite& write, const Trail& trail);
  void count(const std::vector<InstanceWrite>& writes);
  void writeParts(const InstanceWrite& write);
  [[nodiscard]] bool writeIndex(const std::vector<InstanceWrite>& writes);

  Database& database_;
  TallyTables& tallies_;
  AddressIndex& addresses_;
  std::vector<Standing> replaced_;  // by the unit that is being written
  std::string buffer_;
  Statement byAddress_, wakes_, trail_;
  Statement insert_, update_, updateWithWake_, putPart_, removePart_;
  Statement addEntry_, removeEntry_, otherHolder_, addAudit_, addMark_, moveTrail_;
};

}  // namespace skald::sqlite
