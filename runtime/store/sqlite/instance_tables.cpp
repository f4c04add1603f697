#include "runtime/store/sqlite/instance_tables.hpp"

#include <fmt/core.h>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

std::string updateInstance(std::string_view more) {
  return fmt::format(
      "UPDATE instances SET stamp = ?2, version = ?3, state = ?4, status = ?5, revision = ?6, started_at = ?7, "
      "updated_at = ?8, audit_last = ?9, audit_count = ?10, body = ?11, entered_at = ?12, flags = ?13, erased = ?14 {} "
      "WHERE serial = ?1",
      more);
}

}  // namespace

InstanceTables::InstanceTables(Database& database, TallyTables& tallies, AddressIndex& addresses)
    : database_{database},
      tallies_{tallies},
      addresses_{addresses},
      byAddress_{database, fmt::format("SELECT {} FROM instances WHERE {}", instanceColumns, atAddress)},
      wakes_{database, "SELECT serial, wake_at FROM instances WHERE wake_at IS NOT NULL ORDER BY wake_at, serial"},
      trail_{database,
             "SELECT audit_last, audit_count, version, state, status FROM instances WHERE serial = ? AND stamp = ?"},
      insert_{database,
              "INSERT OR IGNORE INTO instances(serial, stamp, version, state, status, revision, started_at, "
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
      addAudit_{database, "INSERT INTO audit(previous, serial, record) VALUES (?, ?, ?)"},
      addMark_{database, "INSERT OR REPLACE INTO audit_marks VALUES (?, ?, ?)"},
      moveTrail_{database, "UPDATE instances SET audit_last = ?, audit_count = ? WHERE serial = ?"} {}

DueInstances InstanceTables::due(Instant until, std::size_t max) {
  DueInstances due;
  for (Rows rows = wakes_.query(); rows.next();) {
    const auto wakeAt = rows.get<Instant>(1);
    if (wakeAt > until || due.serials.size() == max) {
      due.next = wakeAt;
      break;
    }
    due.serials.push_back(rows.get<std::uint64_t>(0));
  }
  return due;
}

CommitStatus InstanceTables::write(const std::vector<InstanceWrite>& writes) {
  replaced_.clear();
  for (const InstanceWrite& write : writes) {
    std::optional<Trail> trail = trailOf(write);
    if (!trail) return CommitStatus::Conflict;
    for (const AuditRecord& record : write.audit) appendAudit(write.row.serial, record, *trail);
    if (!writeRow(write, *trail)) return CommitStatus::KeyTaken;
    writeParts(write);
  }
  if (!writeIndex(writes)) return CommitStatus::KeyTaken;
  count(writes);
  return CommitStatus::Ok;
}

void InstanceTables::count(const std::vector<InstanceWrite>& writes) {
  for (std::size_t index = 0; index < writes.size(); ++index) {
    const Standing& before = replaced_[index];
    const InstanceRow& row = writes[index].row;
    tallies_.count(row.serial, row.address.saga, before.version, before.state, before.status, -1);
    tallies_.count(row.serial, row.address.saga, row.version, row.state, row.status, 1);
  }
}

Rows InstanceTables::rowAt(const Address& address) {
  return byAddress_.query(address.saga, address.key, addresses_.newAddresses().hintFor(address));
}

std::optional<InstanceTables::Trail> InstanceTables::trailOf(const InstanceWrite& write) {
  Trail trail;
  Standing& before = replaced_.emplace_back();
  if (write.expectedStamp == 0) return trail;
  Rows rows = trail_.query(write.row.serial, write.expectedStamp);
  if (!rows.next()) return std::nullopt;
  rows.read(trail.last, trail.count, before.version, before.state, before.status);
  return trail;
}

void InstanceTables::appendAudit(std::uint64_t serial, const AuditRecord& record, Trail& trail) {
  addAudit_.run(trail.last, serial, pack(buffer_, record));
  trail.last = database_.lastRowId();
  if (++trail.count % auditMarkSpacing == 0) addMark_.run(serial, trail.count, trail.last);
}

void InstanceTables::write(const Note& note) {
  InstanceRow row;
  if (Rows rows = rowAt(note.address); rows.next()) row = instanceRowOf(rows);
  Trail trail = *trailOf({.row = row, .expectedStamp = row.stamp});
  appendAudit(row.serial, note.at(row), trail);
  moveTrail_.run(trail.last, trail.count, row.serial);
}

bool InstanceTables::writeRow(const InstanceWrite& write, const Trail& trail) {
  const InstanceRow& row = write.row;
  const auto run = [&](Statement& statement, const auto&... more) {
    statement.run(row.serial, row.stamp, row.version, row.state, row.status, row.revision, row.startedAt, row.updatedAt,
                  trail.last, trail.count, Bytes{row.body}, row.enteredAt, row.flags, row.erased, more...);
  };
  if (write.expectedStamp == 0) {
    if (rowAt(row.address).next()) return false;
    run(insert_, row.wakeAt, row.address.saga, row.address.key);
    if (database_.changedRows() == 0) return false;
    addresses_.add(row);
    return true;
  }
  if (write.wakeMoved) {
    run(updateWithWake_, row.wakeAt);
  } else {
    run(update_);
  }
  return database_.changedRows() == 1;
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
