#include "runtime/store/sqlite/writer.hpp"

#include <sqlite3.h>

#include <memory>
#include <utility>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

constexpr int checkpointPages = 8192;
// Readers that overlap without end would keep the log from restarting, so past this the writer waits for them.
constexpr int overduePages = 4 * checkpointPages;

static_assert(static_cast<int>(DeadLetter::Kind::Quarantined) == 2, "the schema and the trimming spell it out");

struct UnitRefused {};

}  // namespace

Writer::Writer(const std::filesystem::path& file)
    : database_{openForWriting(file)},
      transactions_{database_},
      tallies_{database_},
      journal_{database_},
      addresses_{database_},
      audit_{database_},
      instances_{database_, journal_, addresses_, audit_, tallies_},
      outbox_{database_, journal_, tallies_},
      savepoint_{database_, "SAVEPOINT unit"},
      release_{database_, "RELEASE unit"},
      undo_{database_, "ROLLBACK TO unit"},
      putCursor_{database_, "INSERT OR REPLACE INTO cursors VALUES (?, ?)"},
      addEvent_{database_, "INSERT INTO events(serial, message) VALUES (?, ?)"},
      eventsOf_{database_, "SELECT position, message FROM events WHERE serial = ? LIMIT 1"},
      eraseEvent_{database_, "UPDATE events SET serial = NULL, message = ? WHERE position = ?"},
      eraseLetters_{database_, "DELETE FROM dead_letters WHERE saga = ? AND key = ?"},
      noteErasure_{database_, "UPDATE engine SET unscrubbed_since = ? WHERE unscrubbed_since IS NULL"},
      trimQuarantine_{database_,
                      "DELETE FROM dead_letters WHERE position IN "
                      "(SELECT position FROM dead_letters WHERE kind = 2 ORDER BY position DESC LIMIT -1 OFFSET ?)"},
      putLetter_{database_, "INSERT OR REPLACE INTO dead_letters VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"},
      removeLetter_{database_, "DELETE FROM dead_letters WHERE id = ?"},
      addDefinition_{database_, "INSERT OR IGNORE INTO definitions VALUES (?, ?, ?, ?, ?)"},
      putSettings_{database_, "INSERT OR REPLACE INTO saga_settings VALUES (?, ?)"} {
  // This replaces the automatic checkpoint, which would run inside a commit and delay its answer.
  const auto noteLength = [](void* target, sqlite3*, const char*, int pages) {
    *static_cast<int*>(target) = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(database_.handle(), noteLength, &logPages_);
  settle();
}

Writer::~Writer() {
  try {
    settle();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next start reads the journal
  }
}

auto Writer::change(Route route, auto work) {
  try {
    const std::int64_t changesBefore = sqlite3_total_changes64(database_.handle());
    auto committed = transactions_.run([&] {
      beginChange(route);
      auto result = work();
      audit_.flush();
      journal_.write();
      tallies_.write();
      addresses_.catchUp();
      return result;
    });
    const auto frozen = journal_.freeze();
    journal_.publish();
    addresses_.committed();
    if (sqlite3_total_changes64(database_.handle()) != changesBefore) isFailing_ = false;
    return committed;
  } catch (const UnitRefused&) {
    forgetTransaction();
    throw;
  } catch (const std::exception&) {
    forgetTransaction();
    isFailing_ = true;
    logPages_ = overduePages;  // on a full disk, the log's own space may be all there is
    throw;
  }
}

void Writer::beginChange(Route route) {
  tallies_.forget();
  addresses_.begin();
  journal_.begin();
  journal_.retire(route == Route::Tables);
  instances_.storeRetiring();
  outbox_.storeRetiring();
}

void Writer::forgetTransaction() {
  outbox_.forgetPositions();
  audit_.forget();
}

void Writer::settle() {
  if (!journal_.isEmpty()) change(Route::Tables, [] { return true; });
}

void Writer::asIfSettled(const std::function<void(Database&)>& read) {
  const auto rollBack = [](Writer* writer) {
    sqlite3_exec(writer->database_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
    sqlite3_exec(writer->database_.handle(), "PRAGMA cache_spill = ON", nullptr, nullptr, nullptr);
    writer->forgetTransaction();
  };
  const std::unique_ptr<Writer, decltype(rollBack)> ending{this, rollBack};
  database_.execute("PRAGMA cache_spill = OFF; BEGIN");
  beginChange(Route::Tables);
  tallies_.write();
  read(database_);
}

Opening Writer::open() {
  return change(Route::Tables, [&] {
    Opening opening;
    Statement definitions{database_,
                          "SELECT saga, version, fingerprint, deployed_at, bytecode FROM definitions ORDER BY rowid"};
    for (Rows rows = definitions.query(); rows.next();) {
      Definition& stored = opening.definitions.emplace_back();
      rows.read(stored.saga, stored.version, stored.fingerprint, stored.deployedAt, stored.bytecode);
    }
    Statement cursors{database_, "SELECT subscriber, after FROM cursors"};
    for (Rows rows = cursors.query(); rows.next();) {
      FeedCursor& cursor = opening.cursors.emplace_back();
      rows.read(cursor.subscriber, cursor.after);
    }
    opening.feedEnd = std::to_string(database_.number("SELECT max(position) FROM events"));
    Statement settings{database_, "SELECT saga, body FROM saga_settings"};
    for (Rows rows = settings.query(); rows.next();) {
      StoredSettings& stored = opening.settings.emplace_back();
      rows.read(stored.saga, stored.body);
    }
    database_.execute("UPDATE engine SET salt = random() | 1, is_backup = 0 WHERE is_backup");
    opening.salt = static_cast<std::uint64_t>(database_.number("SELECT salt FROM engine"));
    // Being a write, this also syncs whatever a killed process left in the log.
    outbox_.renewEpoch();
    return opening;
  });
}

DueInstances Writer::due(Instant until, std::size_t max) { return instances_.due(until, max); }

std::vector<OutboxRow> Writer::claim(const std::string& queue, std::size_t max, std::size_t maxBytes) {
  return change(Route::Journal, [&] { return outbox_.claim(queue, max, maxBytes); });
}

// Refusals are rare and savepoints cost a copy of each page, so the first try goes without them.
std::vector<CommitStatus> Writer::commit(const std::vector<Unit>& units, const PackedBatch& packed) {
  const Route route = packed.needsTables ? Route::Tables : Route::Journal;
  try {
    return change(route, [&] { return writeTogether(units, packed, route); });
  } catch (const UnitRefused&) {
    return change(Route::Tables, [&] { return writeApart(units, packed); });
  }
}

std::vector<CommitStatus> Writer::writeTogether(const std::vector<Unit>& units, const PackedBatch& packed,
                                                Route route) {
  if (route == Route::Journal) journal_.reserve(packed.journalBytes);
  for (std::size_t index = 0; index < units.size(); ++index) {
    if (write(units[index], packed.shares[index], route) != CommitStatus::Ok) throw UnitRefused{};
  }
  trimQuarantine();
  return {units.size(), CommitStatus::Ok};
}

std::vector<CommitStatus> Writer::writeApart(const std::vector<Unit>& units, const PackedBatch& packed) {
  std::vector<CommitStatus> statuses;
  for (std::size_t index = 0; index < units.size(); ++index) {
    savepoint_.run();
    if (statuses.emplace_back(write(units[index], packed.shares[index], Route::Tables)) == CommitStatus::Ok) {
      audit_.flush();
    } else {
      undo_.run();
      audit_.forget();
    }
    release_.run();
  }
  trimQuarantine();
  return statuses;
}

void Writer::trimQuarantine() {
  if (std::exchange(hasQuarantined_, false)) trimQuarantine_.run(DeadLetter::mostQuarantined);
}

void Writer::write(const Erasure& erasure) {
  eraseLetters_.run(erasure.address.saga, erasure.address.key);
  noteErasure_.run(erasure.time);
  for (;;) {
    std::int64_t position = 0;
    Message event;
    if (Rows rows = eventsOf_.query(erasure.serial); rows.next()) {
      position = rows.get<std::int64_t>(0);
      event = erasedEvent(unpack<Message>(rows.bytes(1)));
    }
    if (position == 0) return;
    eraseEvent_.run(pack(buffer_, event), position);
  }
}

CommitStatus Writer::write(const Unit& unit, const PackedBatch::Share& packed, Route route) {
  const bool isJournaled = route == Route::Journal && (packed.isWhole || !packed.instances.empty());
  if (isJournaled) {
    for (const PackedBatch::Instance& instance : packed.instances) {
      if (!instances_.journal(instance)) return CommitStatus::Conflict;
    }
  }
  if (!isJournaled || !packed.isWhole) {
    if (!writeRecords(unit)) return CommitStatus::Conflict;
    const CommitStatus status = isJournaled ? CommitStatus::Ok : instances_.write(unit.instances, route);
    if (status != CommitStatus::Ok) return status;
    appendLogs(unit);
  }
  for (const PackedBatch::Outgoing& row : packed.outgoing) outbox_.write(row, route);
  return CommitStatus::Ok;
}

bool Writer::writeRecords(const Unit& unit) {
  for (const std::string& id : unit.removedDeadLetters) {
    removeLetter_.run(id);
    if (database_.changedRows() == 0) return false;
  }
  for (const Definition& added : unit.definitions) {
    addDefinition_.run(added.saga, added.version, added.fingerprint, added.deployedAt, Bytes{added.bytecode});
    if (database_.changedRows() == 0) return false;
  }
  for (const StoredSettings& settings : unit.settings) putSettings_.run(settings.saga, Bytes{settings.body});
  return true;
}

void Writer::appendLogs(const Unit& unit) {
  for (const FeedCursor& cursor : unit.cursors) putCursor_.run(cursor.subscriber, cursor.after);
  for (const Note& note : unit.notes) instances_.write(note);
  for (const Erasure& erasure : unit.erasures) write(erasure);
  for (const MessagePointer& event : unit.events) addEvent_.run(serialBehind(*event), pack(buffer_, *event));
  for (const DeadLetter& letter : unit.deadLetters) {
    hasQuarantined_ = hasQuarantined_ || letter.kind == DeadLetter::Kind::Quarantined;
    putLetter_.run(letter.id, letter.address.saga, letter.address.key, letter.message.type, letter.problem.code,
                   letter.kind, letter.time,
                   pack(buffer_, letter.message, letter.problem.message, letter.attempts, letter.subscriber));
  }
}

// A few bytes may fit where no real commit would.
void Writer::checkWritable() {
  if (!isFailing_) return;
  change(Route::Journal, [&] {
    database_.execute("INSERT INTO probe VALUES (zeroblob(262144))");
    return true;
  });
  change(Route::Journal, [&] {
    database_.execute("DELETE FROM probe");
    return true;
  });
}

bool Writer::hasUnscrubbed(Instant erasedBy) {
  return Statement{database_, "SELECT 1 FROM engine WHERE unscrubbed_since <= ?"}.finds(erasedBy);
}

// Old versions of a row linger in free pages, in the gaps of pages in use, and in the log. `secure_delete` would slow
// every commit and say nothing of what was written without it, so the file is built afresh.
void Writer::scrub() {
  settle();
  database_.execute("PRAGMA temp_store = FILE");
  const auto backToMemory = [](Database* database) {
    sqlite3_exec(database->handle(), "PRAGMA temp_store = MEMORY", nullptr, nullptr, nullptr);
  };
  const std::unique_ptr<Database, decltype(backToMemory)> restore{&database_, backToMemory};
  database_.execute("VACUUM");
  if (database_.number("PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
    throw Refused{{"conflict", "a backup or another reader is using the database's log; scrub again once it is done"}};
  }
  // What an erased instance has yet to deliver will leave traces of its own.
  database_.execute(
      "UPDATE engine SET unscrubbed_since = NULL "
      "WHERE NOT EXISTS (SELECT 1 FROM outbox CROSS JOIN instances USING (serial) WHERE erased)");
}

void Writer::checkpointIfDue(bool mayWaitForReaders) {
  if (logPages_ < checkpointPages) return;
  const int mode =
      logPages_ < overduePages || !mayWaitForReaders ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_RESTART;
  sqlite3_wal_checkpoint_v2(database_.handle(), nullptr, mode, nullptr, nullptr);
  logPages_ = 0;
}

}  // namespace skald::sqlite
