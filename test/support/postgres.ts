import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Pool } from 'pg';
import * as servers from '../../scripts/servers/index.cjs';
import { closedAfterwards, onCleanup } from './cleanup';

/** A PostgreSQL of the test's own, to `stop`, `start`, `restart`, `freeze` and `thaw`. */
export const startPostgres = async (settings = {}) => closedAfterwards(await servers.startPostgres(settings));

/** A new database, on the shared server unless another is named: empty, or a copy of the one at `template`. */
export async function createDatabase({
  server = process.env.TEST_POSTGRES_URL,
  template,
}: { server?: string; template?: string } = {}) {
  const url: string = await servers.createDatabase(server, template);
  const pool = new Pool({ connectionString: url });
  // Tests stop servers under idle connections; the pool replaces those by itself.
  pool.on('error', () => {});
  onCleanup(() => pool.end());

  return {
    url,
    pool,
    /** Resolves to the rows. */
    query: async (sql: string, values?: unknown[]) => (await pool.query(sql, values)).rows,
    /** Runs SQL in the real psql, and resolves to what it printed. */
    async psql(sql: string) {
      const args = ['-XqAt', '-v', 'ON_ERROR_STOP=1', '-c', sql, url];
      return (await promisify(execFile)(servers.postgresTool('psql'), args)).stdout.trim();
    },
  };
}

export type Database = Awaited<ReturnType<typeof createDatabase>>;
