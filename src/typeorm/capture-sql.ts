import { misuse } from '../cache/errors';
import { LOG_SQL, SQL_VERSION } from './log-sql';
import { quotePath, quoteText } from './postgres';
import { TRIGGER_SQL } from './trigger-sql';

/** For each table (`table` or `schema.table`), the key columns to capture, by their names in the database. */
export type CaptureSpec = Readonly<Record<string, readonly string[]>>;

/** Held to the end of the transaction, so that installations take turns. The number spells "breakwtr". */
export const INSTALL_LOCK = 'SELECT pg_advisory_xact_lock(7093843882518213746)';

/**
 * The statements of a migration that captures writes to these tables. `up` can be run again, and replaces a table's
 * earlier list of columns. `down` removes the tables' triggers, and the `breakwater` schema with the last of them.
 */
export function captureSql(tables: CaptureSpec): { up: string[]; down: string[] } {
  const entries = Object.entries(tables).map(([path, columns]) => {
    if (!Array.isArray(columns) || columns.length === 0) {
      throw misuse(`captureSql takes each table's key columns, such as { shops: ['id'] }; ${path} has none`);
    }
    return { table: quoteText(quotePath(path)), columns: columns.map(quoteText).join(', ') };
  });
  const release = entries.map(({ table }) => `PERFORM breakwater.release(to_regclass(${table}));`);
  const uninstall = `BEGIN
    IF to_regnamespace('breakwater') IS NULL THEN RETURN; END IF;
    ${release.join('\n')}
    IF NOT EXISTS (SELECT FROM breakwater.captured WHERE to_regclass(name) IS NOT NULL) THEN
      DROP SCHEMA breakwater CASCADE;
    END IF;
  END`;
  return {
    up: [
      INSTALL_LOCK,
      'CREATE SCHEMA IF NOT EXISTS breakwater',
      `COMMENT ON SCHEMA breakwater IS ${quoteText(SQL_VERSION)}`,
      ...LOG_SQL,
      ...TRIGGER_SQL,
      'REVOKE ALL ON ALL FUNCTIONS IN SCHEMA breakwater FROM PUBLIC',
      ...entries.map(({ table, columns }) => `SELECT breakwater.capture(${table}, ARRAY[${columns}])`),
    ],
    down: [INSTALL_LOCK, `DO ${quoteText(uninstall)}`],
  };
}
