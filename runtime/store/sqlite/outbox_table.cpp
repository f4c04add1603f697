#include "runtime/store/sqlite/outbox_table.hpp"

#include <algorithm>
#include <utility>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

constexpr std::int64_t unclaimed = 0;

std::string atOutboxKey(const std::string& sql) {
  return sql + " WHERE queue = ?1 AND queued_at = ?2 AND serial = ?3 AND number = ?4";
}

OutboxKey keyIn(std::string_view queue, const Journal::Key& key) {
  return {std::string{queue}, key.queuedAt, key.serial, key.number};
}

Rows queryAt(Statement& statement, const OutboxKey& key, const auto&... more) {
  return statement.query(key.queue, key.queuedAt.time_since_epoch().count(), key.serial, key.number, more...);
}

void runAt(Statement& statement, const OutboxKey& key, const auto&... more) { queryAt(statement, key, more...).next(); }

}  // namespace

OutboxTable::OutboxTable(Database& database, Journal& journal, TallyTables& tallies)
    : database_{database},
      journal_{journal},
      tallies_{tallies},
      renew_{database, "UPDATE engine SET epoch = ?"},
      add_{database, "INSERT OR IGNORE INTO outbox VALUES (?, ?, ?, ?, ?, ?)"},
      replace_{database, "REPLACE INTO outbox VALUES (?, ?, ?, ?, ?, ?)"},
      remove_{database, atOutboxKey("DELETE FROM outbox")},
      scan_{database,
            "SELECT queued_at, serial, number, epoch, message FROM outbox "
            "WHERE queue = ? AND (queued_at, serial, number) >= (?, ?, ?) ORDER BY queued_at, serial, number"},
      mark_{database, atOutboxKey("UPDATE outbox SET epoch = ?5")},
      newest_{database, "SELECT queued_at FROM outbox WHERE queue = ? ORDER BY queued_at DESC LIMIT 1"},
      putLarge_{database, "INSERT INTO outbox_large VALUES (?, ?, ?, ?, ?)"},
      removeLarge_{database, atOutboxKey("DELETE FROM outbox_large")},
      readLarge_{database, atOutboxKey("SELECT message FROM outbox_large")},
      epoch_{database.number("SELECT epoch FROM engine")},
      mayHoldLarge_{database.number("SELECT EXISTS (SELECT 1 FROM outbox_large)") != 0} {}

void OutboxTable::renewEpoch() {
  forgetPositions();
  renew_.run(++epoch_);
}

void OutboxTable::forgetPositions() {
  firstUnclaimed_.clear();
  newestStored_.clear();
}

Instant& OutboxTable::newestStoredIn(std::string_view queue) {
  if (const auto known = newestStored_.find(queue); known != newestStored_.end()) return known->second;
  return newestStored_.emplace(queue, newest_.first<Instant>(queue).value_or(Instant::min())).first->second;
}

void OutboxTable::storeRetiring() {
  std::vector<std::pair<OutboxKey, std::string_view>> rows;
  for (const auto& [key, row] : journal_.retiring(Journal::Table::Outbox)) {
    const std::string_view queue = ByteReader{row}.text();
    rows.emplace_back(keyIn(queue, key), std::string_view{queue.end(), row.end()});
  }
  std::ranges::sort(rows);
  for (const auto& [key, message] : rows) store(key, {message}, true);
}

void OutboxTable::write(const PackedBatch::Outgoing& row, Route route) {
  const bool mayBeStored = row.key.queuedAt <= newestStoredIn(row.queue);
  const bool fits = !row.message.empty() && row.message.size() <= largeMessageBytes && row.claimed && !mayBeStored;
  if (route == Route::Journal && fits) {
    return journal_.put(Journal::Table::Outbox, row.key, pack(buffer_, row.queue).content, row.message);
  }
  journal_.drop(Journal::Table::Outbox, row.key);
  if (row.message.empty() && !mayBeStored) return;
  const OutboxKey key = keyIn(row.queue, row.key);
  if (mayHoldLarge_ && mayBeStored) runAt(removeLarge_, key);
  if (!row.message.empty()) return store(key, {row.message}, row.claimed);
  runAt(remove_, key);
  if (database_.changedRows() != 0) tallies_.countQueued(key.queue, -1);
}

void OutboxTable::store(const OutboxKey& key, Bytes message, bool claimed) {
  Instant& newest = newestStoredIn(key.queue);
  newest = std::max(newest, key.queuedAt);
  if (message.content.size() > largeMessageBytes) {
    mayHoldLarge_ = true;
    runAt(putLarge_, key, std::exchange(message, {}));
  }
  const std::int64_t epoch = claimed ? epoch_ : unclaimed;
  runAt(add_, key, epoch, message);
  if (database_.changedRows() != 0) {
    tallies_.countQueued(key.queue, 1);
  } else {
    runAt(replace_, key, epoch, message);
  }
  if (claimed) return;
  const auto position = firstUnclaimed_.find(key.queue);
  if (position != firstUnclaimed_.end() && key < position->second) position->second = key;
}

std::vector<OutboxRow> OutboxTable::claim(const std::string& queue, std::size_t max, std::size_t maxBytes) {
  OutboxKey& position = firstUnclaimed_.try_emplace(queue, OutboxKey{queue, Instant::min()}).first->second;
  std::vector<OutboxRow> rows = unclaimedFrom(position, max, maxBytes);
  for (const OutboxRow& row : rows) runAt(mark_, row.key, epoch_);
  return rows;
}

Message OutboxTable::largeMessageAt(const OutboxKey& key) {
  Rows rows = queryAt(readLarge_, key);
  if (!rows.next()) throw CorruptBytes{"an outbox row has lost its message"};
  return unpack<Message>(rows.bytes(0));
}

std::vector<OutboxRow> OutboxTable::unclaimedFrom(OutboxKey& position, std::size_t max, std::size_t maxBytes) {
  std::vector<OutboxRow> found;
  std::size_t bytes = 0;
  const OutboxKey start = position;
  for (Rows rows = queryAt(scan_, start); found.size() < max && rows.next();) {
    rows.read(position.queuedAt, position.serial, position.number);
    if (rows.get<std::int64_t>(3) == epoch_) continue;
    Message message = rows.bytes(4).empty() ? largeMessageAt(position) : unpack<Message>(rows.bytes(4));
    bytes += message.weight();
    if (bytes > maxBytes && !found.empty()) break;
    found.push_back({position, std::make_shared<const Message>(std::move(message)), true});
  }
  return found;
}

}  // namespace skald::sqlite
