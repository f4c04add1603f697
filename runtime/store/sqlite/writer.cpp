#include "runtime/store/sqlite/writer.hpp"

#include <sqlite3.h>

#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

constexpr int checkpointPages = 4096;
// Readers that overlap without end would keep the log from restarting, so past this the writer waits for them.
constexpr int overduePages = 4 * checkpointPages;

struct UnitRefused {};

}  // namespace

Writer::Writer(const std::filesystem::path& file)
    : database_{openForWriting(file)},
      transactions_{database_},
      tallies_{database_},
      instances_{database_, tallies_},
      outbox_{database_, tallies_},
      savepoint_{database_, "SAVEPOINT unit"},
      release_{database_, "RELEASE unit"},
      undo_{database_, "ROLLBACK TO unit"},
      addEvent_{database_, "INSERT INTO events(message) VALUES (?)"},
      putCursor_{database_, "INSERT OR REPLACE INTO cursors VALUES (?, ?)"},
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
}

auto Writer::change(auto work) {
  try {
    return transactions_.run([&] {
      tallies_.forget();
      auto result = work();
      tallies_.write();
      return result;
    });
  } catch (const std::exception&) {
    outbox_.forgetPositions();
    logPages_ = overduePages;  // on a full disk, the log's own space may be all there is
    throw;
  }
}

Opening Writer::open() {
  return change([&] {
    Opening opening;
    lastSerial_ =
        std::max(lastSerial_, static_cast<std::uint64_t>(database_.number("SELECT max(serial) FROM instances")));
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
    // Being a write, this also syncs whatever a killed process left in the log.
    outbox_.renewEpoch();
    return opening;
  });
}

Loaded Writer::load(const LoadRequest& request) {
  Loaded loaded = transactions_.run([&] { return instances_.load(request); });
  for (const auto& stored : loaded.byAddress) {
    if (!stored) loaded.freshSerials.push_back(++lastSerial_);
  }
  return loaded;
}

DueInstances Writer::due(Instant until, std::size_t max) { return instances_.due(until, max); }

std::vector<OutboxRow> Writer::claim(const std::string& queue, std::size_t max, std::size_t maxBytes) {
  return change([&] { return outbox_.claim(queue, max, maxBytes); });
}

// Refusals are rare and savepoints cost a copy of each page, so the first try goes without them.
std::vector<CommitStatus> Writer::commit(const std::vector<Unit>& units) {
  try {
    return change([&] { return writeTogether(units); });
  } catch (const UnitRefused&) {
    return change([&] { return writeApart(units); });
  }
}

std::vector<CommitStatus> Writer::writeTogether(const std::vector<Unit>& units) {
  for (const Unit& unit : units) {
    if (write(unit) != CommitStatus::Ok) throw UnitRefused{};
  }
  return {units.size(), CommitStatus::Ok};
}

std::vector<CommitStatus> Writer::writeApart(const std::vector<Unit>& units) {
  std::vector<CommitStatus> statuses;
  for (const Unit& unit : units) {
    savepoint_.run();
    if (statuses.emplace_back(write(unit)) != CommitStatus::Ok) undo_.run();
    release_.run();
  }
  return statuses;
}

CommitStatus Writer::write(const Unit& unit) {
  for (const std::string& id : unit.removedDeadLetters) {
    removeLetter_.run(id);
    if (database_.changedRows() == 0) return CommitStatus::Conflict;
  }
  for (const Definition& added : unit.definitions) {
    addDefinition_.run(added.saga, added.version, added.fingerprint, added.deployedAt, Bytes{added.bytecode});
    if (database_.changedRows() == 0) return CommitStatus::Conflict;
  }
  for (const StoredSettings& settings : unit.settings) putSettings_.run(settings.saga, Bytes{settings.body});
  if (const CommitStatus status = instances_.write(unit.instances); status != CommitStatus::Ok) return status;
  for (const OutboxRow& row : unit.outbox) outbox_.write(row);
  for (const MessagePointer& event : unit.events) addEvent_.run(pack(buffer_, *event));
  for (const FeedCursor& cursor : unit.cursors) putCursor_.run(cursor.subscriber, cursor.after);
  for (const DeadLetter& letter : unit.deadLetters) {
    putLetter_.run(letter.id, letter.address.saga, letter.address.key, letter.message.type, letter.problem.code,
                   letter.kind, letter.time,
                   pack(buffer_, letter.message, letter.problem.message, letter.attempts, letter.subscriber));
  }
  return CommitStatus::Ok;
}

void Writer::checkpointIfDue() {
  if (logPages_ < checkpointPages) return;
  const int mode = logPages_ < overduePages ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_RESTART;
  sqlite3_wal_checkpoint_v2(database_.handle(), nullptr, mode, nullptr, nullptr);
  logPages_ = 0;
}

}  // namespace skald::sqlite
