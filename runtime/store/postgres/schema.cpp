#include "runtime/store/postgres/schema.hpp"

#include <fmt/core.h>

namespace skald::postgres {
namespace {

constexpr std::int64_t storeFormat = 1;

// Most tables are empty at one moment and large at the next, so statistics say little. Each statement is written for
// one plan, of nested index lookups, and these leave the planner no other.
constexpr std::string_view planning = R"(
SET search_path = skald;
SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SET enable_memoize = off;
SET max_parallel_workers_per_gather = 0;
SET work_mem = '32MB';
)";

// A `bigint` time is in microseconds since 1970 by a node's clock; a `timestamptz` is by the database's.
constexpr std::string_view tables = R"(
CREATE TABLE engine(format bigint NOT NULL, generation bigint NOT NULL DEFAULT 1, salt bigint DEFAULT 0, origin text);
CREATE TABLE definitions(
  position bigserial, version bigint, deployed_at bigint, saga bytea, fingerprint bytea, bytecode bytea,
  PRIMARY KEY (saga, version));
CREATE TABLE settings(saga bytea PRIMARY KEY, body bytea);
CREATE TABLE cursors(subscriber bytea PRIMARY KEY, after bytea);

CREATE TABLE nodes(id bigint PRIMARY KEY, token bigint UNIQUE, seen_at timestamptz, generation bigint);
CREATE TABLE tickets(place bigserial, node bigint, number bigint, saga bytea, key bytea, PRIMARY KEY (saga, key, node));
CREATE TABLE alarms(serial bigint PRIMARY KEY, node bigint, until timestamptz);

-- Half of each page stays free, so that most steps leave the indexes alone.
-- An update cannot return what it replaced, so the `was_` columns keep that for the tallies.
CREATE SEQUENCE serials;
CREATE TABLE instances(
  serial bigint PRIMARY KEY, stamp bigint, revision bigint, started_at bigint, updated_at bigint, entered_at bigint,
  wake_at bigint, version bigint, was_version bigint, status smallint, was_status smallint, flags smallint,
  erased boolean, saga bytea, key bytea, state bytea, was_state bytea, body bytea, UNIQUE (key, saga))
  WITH (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX instances_by_wake ON instances(wake_at, serial) WHERE wake_at IS NOT NULL;
CREATE INDEX instances_flagged ON instances(serial, flags) WHERE flags <> 0;

CREATE FUNCTION short_key(key bytea) RETURNS bytea LANGUAGE sql IMMUTABLE
  AS 'SELECT CASE WHEN length(key) < 32 THEN key ELSE sha256(key) END';
CREATE TABLE parts(serial bigint, short_key bytea, key bytea, body bytea, PRIMARY KEY (serial, short_key));

CREATE TABLE entries(serial bigint, live boolean, is_sole boolean, key bytea, PRIMARY KEY (key, live, serial));
CREATE UNIQUE INDEX entries_sole ON entries(key) WHERE is_sole;

-- A row with no message is withdrawn, and stays while a worker may have it. A lease `ends_with` a node that
-- delivers the command itself.
CREATE TABLE outbox(
  serial bigint, number bigint, queued_at bigint, attempt bigint, claimant bigint, leased_until timestamptz,
  ends_with bigint, undoes_serial bigint, undoes_number bigint, queue bytea, id bytea, message bytea,
  PRIMARY KEY (serial, number, queued_at, queue));
CREATE INDEX outbox_free ON outbox(queue, queued_at, serial, number) WHERE claimant IS NULL;
CREATE INDEX outbox_claimed ON outbox(queue, queued_at) WHERE claimant IS NOT NULL;
CREATE INDEX outbox_leased ON outbox(leased_until) WHERE leased_until IS NOT NULL;
CREATE INDEX outbox_withdrawn ON outbox(claimant) WHERE message IS NULL;

-- Commits only append their changes, so that nodes never wait for a counter. A queue is counted as a `saga` with the
-- status -1.
CREATE TABLE tally_changes(version bigint, block bigint, change bigint, status smallint, saga bytea, state bytea);
CREATE TABLE totals(
  version bigint, total bigint, status smallint, saga bytea, state bytea, PRIMARY KEY (saga, version, state, status));
CREATE TABLE blocks(
  version bigint, block bigint, total bigint, status smallint, saga bytea, state bytea,
  PRIMARY KEY (saga, version, state, status, block));

-- Batches commit out of the order of their ids, so their records and events get their positions afterwards.
CREATE SEQUENCE batch_ids;
CREATE TABLE new_batches(id bigint, records bigint, events bigint);
CREATE TABLE batches(id bigint, records bigint, events bigint, records_end bigint, events_end bigint);
CREATE INDEX batches_by_records ON batches(records_end) WHERE records > 0;
CREATE INDEX batches_by_events ON batches(events_end) WHERE events > 0;
CREATE TABLE numbered(records bigint, events bigint);
INSERT INTO numbered VALUES (0, 0);

CREATE TABLE audit(
  batch bigint, serial bigint, revision bigint, ordinal integer, noted_status smallint, noted_state bytea, record bytea,
  PRIMARY KEY (batch, ordinal));
CREATE INDEX audit_by_instance ON audit(serial, revision, batch, ordinal) WHERE serial > 0;
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'the audit is append-only'; END $$;
CREATE TRIGGER audit_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit EXECUTE FUNCTION refuse_change();

-- An erasure leaves the envelope.
CREATE TABLE events(
  batch bigint, serial bigint, ordinal integer, envelope bytea, content bytea, PRIMARY KEY (batch, ordinal));
CREATE INDEX events_by_sender ON events(serial) WHERE content IS NOT NULL;

CREATE TABLE dead_letters(
  position bigserial PRIMARY KEY, time bigint, kind smallint, id bytea UNIQUE, saga bytea, key bytea, type bytea,
  code bytea, details bytea);
CREATE INDEX dead_letters_by_key ON dead_letters(key, position);
CREATE INDEX dead_letters_by_cause ON dead_letters(saga, type, code) INCLUDE (time, position);
CREATE INDEX dead_letters_quarantined ON dead_letters(position) WHERE kind = 2;

CREATE FUNCTION number_batches() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM new_batches) THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(x'536b6c64'::int, 2);
  WITH taken AS (DELETE FROM new_batches RETURNING *),
  placed AS (
    INSERT INTO batches
    SELECT t.id, t.records, t.events, n.records + sum(t.records) OVER w, n.events + sum(t.events) OVER w
    FROM taken t, numbered n WINDOW w AS (ORDER BY t.id) RETURNING records_end, events_end)
  UPDATE numbered SET (records, events) = (SELECT max(records_end), max(events_end) FROM placed)
  WHERE EXISTS (SELECT FROM placed);
END $$;

CREATE FUNCTION fold_tallies() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  emptied tid[];
BEGIN
  IF NOT EXISTS (SELECT FROM tally_changes) THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(x'536b6c64'::int, 3);
  WITH taken AS (DELETE FROM tally_changes RETURNING *),
  overall AS (
    INSERT INTO totals AS t SELECT version, sum(change), status, saga, state FROM taken
    GROUP BY version, status, saga, state HAVING sum(change) <> 0
    ON CONFLICT (saga, version, state, status) DO UPDATE SET total = t.total + excluded.total),
  placed AS (
    INSERT INTO blocks AS b SELECT version, block, sum(change), status, saga, state FROM taken WHERE status > 0
    GROUP BY version, block, status, saga, state HAVING sum(change) <> 0
    ON CONFLICT (saga, version, state, status, block) DO UPDATE SET total = b.total + excluded.total
    RETURNING ctid AS place, total)
  SELECT array_agg(place) INTO emptied FROM placed WHERE total = 0;
  DELETE FROM blocks WHERE ctid = ANY (emptied);
END $$;
)";

