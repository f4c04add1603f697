#include "runtime/store/sqlite/schema.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include "runtime/core/result.hpp"
#include "runtime/store/sqlite/gathering_vfs.hpp"

namespace skald::sqlite {
namespace {

constexpr std::int64_t applicationId = 0x536b6c64;  // "Skld"
constexpr std::int64_t storeFormat = 1;

// Times are microseconds since 1970, or NULL for never. Blobs come last, so that other columns are read without them.
constexpr std::string_view tables = R"(
CREATE TABLE engine(
  epoch INTEGER NOT NULL, salt INTEGER DEFAULT 0, is_backup INTEGER DEFAULT 0, unscrubbed_since INTEGER,
  address_seed INTEGER NOT NULL);
INSERT INTO engine(epoch, address_seed) VALUES (1, random());
CREATE TABLE journal(id INTEGER PRIMARY KEY, entries BLOB);
CREATE TABLE probe(filler BLOB);

CREATE TABLE definitions(
  saga TEXT, version INTEGER, fingerprint TEXT, deployed_at INTEGER, bytecode BLOB, UNIQUE (saga, version));
CREATE TABLE saga_settings(saga TEXT PRIMARY KEY, body BLOB);

CREATE TABLE instances(
  serial INTEGER PRIMARY KEY, saga TEXT, key TEXT, stamp INTEGER, version INTEGER, state TEXT, status INTEGER,
  revision INTEGER, started_at INTEGER, updated_at INTEGER, wake_at INTEGER, audit_last INTEGER, audit_count INTEGER,
  entered_at INTEGER, flags INTEGER, erased INTEGER, body BLOB);
CREATE INDEX instances_flagged ON instances(serial, flags) WHERE flags <> 0;
CREATE INDEX instances_by_wake ON instances(wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE addresses(hash INTEGER, serial INTEGER, PRIMARY KEY (hash, serial)) WITHOUT ROWID;
CREATE TABLE new_addresses(id INTEGER PRIMARY KEY, pairs BLOB);

CREATE TABLE parts(serial INTEGER, key BLOB, body BLOB, UNIQUE (serial, key));

CREATE TABLE index_entries(
  saga TEXT, field TEXT, value TEXT, live INTEGER, serial INTEGER,
  PRIMARY KEY (saga, field, value, live, serial)) WITHOUT ROWID;

CREATE TABLE audit(id INTEGER PRIMARY KEY, count INTEGER, records BLOB);
CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_not_deleted BEFORE DELETE ON audit BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_not_replaced BEFORE INSERT ON audit WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id)
  BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE TABLE audit_marks(serial INTEGER, position INTEGER, id INTEGER, PRIMARY KEY (serial, position)) WITHOUT ROWID;

CREATE TABLE outbox(
  queue TEXT, queued_at INTEGER, serial INTEGER, number INTEGER, epoch INTEGER, message BLOB,
  PRIMARY KEY (queue, queued_at, serial, number)) WITHOUT ROWID;
CREATE TABLE outbox_large(
  queue TEXT, queued_at INTEGER, serial INTEGER, number INTEGER, message BLOB,
  UNIQUE (queue, queued_at, serial, number));

CREATE TABLE instance_totals(
  saga TEXT, version INTEGER, state TEXT, status INTEGER, total INTEGER,
  PRIMARY KEY (saga, version, state, status)) WITHOUT ROWID;
CREATE TABLE instance_blocks(
  saga TEXT, version INTEGER, state TEXT, status INTEGER, block INTEGER, total INTEGER,
  PRIMARY KEY (saga, version, state, status, block)) WITHOUT ROWID;
CREATE TABLE queue_totals(queue TEXT PRIMARY KEY, total INTEGER) WITHOUT ROWID;

CREATE TABLE cursors(subscriber TEXT PRIMARY KEY, after TEXT) WITHOUT ROWID;
CREATE TABLE events(position INTEGER PRIMARY KEY, serial INTEGER, message BLOB);
CREATE INDEX events_by_sender ON events(serial);

CREATE TABLE dead_letters(
  position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, saga TEXT, key TEXT, type TEXT, code TEXT, kind INTEGER,
  time INTEGER, details BLOB);
CREATE INDEX dead_letters_by_address ON dead_letters(saga, key);
CREATE INDEX dead_letters_by_cause ON dead_letters(saga, type, code, time);
CREATE INDEX dead_letters_quarantined ON dead_letters(position) WHERE kind = 2;
)";

// Larger pages suit the journal, and smaller ones scattered updates. Debian's build would otherwise overwrite all freed
// space with zeros.
constexpr const char* settings = R"(
PRAGMA page_size = 8192;
PRAGMA synchronous = FULL;
PRAGMA journal_mode = WAL;
PRAGMA journal_size_limit = 134217728;
PRAGMA cache_size = -16384;
PRAGMA temp_store = MEMORY;
PRAGMA secure_delete = OFF;
)";

/// Whether the file holds nothing yet.
bool checkFormat(Database& database, const std::filesystem::path& file) {
  const std::int64_t owner = database.number("PRAGMA application_id");
  const std::int64_t format = database.number("PRAGMA user_version");
  if (owner == 0 && format == 0 && database.number("SELECT count(*) FROM sqlite_schema") == 0) return true;
  if (owner != applicationId) {
    throw Refused{{"invalid_store", fmt::format("{} is the database of another program", file.string())}};
  }
  if (format != storeFormat) {
    throw Refused{{"invalid_store", fmt::format("{} has store format {}, but this Skald reads format {}; use the newer "
                                                "Skald that wrote it",
                                                file.string(), format, storeFormat)}};
  }
  return false;
}

}  // namespace

Database openForWriting(const std::filesystem::path& file) {
  Database database{file, Database::Access::Write, gatheringVfs()};
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  const bool isNew = checkFormat(database, file);
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
  database.execute(settings);
  // The triggers guard the audit against other programs. This one only appends, and they would slow each step.
  sqlite3_db_config(database.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  if (isNew) {
    database.execute(fmt::format("BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {}; {} COMMIT",
                                 applicationId, storeFormat, tables));
  }
  return database;
}

InstanceRow instanceRowOf(const Rows& rows) {
  InstanceRow row;
  rows.read(row.serial, row.address.saga, row.address.key, row.stamp, row.version, row.state, row.status, row.revision,
            row.startedAt, row.updatedAt, row.wakeAt, row.enteredAt, row.flags, row.erased);
  return row;
}

}  // namespace skald::sqlite
