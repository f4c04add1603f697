#include "runtime/store/sqlite/tally_tables.hpp"

namespace skald::sqlite {

TallyTables::TallyTables(Database& database)
    : addInstances_{database,
                    "INSERT INTO instance_totals VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET total = total + excluded.total"},
      addToBlock_{database,
                  "INSERT INTO instance_blocks VALUES (?, ?, ?, ?, ?, ?) "
                  "ON CONFLICT DO UPDATE SET total = total + excluded.total"},
      dropEmptyBlock_{database,
                      "DELETE FROM instance_blocks "
                      "WHERE saga = ? AND version = ? AND state = ? AND status = ? AND block = ? AND total = 0"},
      addQueued_{database,
                 "INSERT INTO queue_totals VALUES (?, ?) ON CONFLICT DO UPDATE SET total = total + excluded.total"} {}

void TallyTables::count(std::uint64_t serial, const std::string& saga, std::uint32_t version, const std::string& state,
                        Status status, int change) {
  if (status == Status::Absent) return;
  const auto key = std::tie(version, status, state, saga);
  auto found = instances_.find(key);
  if (found == instances_.end()) found = instances_.emplace(key, ByBlock{}).first;
  found->second[serial / serialsInBlock] += change;
}

void TallyTables::write() {
  for (const auto& [key, byBlock] : instances_) {
    const auto& [version, status, state, saga] = key;
    std::int64_t sum = 0;
    for (const auto& [block, change] : byBlock) {
      if (change != 0) addToBlock_.run(saga, version, state, status, block, change);
      if (change < 0) dropEmptyBlock_.run(saga, version, state, status, block);
      sum += change;
    }
    if (sum != 0) addInstances_.run(saga, version, state, status, sum);
  }
  for (const auto& [queue, change] : queues_) {
    if (change != 0) addQueued_.run(queue, change);
  }
}

void TallyTables::forget() {
  instances_.clear();
  queues_.clear();
}

std::vector<Totals::Instances> readInstanceTotals(Database& database) {
  std::vector<Totals::Instances> groups;
  Statement instances{database, "SELECT * FROM instance_totals WHERE total > 0 ORDER BY saga, version, state, status"};
  for (Rows rows = instances.query(); rows.next();) {
    Totals::Instances& some = groups.emplace_back();
    rows.read(some.saga, some.version, some.state, some.status, some.count);
  }
  return groups;
}

Totals readTotals(Database& database) {
  Totals totals{.instances = readInstanceTotals(database),
                .deadLetters = static_cast<std::uint64_t>(database.number("SELECT count(*) FROM dead_letters"))};
  Statement queues{database,
                   "SELECT queue, total, (SELECT min(queued_at) FROM outbox WHERE queue = t.queue) "
                   "FROM queue_totals t WHERE total > 0 ORDER BY queue"};
  for (Rows rows = queues.query(); rows.next();) {
    Totals::Queue& queue = totals.queues.emplace_back();
    rows.read(queue.name, queue.length, queue.oldest);
  }
  return totals;
}

}  // namespace skald::sqlite
