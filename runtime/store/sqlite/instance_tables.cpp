#include "runtime/store/sqlite/instance_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

InstanceEntry headOf(std::string_view journaled) {
  InstanceEntry entry;
  Loader loader{journaled};
  journalHead(loader, entry.row, entry.trail);
  return entry;
}

std::string updateInstance(std::string_view more) {
  return fmt::format(
      "UPDATE instances SET stamp = ?2, version = ?3, state = ?4, status = ?5, revision = ?6, started_at = ?7, "
      "updated_at = ?8, audit_last = ?9, audit_count = ?10, body = ?11, entered_at = ?12, flags = ?13, erased = ?14 {} "
      "WHERE serial = ?1",
      more);
}

}  // namespace

InstanceTables::InstanceTables(Database& database, Journal& journal, AddressIndex& addresses, AuditLog& audit,
                               TallyTables& tallies)
    : journal_{journal},
      addresses_{addresses},
      audit_{audit},
      tallies_{tallies},
      finder_{database, {journal, addresses.newAddresses()}},
      highestStored_{finder_.highestSerial()},
      wakes_{database, "SELECT serial, wake_at FROM instances WHERE wake_at IS NOT NULL ORDER BY wake_at, serial"},
      standing_{database,
                "SELECT stamp, audit_last, audit_count, wake_at, version, state, status FROM instances "
                "WHERE serial = ?"},
      insert_{database,
              "INSERT INTO instances(serial, stamp, version, state, status, revision, started_at, "
              "updated_at, audit_last, audit_count, body, entered_at, flags, erased, wake_at, saga, key) VALUES "
              "(?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"},
      update_{database, updateInstance("")},
      updateWithWake_{database, updateInstance(", wake_at = ?15")},
      putPart_{database, "INSERT INTO parts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body"},
      removePart_{database, "DELETE FROM parts WHERE serial = ? AND key = ?"},
      addEntry_{database, "INSERT OR IGNORE INTO index_entries VALUES (?, ?, ?, ?, ?)"},
      removeEntry_{database,
                   "DELETE FROM index_entries WHERE saga = ? AND field = ? AND value = ? AND live = ? AND serial = ?"},
      otherHolder_{database,
                   "SELECT 1 FROM index_entries WHERE saga = ? AND field = ? AND value = ? AND live = 1 "
                   "AND serial <> ?"},
      moveTrail_{database, "UPDATE instances SET audit_last = ?, audit_count = ? WHERE serial = ?"} {}

DueInstances InstanceTables::due(Instant until, std::size_t max) {
  std::vector<std::pair<Instant, std::uint64_t>> wakes;
  for (Rows rows = wakes_.query();
       wakes.size() <= max && (wakes.empty() || wakes.back().first <= until) && rows.next();) {
    const auto serial = rows.get<std::uint64_t>(0);
    if (journal_.committed(Journal::Table::Instances, {serial}).empty()) {
      wakes.emplace_back(rows.get<Instant>(1), serial);
    }
  }
  for (const Journal::Entry& entry : journal_.all(Journal::Table::Instances)) {
    const InstanceRow row = headOf(entry.row).row;
    if (row.wakeAt != never) wakes.emplace_back(row.wakeAt, row.serial);
  }
  const auto notDue = std::ranges::partition(wakes, [&](const auto& wake) { return wake.first <= until; });
  std::sort(wakes.begin(), notDue.begin());
  DueInstances due;
  for (const auto& [wakeAt, serial] : wakes) {
    if (wakeAt <= until && due.serials.size() < max) {
      due.serials.push_back(serial);
    } else {
      due.next = std::min(due.next, wakeAt);
    }
  }
  return due;
}

void InstanceTables::storeRetiring() {
  created_.clear();
  std::vector<std::pair<std::uint64_t, std::string_view>> bySerial;
  for (const auto& [key, row] : journal_.retiring(Journal::Table::Instances)) {
    bySerial.emplace_back(key.serial, row);
  }
  std::ranges::sort(bySerial, {}, &std::pair<std::uint64_t, std::string_view>::first);
  InstanceEntry entry;
  for (const auto& [serial, row] : bySerial) {
    readJournaled(row, entry);
    count(store(entry.row, entry.trail), entry.row);
  }
}

CommitStatus InstanceTables::write(const std::vector<InstanceWrite>& writes, Route route) {
  std::vector<std::pair<Standing, const InstanceRow*>> replaced;
  for (const InstanceWrite& write : writes) {
    std::optional<Trail> trail = trailBefore(write.row.serial, write.expectedStamp);
    if (!trail) return CommitStatus::Conflict;
    if (write.expectedStamp == 0 && !isFree(write.row, route)) return CommitStatus::KeyTaken;
    for (const AuditRecord& record : write.audit) audit_.append(write.row.serial, record, *trail);
    journal_.drop(Journal::Table::Instances, {write.row.serial});
    replaced.emplace_back(store(write.row, *trail), &write.row);
    writeParts(write);
  }
  if (!writeIndex(writes)) return CommitStatus::KeyTaken;
  for (const auto& [before, row] : replaced) count(before, *row);
  return CommitStatus::Ok;
}

