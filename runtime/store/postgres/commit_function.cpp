#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {

static_assert(blockBits == 10 && DeadLetter::mostQuarantined == 1000 &&
                  static_cast<int>(DeadLetter::Kind::Quarantined) == 2 && static_cast<int>(Status::Absent) == 0 &&
                  static_cast<int>(CommitStatus::Conflict) == 1 && static_cast<int>(CommitStatus::KeyTaken) == 2 &&
                  static_cast<int>(CommitStatus::Outdated) == 4,
              "the SQL spells these out");

// A batch is one statement, so a node that stops halfway through sending it holds no lock. It is stored whole, or the
// function names the units that it refuses.
//
// `x = ANY (ARRAY[y])` is `x = y` in a form that cannot drive a merge, so the index is only ever used for lookups.
const std::string_view commitFunction = R"(
CREATE TYPE stamp_check AS (unit bigint, saga bytea, key bytea, stamp bigint);
CREATE TYPE instance_write AS (
  unit bigint, expected bigint, serial bigint, stamp bigint, revision bigint, started_at bigint, updated_at bigint,
  entered_at bigint, wake_at bigint, version bigint, status bigint, flags bigint, erased boolean, saga bytea, key bytea,
  state bytea, body bytea);
CREATE TYPE part_write AS (serial bigint, key bytea, body bytea);
CREATE TYPE entry_write AS (unit bigint, serial bigint, adds boolean, live boolean, key bytea);
CREATE TYPE outbox_write AS (
  serial bigint, number bigint, queued_at bigint, attempt bigint, claimed boolean, undoes_serial bigint,
  undoes_number bigint, queue bytea, id bytea, message bytea);
CREATE TYPE outbox_removal AS (serial bigint, number bigint, queued_at bigint, answered boolean, queue bytea);
CREATE TYPE audit_write AS (ordinal bigint, serial bigint, revision bigint, record bytea);
CREATE TYPE note_write AS (ordinal bigint, saga bytea, key bytea, record bytea);
CREATE TYPE event_write AS (ordinal bigint, serial bigint, envelope bytea, content bytea);
CREATE TYPE letter_write AS (
  unit bigint, erases bigint, time bigint, kind bigint, id bytea, saga bytea, key bytea, type bytea, code bytea,
  details bytea);
CREATE TYPE definition_write AS (
  unit bigint, version bigint, deployed_at bigint, saga bytea, fingerprint bytea, bytecode bytea);
CREATE TYPE named_value AS (name bytea, value bytea);
CREATE TYPE refusal AS (unit bigint, status integer, follows_others boolean);

CREATE FUNCTION turn_holder(of_saga bytea, of_key bytea) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT t.node FROM tickets t JOIN nodes n ON n.id = t.node
          WHERE t.saga = of_saga AND t.key = of_key AND (of_saga = '' OR n.seen_at > now() - interval '1s')
          ORDER BY t.place LIMIT 1);
END $$;

CREATE FUNCTION write_instances(me bigint, unchanged stamp_check[], updated instance_write[], created instance_write[])
RETURNS refusal[] LANGUAGE plpgsql AS $$
DECLARE
  refused refusal[] := '{}';
  written bigint[];
