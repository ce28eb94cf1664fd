/** Raised when the SQL below changes, so that an older installation is noticed and replaced. */
export const SQL_VERSION = 'Breakwater change log, version 1';

/** Above this many keys of one table, a batch says "reset" instead. */
const MAX_KEYS = 10_000;
/** How far back a process, or Redis, can catch up without starting anew. */
const RETENTION = '2 minutes';

export const DEFINER = 'SECURITY DEFINER SET search_path = pg_catalog, pg_temp';
// These tables swing between empty and large, so their statistics mislead: always take the index.
const BY_INDEX =
  'SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan';

/**
 * The log. A name with colons, `table:column:value`, is a key; one without is a table to reset.
 * The tables are UNLOGGED: they cost no WAL, and a crash or failover empties them, which starts a new log.
 */
export const LOG_SQL: readonly string[] = [
  `CREATE UNLOGGED TABLE IF NOT EXISTS breakwater.change (
    xid xid8 NOT NULL DEFAULT pg_current_xact_id(),
    names text[] NOT NULL)`,
  // IF NOT EXISTS would still lock the table, and so deadlock with writers whose triggers append to it.
  `DO $$ BEGIN
    IF to_regclass('breakwater.change_xid') IS NULL THEN CREATE INDEX change_xid ON breakwater.change (xid); END IF;
  END $$`,
  `CREATE UNLOGGED TABLE IF NOT EXISTS breakwater.batch (
    n bigint PRIMARY KEY,
    log text NOT NULL,
    origin text NOT NULL,
    snapshot pg_snapshot NOT NULL,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    names text[] NOT NULL)`,

  // Batches are cut by snapshot, not by row number: a transaction that commits late has low numbers, and a cursor
  // on numbers would pass over it. Needs READ COMMITTED, so that each statement sees what has committed since.
  `CREATE OR REPLACE FUNCTION breakwater.sequence() RETURNS void LANGUAGE plpgsql ${DEFINER} ${BY_INDEX} AS $$
  DECLARE
    -- Differs after a restart, a restore or a clone, when the old history can no longer be trusted.
    here text := concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), 'breakwater.batch'::regclass::oid,
      (SELECT oid FROM pg_database WHERE datname = current_database()));
    newest record;
    began_after bigint;
    unseen_from xid8;
    unseen xid8[];
  BEGIN
    FOR locked IN 0..1 LOOP
      IF locked = 1 THEN PERFORM pg_advisory_xact_lock('breakwater.batch'::regclass::oid::bigint); END IF;
      SELECT n, log, origin, snapshot INTO newest FROM breakwater.batch ORDER BY n DESC LIMIT 1;
      CONTINUE WHEN newest.origin IS DISTINCT FROM here;
      -- The batch after the next one was begun after this call, so it holds all that we came for.
      IF newest.n >= began_after + 2 THEN RETURN; END IF;
      began_after := newest.n;
      unseen_from := pg_snapshot_xmax(newest.snapshot);
      unseen := ARRAY(SELECT pg_snapshot_xip(newest.snapshot));
      IF NOT EXISTS (SELECT FROM breakwater.change WHERE xid >= unseen_from)
        AND NOT EXISTS (SELECT FROM breakwater.change WHERE xid = ANY (unseen)) THEN RETURN; END IF;
    END LOOP;

    IF newest.origin IS DISTINCT FROM here THEN
      DELETE FROM breakwater.batch;
      DELETE FROM breakwater.change;
      INSERT INTO breakwater.batch (n, log, origin, snapshot, names)
      VALUES (0, right(gen_random_uuid()::text, 12), here, pg_current_snapshot(), '{}');
      RETURN;
    END IF;

    INSERT INTO breakwater.batch (n, log, origin, snapshot, names)
    SELECT newest.n + 1, newest.log, here, pg_current_snapshot(), array_agg(name)
    FROM (
      SELECT unnest(CASE WHEN count(*) > ${MAX_KEYS} OR bool_or(name = owner) THEN ARRAY[owner]
        ELSE array_agg(name) END) AS name
      FROM (
        SELECT DISTINCT name COLLATE "C", split_part(name, ':', 1) COLLATE "C" AS owner
        FROM (SELECT names FROM breakwater.change WHERE xid >= unseen_from
          UNION ALL SELECT names FROM breakwater.change WHERE xid = ANY (unseen)) changes, unnest(names) name
        WHERE name IS NOT NULL
      ) changed GROUP BY owner
    ) listed HAVING count(*) > 0;
  END $$`,

  `CREATE OR REPLACE FUNCTION breakwater.read(from_log text, after bigint) RETURNS json
  LANGUAGE plpgsql STABLE ${DEFINER} ${BY_INDEX} AS $$
  DECLARE
    newest record;
    batches json;
  BEGIN
    SELECT n, log INTO STRICT newest FROM breakwater.batch ORDER BY n DESC LIMIT 1;
    IF newest.log = from_log AND newest.n = after THEN
      batches := '[]';
    ELSIF newest.log = from_log AND EXISTS (SELECT FROM breakwater.batch WHERE n = after + 1) THEN
      SELECT json_agg(json_build_array(n, names) ORDER BY n) INTO batches FROM breakwater.batch WHERE n > after;
    END IF;
    RETURN json_build_array(newest.log, newest.n, batches);
  END $$`,

  `CREATE OR REPLACE FUNCTION breakwater.append(names text[]) RETURNS void LANGUAGE sql ${DEFINER} AS $$
    INSERT INTO breakwater.change (names) VALUES ($1) $$`,

  `CREATE OR REPLACE FUNCTION breakwater.trim() RETURNS void LANGUAGE plpgsql ${DEFINER} ${BY_INDEX} AS $$
  DECLARE
    newest record;
  BEGIN
    SELECT n, snapshot INTO newest FROM breakwater.batch ORDER BY n DESC LIMIT 1;
    DELETE FROM breakwater.change
    WHERE xid < pg_snapshot_xmax(newest.snapshot) AND pg_visible_in_snapshot(xid, newest.snapshot);
    DELETE FROM breakwater.batch WHERE n < coalesce(
      (SELECT n FROM breakwater.batch WHERE written_at > now() - interval '${RETENTION}' ORDER BY n LIMIT 1),
      newest.n);
  END $$`,
];
