import { DEFINER } from './log-sql';

/** After this many rows of one table, a transaction writes one "reset" and its other rows cost next to nothing. */
const MAX_ROWS = 5000;

/**
 * The body of one table's trigger function, as a `format` string: 1 the table's name, 2 the setting that counts the
 * transaction's rows, 3 the key expressions. If a key column has been renamed or dropped, the app's write must
 * still succeed, so the table is reset instead.
 */
const TRIGGER_BODY = `
  DECLARE
    names text[] := ARRAY[%1$L];
    seen int := coalesce(nullif(current_setting(%2$L, true), ''), '0');
  BEGIN
    IF seen > ${MAX_ROWS} THEN RETURN NULL; END IF;
    IF seen < ${MAX_ROWS} AND TG_LEVEL = 'ROW' THEN
      BEGIN names := ARRAY[%3$s]; EXCEPTION WHEN OTHERS THEN NULL; END;
    END IF;
    seen := set_config(%2$L, (seen + 1)::text, true);
    INSERT INTO breakwater.change (names) VALUES (names);
    RETURN NULL;
  END`;

/** The triggers that feed the log, the list of tables that have them, and the audit of both. */
export const TRIGGER_SQL: readonly string[] = [
  `CREATE TABLE IF NOT EXISTS breakwater.captured (
    name text PRIMARY KEY,
    columns text[] NOT NULL,
    fingerprint text)`,

  // Unlike pg_partition_tree it takes no lock, so a locked table cannot stall the audit.
  `CREATE OR REPLACE FUNCTION breakwater.family(root oid) RETURNS SETOF oid LANGUAGE sql STABLE ${DEFINER} AS $$
    WITH RECURSIVE family(member) AS (
      SELECT root WHERE root IS NOT NULL
      UNION ALL SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member)
    SELECT member FROM family $$`,

  // Whether every write fires our triggers. 'A' fires always; 'O' leaves out sessions that replicate.
  `CREATE OR REPLACE FUNCTION breakwater.is_armed(root oid, modes "char"[]) RETURNS boolean
  LANGUAGE sql STABLE ${DEFINER} AS $$
    SELECT EXISTS (SELECT FROM pg_trigger
        WHERE tgrelid = root AND tgname = 'breakwater_truncate' AND tgenabled = ANY (modes))
      AND NOT EXISTS (SELECT FROM breakwater.family(root) member WHERE NOT EXISTS (SELECT FROM pg_trigger
        WHERE tgrelid = member AND tgname = 'breakwater_row' AND tgenabled = ANY (modes))) $$`,

  // Changes when rows may have changed with no trigger firing: a partition attached, detached or truncated, a column
  // altered, an enum label renamed, the table replaced, or a trigger switched off, however briefly.
  `CREATE OR REPLACE FUNCTION breakwater.fingerprint(root oid) RETURNS text LANGUAGE sql STABLE ${DEFINER} AS $$
    SELECT md5(string_agg(fact, ',' ORDER BY fact COLLATE "C")) FROM (
      SELECT concat_ws('/', member,
        ARRAY(SELECT xmin::text FROM pg_trigger
          WHERE tgrelid = member AND tgname IN ('breakwater_row', 'breakwater_truncate') ORDER BY tgname),
        (SELECT relfilenode FROM pg_class WHERE oid = member AND NOT EXISTS (
          SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = 'breakwater_truncate')))
      FROM breakwater.family(root) member
      UNION ALL
      SELECT concat_ws('/', attnum, a.xmin, ARRAY(
        WITH RECURSIVE wrapped(id) AS (
          SELECT atttypid
          UNION ALL SELECT (SELECT coalesce(nullif(typbasetype, 0), nullif(typelem, 0)) FROM pg_type WHERE oid = id)
          FROM wrapped WHERE id IS NOT NULL)
        SELECT enumlabel FROM pg_enum WHERE enumtypid = ANY (ARRAY(TABLE wrapped)) ORDER BY enumsortorder))
      FROM pg_attribute a WHERE attrelid = root AND attnum > 0
    ) facts(fact) $$`,

  `CREATE OR REPLACE FUNCTION breakwater.name_of(target regclass) RETURNS text LANGUAGE sql STABLE ${DEFINER} AS $$
    SELECT target::text $$`,

  // Row triggers, since statement triggers miss writes made straight to a partition.
  `CREATE OR REPLACE FUNCTION breakwater.capture(target regclass, key_columns text[]) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
  DECLARE
    label text := breakwater.name_of(target);
    routine text := 'breakwater.capture_' || left(md5(label), 16);
    keys text := (SELECT string_agg(format('%L || %s.%I::text', concat(label, ':', key, ':'), side, key), ', ')
      FROM unnest(key_columns) key, unnest('{OLD,NEW}'::text[]) side);
    member regclass;
  BEGIN
    IF concat(label, key_columns) LIKE '%:%' THEN
      RAISE 'Breakwater cannot capture %: a table or key column has a colon in its name', label;
    END IF;
    EXECUTE format('SELECT %s FROM %s LIMIT 0',
      (SELECT string_agg(quote_ident(key), ', ') FROM unnest(key_columns) key), target);
    EXECUTE format('CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql ${DEFINER} AS %L',
      routine, format($body$${TRIGGER_BODY}$body$, label, routine, keys));
    EXECUTE format('REVOKE ALL ON FUNCTION %s() FROM PUBLIC', routine);
    EXECUTE format('CREATE OR REPLACE TRIGGER breakwater_row AFTER INSERT OR UPDATE OR DELETE ON %s
      FOR EACH ROW EXECUTE FUNCTION %s()', target, routine);
    FOR member IN SELECT breakwater.family(target) LOOP
      EXECUTE format('CREATE OR REPLACE TRIGGER breakwater_truncate AFTER TRUNCATE ON %s EXECUTE FUNCTION %s()',
        member, routine);
      EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER breakwater_row, ENABLE ALWAYS TRIGGER breakwater_truncate',
        member);
    END LOOP;
    INSERT INTO breakwater.captured VALUES (label, key_columns, breakwater.fingerprint(target))
    ON CONFLICT (name) DO UPDATE SET columns = excluded.columns, fingerprint = excluded.fingerprint;
    -- Nobody knows what was written before the triggers were there.
    PERFORM breakwater.append(ARRAY[label]);
  END $$`,

  `CREATE OR REPLACE FUNCTION breakwater.release(target regclass) RETURNS void
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
  DECLARE
    label text := breakwater.name_of(target);
  BEGIN
    IF target IS NULL THEN RETURN; END IF;
    EXECUTE format('DROP FUNCTION IF EXISTS breakwater.capture_%s() CASCADE', left(md5(label), 16));
    DELETE FROM breakwater.captured WHERE name = label;
  END $$`,

  `CREATE OR REPLACE FUNCTION breakwater.status() RETURNS json LANGUAGE sql STABLE ${DEFINER} AS $$
    SELECT coalesce(json_object_agg(name, json_build_object(
      'columns', columns, 'armed', breakwater.is_armed(to_regclass(name), '{A}'))), '{}')
    FROM breakwater.captured $$`,

  // `relied_on` maps each table that the caller caches to its key columns. While one of those is not captured, the
  // table is reset on every call.
  `CREATE OR REPLACE FUNCTION breakwater.upkeep(relied_on jsonb) RETURNS void
  LANGUAGE plpgsql ${DEFINER} SET jit = off AS $$
  BEGIN
    PERFORM breakwater.append(ARRAY[key]) FROM jsonb_each(relied_on) LEFT JOIN breakwater.captured ON name = key
    WHERE (to_jsonb(columns) @> value AND breakwater.is_armed(to_regclass(name), '{A,O}')) IS NOT TRUE;
    IF NOT pg_try_advisory_xact_lock('breakwater.captured'::regclass::oid::bigint) THEN RETURN; END IF;
    WITH altered AS (
      UPDATE breakwater.captured SET fingerprint = breakwater.fingerprint(to_regclass(name))
      WHERE fingerprint IS DISTINCT FROM breakwater.fingerprint(to_regclass(name)) RETURNING name)
    INSERT INTO breakwater.change (names) SELECT ARRAY[name] FROM altered;
    PERFORM breakwater.trim();
  END $$`,
];