BEGIN
  IF cardinality(unchanged) > 0 THEN
    refused := ARRAY(
      SELECT (w.unit, 1, false)::refusal FROM unnest(unchanged) w
      WHERE w.stamp <> coalesce((SELECT i.stamp FROM instances i WHERE i.key = w.key AND i.saga = w.saga), 0));
  END IF;
  IF EXISTS (SELECT FROM tickets WHERE saga > '' AND node <> me) THEN
    refused := refused || ARRAY(
      SELECT (w.unit, 1, false)::refusal FROM unnest(updated || created) w
      WHERE (w.saga, w.key) IN (SELECT saga, key FROM tickets) IS TRUE AND turn_holder(w.saga, w.key) <> me);
  END IF;
  IF cardinality(refused) > 0 THEN RETURN refused; END IF;

  IF cardinality(updated) > 0 THEN
    WITH done AS (
      UPDATE instances i SET
        stamp = w.stamp, revision = w.revision, started_at = w.started_at, updated_at = w.updated_at,
        entered_at = w.entered_at, wake_at = w.wake_at, version = w.version, status = w.status, flags = w.flags,
        erased = w.erased, state = w.state, body = w.body, was_version = i.version, was_status = i.status,
        was_state = i.state
      FROM unnest(updated) w WHERE i.serial = ANY (ARRAY[w.serial]) AND i.stamp = w.expected
      RETURNING i.serial, i.saga, i.version, i.status, i.state, i.was_version, i.was_status, i.was_state),
    moves AS (
      SELECT serial >> 10 AS block, saga, version, status, state, was_version, was_status, was_state, count(*) AS moved
      FROM done GROUP BY 1, 2, 3, 4, 5, 6, 7, 8),
    tallied AS (
      INSERT INTO tally_changes SELECT s.version, m.block, s.change, s.status, m.saga, s.state
      FROM moves m, LATERAL (VALUES (m.version, m.status, m.state, m.moved),
                                    (m.was_version, m.was_status, m.was_state, -m.moved)) s(version, status, state, change)
      WHERE s.status > 0 AND (m.version, m.status, m.state) <> (m.was_version, m.was_status, m.was_state))
    SELECT coalesce(array_agg(serial), '{}') INTO written FROM done;
    IF cardinality(written) < cardinality(updated) THEN
      refused := ARRAY(
        SELECT (w.unit, 1, false)::refusal FROM unnest(updated) w WHERE w.serial NOT IN (SELECT unnest(written)));
    END IF;
  END IF;

  IF cardinality(created) > 0 THEN
    WITH done AS (
      INSERT INTO instances(serial, stamp, revision, started_at, updated_at, entered_at, wake_at, version, status, flags,
                            erased, saga, key, state, body)
      SELECT serial, stamp, revision, started_at, updated_at, entered_at, wake_at, version, status, flags, erased, saga,
             key, state, body
      FROM unnest(created) ON CONFLICT DO NOTHING RETURNING serial, saga, key, version, status, state),
    tallied AS (
      INSERT INTO tally_changes SELECT version, serial >> 10, count(*), status, saga, state FROM done WHERE status > 0
      GROUP BY 1, 2, 4, 5, 6)
    SELECT CASE WHEN count(*) = cardinality(created) THEN refused ELSE refused || ARRAY(
      SELECT (w.unit, 2, false)::refusal FROM unnest(created) w
      WHERE (w.serial, w.saga, w.key) NOT IN (SELECT serial, saga, key FROM done)) END
    INTO refused FROM done;
  END IF;
  RETURN refused;
END $$;

-- One at a time, as a value may pass from one unit to the next.
CREATE FUNCTION write_sole_entries(writes entry_write[]) RETURNS refusal[] LANGUAGE plpgsql AS $$
DECLARE
  refused refusal[] := '{}';
  w entry_write;
BEGIN
  FOREACH w IN ARRAY writes LOOP
    IF NOT w.adds THEN
      DELETE FROM entries WHERE key = w.key AND live AND serial = w.serial;
      CONTINUE;
    END IF;
    INSERT INTO entries VALUES (w.serial, true, true, w.key) ON CONFLICT DO NOTHING;
    IF ARRAY(SELECT serial FROM entries WHERE key = w.key AND live LIMIT 2) <> ARRAY[w.serial] THEN
      refused := refused || (w.unit, 2, true)::refusal;
    END IF;
  END LOOP;
  RETURN refused;
END $$;

CREATE FUNCTION write_letters(writes letter_write[]) RETURNS refusal[] LANGUAGE plpgsql AS $$
DECLARE
  refused refusal[] := '{}';
  w letter_write;
