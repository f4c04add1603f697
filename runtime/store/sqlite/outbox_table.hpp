#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {

/// The outbox, inside the writer's transactions. A row is claimed if it carries the current epoch.
///
/// SQLite reads the whole of each row that it compares on the way down this kind of table, so large messages are
/// kept in a second one, where they slow no other row.
class OutboxTable {
 public:
  OutboxTable(Database& database, TallyTables& tallies);

  void renewEpoch();
  void write(const OutboxRow& row);
  [[nodiscard]] std::vector<OutboxRow> claim(const std::string& queue, std::size_t max, std::size_t maxBytes);
  /// Must follow a transaction that failed.
  void forgetPositions() { firstUnclaimed_.clear(); }

 private:
  [[nodiscard]] Message largeMessageAt(const OutboxKey& key);
  [[nodiscard]] std::vector<OutboxRow> unclaimedFrom(OutboxKey& position, std::size_t max, std::size_t maxBytes);

  Database& database_;
  TallyTables& tallies_;
  Statement renew_, add_, replace_, remove_, scan_, mark_, putLarge_, removeLarge_, readLarge_;
  std::int64_t epoch_;
  bool mayHoldLarge_;
  std::map<std::string, OutboxKey> firstUnclaimed_;  // every earlier row of the queue is claimed
  std::string buffer_;
};

}  // namespace skald::sqlite