bool hasSchema(Connection& connection) {
  Rows found = connection.run(
      "SELECT count(*), count(*) FILTER (WHERE tablename = 'engine') FROM pg_tables WHERE schemaname = 'skald'");
  found.next();
  if (found.get<int>(0) == 0) return false;
  if (found.get<int>(1) == 0) {
    throw Refused{{"invalid_store", "the database's schema `skald` holds another program's tables"}};
  }
  const auto format = connection.run("SELECT format FROM engine").single<std::int64_t>();
  if (format == storeFormat) return true;
  throw Refused{{"invalid_store", fmt::format("the database has store format {}, but this Skald reads format {}; use "
                                              "the Skald that wrote it",
                                              format, storeFormat)}};
}

}  // namespace

Connection connectToStore(const Secret& url, std::string_view moreSettings, std::chrono::seconds patience) {
  return Connection{url, fmt::format("{}{}", planning, moreSettings), patience};
}

void ensureSchema(Connection& connection) {
  if (hasSchema(connection)) return;
  connection.execute("BEGIN; SELECT pg_advisory_xact_lock(x'536b6c64'::int, 0)");
  if (!hasSchema(connection)) {
    // An administrator may have made the schema for a role that may not.
    if (connection.run("SELECT FROM pg_namespace WHERE nspname = 'skald'").size() == 0) {
      connection.execute("CREATE SCHEMA skald");
    }
    connection.execute(
        fmt::format("{}{}{} INSERT INTO engine VALUES ({})", tables, commitFunction, nodeFunctions, storeFormat));
  }
  connection.execute("COMMIT");
}

InstanceRow instanceRowOf(const Rows& rows) {
  InstanceRow row;
  std::optional<Instant> wakeAt;
  rows.read(row.serial, row.address.saga, row.address.key, row.stamp, row.version, row.state, row.status, row.revision,
            row.startedAt, row.updatedAt, wakeAt, row.enteredAt, row.flags, row.erased);
  row.wakeAt = wakeAt.value_or(never);
  return row;
}

AuditRecord auditRecordOf(const Rows& rows) {
  std::string_view bytes;
  InstanceRow noted;
  rows.read(bytes, noted.revision, noted.state, noted.status);
  AuditRecord record;
  Loader{bytes}(record);
  return rows.isNull(auditColumnCount - 1) ? record : Note{{}, record}.at(noted);
}

MessagePointer messageIn(std::string_view bytes) {
  auto message = std::make_shared<Message>();
  Loader{bytes}(*message);
  return message;
}

}  // namespace skald::postgres