BEGIN
  FOREACH w IN ARRAY writes LOOP
    IF w.erases IS NOT NULL THEN
      DELETE FROM dead_letters WHERE key = w.key AND (saga = w.saga) IS TRUE;
      UPDATE events SET content = NULL WHERE serial = w.erases AND content IS NOT NULL;
    ELSIF w.details IS NULL THEN
      DELETE FROM dead_letters WHERE id = w.id;
      IF NOT FOUND THEN refused := refused || (w.unit, 1, true)::refusal; END IF;
    ELSE
      INSERT INTO dead_letters VALUES (DEFAULT, w.time, w.kind, w.id, w.saga, w.key, w.type, w.code, w.details)
      ON CONFLICT (id) DO UPDATE SET (position, time, kind, saga, key, type, code, details) =
        (excluded.position, w.time, w.kind, w.saga, w.key, w.type, w.code, w.details);
    END IF;
  END LOOP;
  IF EXISTS (SELECT FROM unnest(writes) WHERE kind = 2) THEN
    DELETE FROM dead_letters WHERE position = ANY (ARRAY(
      SELECT position FROM dead_letters WHERE kind = 2 ORDER BY position DESC OFFSET 1000));
  END IF;
  RETURN refused;
END $$;

CREATE FUNCTION write_outbox(my_token bigint, withdrawn outbox_removal[], removed outbox_removal[], queued outbox_write[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  holder bigint;
BEGIN
  -- The lock keeps the token from being declared void before these claims can be seen.
  IF cardinality(queued) > 0 THEN SELECT token INTO holder FROM nodes WHERE token = my_token FOR KEY SHARE; END IF;
  IF cardinality(withdrawn) > 0 THEN
    WITH done AS (
      UPDATE outbox o SET message = NULL FROM unnest(withdrawn) w
      WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.queued_at, o.queue) = (w.number, w.queued_at, w.queue)
        AND o.message IS NOT NULL RETURNING o.queue)
    INSERT INTO tally_changes SELECT 0, 0, -count(*), -1, queue, '' FROM done GROUP BY queue;
  END IF;
  IF cardinality(removed) > 0 THEN
    WITH done AS (
      DELETE FROM outbox o USING unnest(removed) w
      WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.queued_at, o.queue) = (w.number, w.queued_at, w.queue)
        AND (w.answered OR coalesce(o.claimant, 0) = 0) RETURNING o.queue, o.message IS NOT NULL AS counted)
    INSERT INTO tally_changes SELECT 0, 0, -count(*), -1, queue, '' FROM done WHERE counted GROUP BY queue;
  END IF;
  IF cardinality(queued) > 0 THEN
    WITH done AS (
      INSERT INTO outbox SELECT serial, number, queued_at, attempt, CASE WHEN claimed THEN holder END, NULL, NULL,
                                undoes_serial, undoes_number, queue, id, message
      FROM unnest(queued) RETURNING queue)
    INSERT INTO tally_changes SELECT 0, 0, count(*), -1, queue, '' FROM done GROUP BY queue;
  END IF;
END $$;

CREATE FUNCTION store_batch(
  me bigint, my_token bigint, known_generation bigint, highest_serial bigint, unchanged stamp_check[],
  updated instance_write[], created instance_write[], part_writes part_write[], sole_entries entry_write[],
  other_entries entry_write[], withdrawn outbox_removal[], removed outbox_removal[], queued outbox_write[],
  new_records audit_write[], notes note_write[], new_events event_write[], letters letter_write[],
  new_definitions definition_write[], new_settings named_value[], new_cursors named_value[])
RETURNS SETOF refusal LANGUAGE plpgsql AS $$
DECLARE
  redefines constant boolean := cardinality(new_definitions) + cardinality(new_settings) > 0;
  record_count constant bigint := cardinality(new_records) + cardinality(notes);
  refused refusal[];
  batch_id bigint;
  added definition_write;
