#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/engine/records.hpp"
#include "runtime/store/sqlite/database.hpp"
#include "runtime/store/sqlite/journal.hpp"
#include "runtime/store/sqlite/packed_batch.hpp"
#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {

/// The outbox, inside the writer's transactions. A row is claimed if it carries the current epoch, or is in the
/// journal.
///
/// SQLite reads the whole of each row that it compares on the way down this kind of table, so large messages are
/// kept in a second one, where they slow no other row.
class OutboxTable {
 public:
  OutboxTable(Database& database, Journal& journal, TallyTables& tallies);

  void renewEpoch();
  /// Begins a transaction.
  void storeRetiring();
  void write(const PackedBatch::Outgoing& row, Route route);
  [[nodiscard]] std::vector<OutboxRow> claim(const std::string& queue, std::size_t max, std::size_t maxBytes);
  /// Must follow a transaction that failed.
  void forgetPositions();

 private:
  [[nodiscard]] Instant& newestStoredIn(std::string_view queue);
  void store(const OutboxKey& key, Bytes message, bool claimed);
  [[nodiscard]] Message largeMessageAt(const OutboxKey& key);
  [[nodiscard]] std::vector<OutboxRow> unclaimedFrom(OutboxKey& position, std::size_t max, std::size_t maxBytes);

  Database& database_;
  Journal& journal_;
  TallyTables& tallies_;
  Statement renew_, add_, replace_, remove_, scan_, mark_, newest_, putLarge_, removeLarge_, readLarge_;
  std::int64_t epoch_;
  bool mayHoldLarge_;
  std::string buffer_;
  std::map<std::string, OutboxKey> firstUnclaimed_;           // every earlier row of the queue is claimed
  std::map<std::string, Instant, std::less<>> newestStored_;  // the table has no later row of the queue
};

}  // namespace skald::sqlite