void InstanceTables::count(const Standing& before, const InstanceRow& row) {
  tallies_.count(row.serial, row.address.saga, before.version, before.state, before.status, -1);
  tallies_.count(row.serial, row.address.saga, row.version, row.state, row.status, 1);
}

std::optional<InstanceTables::Standing> InstanceTables::standingOf(std::uint64_t serial) {
  if (serial > highestStored_) return std::nullopt;
  Rows rows = standing_.query(serial);
  if (!rows.next()) return std::nullopt;
  Standing is;
  rows.read(is.stamp, is.trail.last, is.trail.count, is.wakeAt, is.version, is.state, is.status);
  return is;
}

std::optional<Trail> InstanceTables::trailBefore(std::uint64_t serial, std::uint64_t expectedStamp) {
  if (expectedStamp == 0) return Trail{};
  const std::string_view journaled = journal_.find(Journal::Table::Instances, {serial});
  if (!journaled.empty()) {
    const InstanceEntry head = headOf(journaled);
    return head.row.stamp == expectedStamp ? std::optional{head.trail} : std::nullopt;
  }
  const std::optional<Standing> stored = standingOf(serial);
  return stored && stored->stamp == expectedStamp ? std::optional{stored->trail} : std::nullopt;
}

bool InstanceTables::isFree(const InstanceRow& row, Route route) {
  if (route == Route::Journal) return seemsFree(row.serial, addresses_.newAddresses().hashOf(row.address));
  return !standingOf(row.serial) && !finder_.byAddress(row.address);
}

bool InstanceTables::seemsFree(std::uint64_t serial, std::uint64_t addressHash) {
  return !standingOf(serial) && journal_.find(Journal::Table::Instances, {serial}).empty() &&
         created_.insert(serial).second && addresses_.add(addressHash, serial);
}

void InstanceTables::write(const Note& note) {
  InstanceEntry entry = finder_.byAddress(note.address).value_or(InstanceEntry{});
  audit_.append(entry.row.serial, note.at(entry.row), entry.trail);
  moveTrail_.run(entry.trail.last, entry.trail.count, entry.row.serial);
}

bool InstanceTables::journal(const PackedBatch::Instance& write) {
  std::optional<Trail> trail = trailBefore(write.serial, write.expectedStamp);
  if (!trail || (write.expectedStamp == 0 && !seemsFree(write.serial, write.addressHash))) return false;
  for (ByteReader records{write.audit}; !records.atEnd();) audit_.append(write.serial, Bytes{records.text()}, *trail);
  buffer_.clear();
  journalHead(Saver{buffer_}, write, *trail);
  journal_.put(Journal::Table::Instances, {write.serial}, buffer_ += write.rest, write.body);
  return true;
}

InstanceTables::Standing InstanceTables::store(const InstanceRow& row, const Trail& trail) {
  const auto run = [&](Statement& statement, const auto&... more) {
    statement.run(row.serial, row.stamp, row.version, row.state, row.status, row.revision, row.startedAt, row.updatedAt,
                  trail.last, trail.count, Bytes{row.body}, row.enteredAt, row.flags, row.erased, more...);
  };
  std::optional<Standing> before = standingOf(row.serial);
  if (!before) {
    highestStored_ = std::max(highestStored_, row.serial);
    run(insert_, row.wakeAt, row.address.saga, row.address.key);
    addresses_.keep(row);
    return {};
  }
  if (before->wakeAt != row.wakeAt) {
    run(updateWithWake_, row.wakeAt);
  } else {
    run(update_);
  }
  return std::move(*before);
}

void InstanceTables::writeParts(const InstanceWrite& write) {
  for (const Part& part : write.parts) {
    if (part.body) {
      putPart_.run(write.row.serial, Bytes{part.key}, Bytes{*part.body});
    } else {
      removePart_.run(write.row.serial, Bytes{part.key});
    }
  }
}

bool InstanceTables::writeIndex(const std::vector<InstanceWrite>& writes) {
  for (const InstanceWrite& write : writes) {
    for (const auto& [key, live, unique] : write.unindexed) {
      removeEntry_.run(key.saga, key.field, key.value, live, write.row.serial);
    }
  }
  for (const InstanceWrite& write : writes) {
    for (const auto& [key, live, unique] : write.indexed) {
      if (live && unique && otherHolder_.finds(key.saga, key.field, key.value, write.row.serial)) return false;
      addEntry_.run(key.saga, key.field, key.value, live, write.row.serial);
    }
  }
  return true;
}

}  // namespace skald::sqlite
