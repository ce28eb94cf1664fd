import { misuse } from '../cache/errors';
import { LOG_SQL, SQL_VERSION } from './log-sql';
import { quotePath, quoteText } from './postgres';
import { TRIGGER_SQL } from './trigger-sql';

/** For each table (`table` or `schema.table`), the key columns to capture, by their names in the database. */
export type CaptureSpec = Readonly<Record<string, readonly string[]>>;

/** Held to the end of the transaction, so that installations take turns. The number spells "breakwtr". */
export const INSTALL_LOCK = 'SELECT pg_advisory_xact_lock(7093843882518213746)';

/** The log and its functions, which all tables share. */
export const SCHEMA_SQL: readonly string[] = [
  'CREATE SCHEMA IF NOT EXISTS breakwater',
  `COMMENT ON SCHEMA breakwater IS ${quoteText(SQL_VERSION)}`,
  ...LOG_SQL,
  ...TRIGGER_SQL,
  'REVOKE ALL ON ALL FUNCTIONS IN SCHEMA breakwater FROM PUBLIC',
];

export function captureTableSql(path: string, columns: readonly string[]): string {
  if (!Array.isArray(columns) || columns.length === 0) {
    throw misuse(`captureSql takes each table's key columns, such as { shops: ['id'] }; ${path} has none`);
  }
  return `SELECT breakwater.capture(${quoteText(quotePath(path))}, ARRAY[${columns.map(quoteText).join(', ')}])`;
}

/**
 * The statements of a migration that captures writes to these tables. `up` can be run again, and replaces a table's
 * earlier list of columns. `down` removes the tables' triggers, and the `breakwater` schema with the last of them.
 */
export function captureSql(tables: CaptureSpec): { up: string[]; down: string[] } {
  const capture = Object.entries(tables).map(([path, columns]) => captureTableSql(path, columns));
  const release = Object.keys(tables).map(
    (path) => `PERFORM breakwater.release(to_regclass(${quoteText(quotePath(path))}));`,
  );
  const uninstall = `BEGIN
    IF to_regnamespace('breakwater') IS NULL THEN RETURN; END IF;
    ${release.join('\n')}
    IF NOT EXISTS (SELECT FROM breakwater.captured WHERE to_regclass(name) IS NOT NULL) THEN
      DROP SCHEMA breakwater CASCADE;
    END IF;
  END`;
  return {
    up: [INSTALL_LOCK, ...SCHEMA_SQL, ...capture],
    down: [INSTALL_LOCK, `DO ${quoteText(uninstall)}`],
  };
}
