#include "runtime/engine/cluster/coordinator.hpp"
#include "runtime/store/postgres/schema.hpp"

namespace skald::postgres {

static_assert(nodeLifetime == std::chrono::seconds{5}, "the SQL spells it out");

// A claim holds while its token is in `nodes`. `coalesce` around a column keeps the planner from a partial index where
// the primary key is meant. Nothing here waits for the disk: a node that has lost its connection claims afresh.
const std::string_view nodeFunctions = R"(
CREATE TYPE delivery AS (serial bigint, number bigint, attempt bigint);
CREATE TYPE lease AS (serial bigint, number bigint, attempt bigint, at_least bigint, ends_with bigint);
CREATE TYPE ticket AS (number bigint, saga bytea, key bytea);
CREATE TYPE news AS (kind "char", a bigint, b bigint, c bigint, x bytea, y bytea);

CREATE FUNCTION in_microseconds(amount bigint) RETURNS timestamptz LANGUAGE sql STABLE
  AS $$ SELECT now() + amount * interval '1 microsecond' $$;

CREATE FUNCTION free_claims(void_token bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE outbox SET claimant = NULL WHERE claimant = void_token AND leased_until IS NULL;
  DELETE FROM outbox WHERE message IS NULL AND coalesce(claimant, 0) = 0;
END $$;

CREATE FUNCTION remove_node(node_id bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  void_token bigint;
BEGIN
  DELETE FROM nodes WHERE id = node_id RETURNING token INTO void_token;
  DELETE FROM tickets WHERE node = node_id;
  DELETE FROM alarms WHERE node = node_id;
  UPDATE outbox SET claimant = NULL, leased_until = NULL WHERE leased_until IS NOT NULL AND ends_with = node_id;
  PERFORM free_claims(void_token);
END $$;

-- A copy of the database may lack commits whose call ids the services have seen, so it gets a salt of its own.
CREATE FUNCTION notice_restore(fresh_salt bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  here constant text := concat_ws(' ', (pg_control_system()).system_identifier, 'engine'::regclass::oid,
                                  (SELECT oid FROM pg_database WHERE datname = current_database()),
                                  left(pg_walfile_name(pg_current_wal_lsn()), 8));
BEGIN
  UPDATE engine SET origin = here WHERE origin IS NULL;
  UPDATE engine SET origin = here, salt = fresh_salt | 1, generation = generation + 1 WHERE origin <> here;
END $$;

CREATE FUNCTION join_node(me bigint, my_token bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  void_token bigint;
BEGIN
  PERFORM pg_advisory_xact_lock_shared(x'536b6c64'::int, 1);
  PERFORM notice_restore(my_token);
  SELECT token INTO void_token FROM nodes WHERE id = me FOR UPDATE;
  INSERT INTO nodes VALUES (me, my_token, now(), 0) ON CONFLICT (id) DO UPDATE SET token = my_token, seen_at = now();
  IF void_token IS NOT NULL THEN PERFORM free_claims(void_token); END IF;
END $$;

CREATE FUNCTION claim_rows(my_token bigint, of_queue bytea, most bigint, most_bytes bigint)
RETURNS TABLE(queued_at bigint, serial bigint, number bigint, message bytea) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('synchronous_commit', 'off', true) FROM nodes WHERE token = my_token FOR KEY SHARE;
  IF NOT FOUND THEN RETURN; END IF;
  RETURN QUERY
  WITH free AS (
    SELECT o.queued_at, o.serial, o.number, length(o.message) AS bytes FROM outbox o
    WHERE o.claimant IS NULL AND o.queue = of_queue AND (o.undoes_serial IS NULL OR NOT EXISTS (
      SELECT FROM outbox c WHERE c.serial = ANY (ARRAY[o.undoes_serial]) AND c.number = o.undoes_number
        AND coalesce(c.claimant, 0) <> 0))
    ORDER BY 1, 2, 3 LIMIT most FOR UPDATE SKIP LOCKED),
  weighed AS (SELECT *, sum(f.bytes) OVER (ORDER BY f.queued_at, f.serial, f.number) AS total FROM free f)
  UPDATE outbox o SET claimant = my_token FROM weighed w
  WHERE (w.total <= most_bytes OR w.total = w.bytes) AND o.serial = ANY (ARRAY[w.serial])
    AND (o.number, o.queued_at, o.queue) = (w.number, w.queued_at, of_queue)
  RETURNING o.queued_at, o.serial, o.number, o.message;
END $$;

-- Gives one more than `most` if there are. Beside other nodes, it claims those that are due for two seconds.
CREATE FUNCTION claim_due(me bigint, due_by bigint, most bigint) RETURNS TABLE(serial bigint, wake_at bigint)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
  earliest constant bigint := (SELECT min(wake_at) FROM instances);
BEGIN
  IF earliest IS NULL THEN RETURN; END IF;
  IF earliest > due_by THEN
    RETURN QUERY SELECT 0::bigint, earliest;
  ELSIF NOT EXISTS (SELECT FROM nodes WHERE id <> me) THEN
    RETURN QUERY SELECT serial, wake_at FROM instances WHERE wake_at >= earliest ORDER BY 2, 1 LIMIT most + 1;
  ELSE
    PERFORM set_config('synchronous_commit', 'off', true), pg_advisory_xact_lock(x'536b6c64'::int, 4);
    DELETE FROM alarms WHERE node = me OR until < now();
    RETURN QUERY
    WITH unclaimed AS (
      SELECT serial, wake_at FROM instances i WHERE wake_at >= earliest
        AND NOT EXISTS (SELECT FROM alarms a WHERE a.serial = i.serial OFFSET 0) ORDER BY 2, 1 LIMIT most + 1),
    claimed AS (
      INSERT INTO alarms SELECT serial, me, now() + interval '2s' FROM unclaimed WHERE wake_at <= due_by
      ORDER BY wake_at, serial LIMIT most)
    SELECT * FROM unclaimed ORDER BY 2, 1;
  END IF;
END $$;

CREATE FUNCTION settle_claims(my_token bigint, returned delivery[], leases lease[], released delivery[],
                              answered delivery[])
RETURNS SETOF news LANGUAGE plpgsql AS $$
BEGIN
  IF cardinality(returned) > 0 THEN
    UPDATE outbox o SET claimant = my_token, leased_until = NULL FROM unnest(returned) w
    WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.attempt) = (w.number, w.attempt)
      AND isfinite(o.leased_until) IS TRUE;
  END IF;
  IF cardinality(released) > 0 THEN
    UPDATE outbox o SET claimant = NULL FROM unnest(released) w
    WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.attempt) = (w.number, w.attempt)
      AND coalesce(o.claimant, 0) = my_token AND o.leased_until IS NULL;
    DELETE FROM outbox WHERE message IS NULL AND coalesce(claimant, 0) = 0;
  END IF;
  IF cardinality(answered) > 0 THEN
    DELETE FROM outbox o USING unnest(answered) w
    WHERE o.serial = ANY (ARRAY[w.serial]) AND o.number = w.number AND coalesce(length(o.message), 0) = 0;
  END IF;
  IF cardinality(leases) > 0 THEN
    UPDATE outbox o SET claimant = my_token, leased_until = greatest(o.leased_until, in_microseconds(w.at_least)),
      ends_with = w.ends_with
    FROM unnest(leases) w
    WHERE w.at_least IS NOT NULL AND o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.attempt) = (w.number, w.attempt)
      AND (coalesce(o.claimant, my_token) = my_token OR o.leased_until IS NOT NULL);
    RETURN QUERY SELECT 'r'::"char", w.serial, w.number, (
      SELECT (extract(epoch FROM max(coalesce(o.leased_until, now())) - now()) * 1000000)::bigint FROM outbox o
      WHERE (o.serial, o.number, o.attempt) = (w.serial, w.number, w.attempt)), NULL::bytea, NULL::bytea
    FROM unnest(leases) w;
  END IF;
  DELETE FROM outbox WHERE message IS NULL AND coalesce(leased_until, 'infinity') <= now();
  RETURN QUERY
  WITH overdue AS (
    SELECT serial, number, queued_at, queue FROM outbox WHERE leased_until <= now()
    ORDER BY leased_until LIMIT 1000 FOR UPDATE SKIP LOCKED)
  UPDATE outbox o SET claimant = my_token, leased_until = NULL FROM overdue w
  WHERE o.serial = ANY (ARRAY[w.serial]) AND (o.number, o.queued_at, o.queue) = (w.number, w.queued_at, w.queue)
  RETURNING 'e'::"char", o.serial, o.number, o.attempt, o.id, NULL::bytea;
  RETURN QUERY SELECT 'w'::"char", serial, number, attempt, NULL::bytea, NULL::bytea FROM outbox
  WHERE message IS NULL AND coalesce(claimant, 0) = my_token AND leased_until IS NULL;
END $$;

CREATE FUNCTION confer(me bigint, my_token bigint, known_generation bigint, returned delivery[], leases lease[],
                       released delivery[], answered delivery[], wanted ticket[])
RETURNS SETOF news LANGUAGE plpgsql AS $$
DECLARE
  queue_name bytea;
BEGIN
  PERFORM set_config('synchronous_commit', 'off', true);
  UPDATE nodes SET seen_at = now(), generation = known_generation WHERE id = me AND token = my_token;
  IF NOT FOUND THEN RETURN; END IF;
  PERFORM remove_node(id) FROM (SELECT id FROM nodes WHERE seen_at < now() - interval '5s' FOR UPDATE SKIP LOCKED) gone;
  RETURN QUERY SELECT 'n'::"char", count(*) - 1, (SELECT generation FROM engine),
    min(generation) FILTER (WHERE seen_at > now() - interval '1s' AND generation > 0), NULL::bytea, NULL::bytea FROM nodes;
  RETURN QUERY SELECT * FROM settle_claims(my_token, returned, leases, released, answered);

  queue_name := (SELECT queue FROM outbox WHERE claimant IS NULL ORDER BY queue LIMIT 1);
  WHILE queue_name IS NOT NULL LOOP
    RETURN NEXT ('b', 0, 0, 0, queue_name, NULL)::news;
    queue_name := (SELECT queue FROM outbox WHERE claimant IS NULL AND queue > queue_name ORDER BY queue LIMIT 1);
  END LOOP;

  DELETE FROM tickets WHERE node = me AND (number, saga, key) NOT IN (SELECT * FROM unnest(wanted));
  IF cardinality(wanted) > 0 THEN
    INSERT INTO tickets(node, number, saga, key) SELECT me, * FROM unnest(wanted) w
    WHERE NOT EXISTS (SELECT FROM tickets t WHERE (t.saga, t.key, t.node) = (w.saga, w.key, me) OFFSET 0);
    RETURN QUERY SELECT 't'::"char", number, 0::bigint, 0::bigint, saga, key FROM unnest(wanted)
    WHERE turn_holder(saga, key) = me;
  END IF;
  RETURN QUERY SELECT 'c'::"char", 0::bigint, 0::bigint, 0::bigint, subscriber, after FROM cursors
  UNION ALL SELECT 'f', (events + (SELECT coalesce(sum(events), 0) FROM new_batches))::bigint, 0, 0, NULL, NULL FROM numbered;
END $$;
)";

}  // namespace skald::postgres
