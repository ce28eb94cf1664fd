import type { Pool, PoolConfig, QueryArrayConfig, QueryArrayResult } from 'pg';
import type { DataSource } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver';
import { CacheError } from '../cache/errors';

export type TextRow = (string | null)[];

const asText = (text: string): string => text;
const TEXT_TYPES = { getTypeParser: () => asText };
const POLL_CONNECT_TIMEOUT_MS = 5000;

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

/** `schema.table` or `table`, as TypeORM writes a table's path. */
export function quotePath(path: string): string {
  return path.split('.').map(quoteName).join('.');
}

export function driverOf(dataSource: DataSource): PostgresDriver {
  return dataSource.driver as PostgresDriver;
}

/** The primary's pool, never a replica's: a fill from a lagging replica would outlive its invalidation. */
export function primaryPool(dataSource: DataSource): Pool {
  const pool = driverOf(dataSource).master as Pool | undefined;
  if (!pool) throw new Error('The DataSource is not initialized');
  return pool;
}

/**
 * A pool for the poll alone, which must not queue behind loads. It uses one connection; the spare places let a poll
 * get past an attempt to connect that hangs.
 */
export function pollPool(dataSource: DataSource): Pool {
  const { options } = primaryPool(dataSource);
  const { Pool: DriverPool } = driverOf(dataSource).postgres as { Pool: new (config: PoolConfig) => Pool };
  const pool = new DriverPool({
    ...options,
    // The pool hides it from spreading.
    password: options.password,
    min: 0,
    max: 4,
    idleTimeoutMillis: 10_000,
    connectionTimeoutMillis: POLL_CONNECT_TIMEOUT_MS,
    allowExitOnIdle: true,
  });
  // An idle connection that breaks is dropped, and the next poll reports what is wrong.
  return pool.on('error', () => {});
}

/** Runs SQL beneath TypeORM, so outside any transaction or subscriber of the app, and gives every value as text. */
export class Postgres {
  constructor(
    private readonly pool: () => Pool,
    private readonly timeoutMs: number,
  ) {}

  async result(
    text: string,
    values?: unknown[],
    timeoutMs = this.timeoutMs,
  ): Promise<QueryArrayResult<TextRow>> {
    const config = { text, values, rowMode: 'array', types: TEXT_TYPES, query_timeout: timeoutMs };
    try {
      const results = await this.pool().query<TextRow>(config as QueryArrayConfig);
      // Several statements in one message give a result each; ours end with the one that matters.
      return Array.isArray(results) ? (results.at(-1) as typeof results) : results;
    } catch (cause) {
      throw new CacheError('SOURCE_UNAVAILABLE', 'The database could not answer', { cause });
    }
  }

  /** For a statement that gives one JSON value. */
  async json<T>(text: string, values?: unknown[], timeoutMs?: number): Promise<T> {
    const { rows } = await this.result(text, values, timeoutMs);
    return JSON.parse(rows[0]?.[0] ?? 'null') as T;
  }
}