BEGIN
  -- So no batch that was made under the old definitions commits after the new ones.
  IF redefines THEN
    PERFORM pg_advisory_xact_lock(x'536b6c64'::int, 1);
  ELSE
    PERFORM pg_advisory_xact_lock_shared(x'536b6c64'::int, 1);
  END IF;
  IF known_generation NOT IN (0, (SELECT generation FROM engine)) THEN
    RETURN NEXT (0, 4, false)::refusal;
    RETURN;
  END IF;
  IF record_count + cardinality(new_events) > 0 THEN
    batch_id := nextval('batch_ids');
    INSERT INTO new_batches VALUES (batch_id, record_count, cardinality(new_events));
  END IF;
  IF cardinality(notes) > 0 THEN
    INSERT INTO audit SELECT batch_id, i.serial, i.revision, w.ordinal, i.status, i.state, w.record FROM unnest(notes) w
    LEFT JOIN LATERAL (SELECT * FROM instances WHERE key = w.key AND saga = w.saga OFFSET 0) i ON true;
  END IF;

  refused := write_instances(me, unchanged, updated, created);
  FOREACH added IN ARRAY new_definitions LOOP
    INSERT INTO definitions VALUES (DEFAULT, added.version, added.deployed_at, added.saga, added.fingerprint, added.bytecode)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN refused := refused || (added.unit, 1, false)::refusal; END IF;
  END LOOP;
  IF cardinality(refused) = 0 AND cardinality(sole_entries) + cardinality(letters) > 0 THEN
    refused := write_sole_entries(sole_entries) || write_letters(letters);
  END IF;
  IF cardinality(refused) > 0 THEN RAISE SQLSTATE 'SK001'; END IF;

  IF cardinality(part_writes) > 0 THEN
    DELETE FROM parts p USING unnest(part_writes) w
    WHERE w.body IS NULL AND p.serial = ANY (ARRAY[w.serial]) AND p.short_key = short_key(w.key);
    INSERT INTO parts SELECT serial, short_key(key), key, body FROM unnest(part_writes) WHERE body IS NOT NULL
    ON CONFLICT (serial, short_key) DO UPDATE SET body = excluded.body;
  END IF;
  IF cardinality(other_entries) > 0 THEN
    DELETE FROM entries e USING unnest(other_entries) w
    WHERE NOT w.adds AND e.key = ANY (ARRAY[w.key]) AND e.live = w.live AND e.serial = w.serial;
    INSERT INTO entries SELECT serial, live, false, key FROM unnest(other_entries) WHERE adds ON CONFLICT DO NOTHING;
  END IF;
  PERFORM write_outbox(my_token, withdrawn, removed, queued);
  IF cardinality(new_records) > 0 THEN
    INSERT INTO audit SELECT batch_id, serial, revision, ordinal, NULL, NULL, record FROM unnest(new_records);
  END IF;
  IF cardinality(new_events) > 0 THEN
    INSERT INTO events SELECT batch_id, serial, ordinal, envelope, content FROM unnest(new_events);
  END IF;
  IF cardinality(new_cursors) > 0 THEN
    INSERT INTO cursors SELECT * FROM unnest(new_cursors) ON CONFLICT (subscriber) DO UPDATE SET after = excluded.after;
  END IF;
  IF redefines THEN
    INSERT INTO settings SELECT * FROM unnest(new_settings) ON CONFLICT (saga) DO UPDATE SET body = excluded.body;
    UPDATE engine SET generation = generation + 1;
  END IF;
  IF highest_serial > 0 THEN
    PERFORM setval('serials', highest_serial) FROM serials WHERE last_value - (NOT is_called)::int < highest_serial;
  END IF;
EXCEPTION WHEN SQLSTATE 'SK001' THEN
  RETURN QUERY SELECT * FROM unnest(refused) ORDER BY 1;
END $$;
)";

}  // namespace skald::postgres
