import type { Pool, PoolClient } from 'pg';

export interface SqlCount {
  /** Statements that read the app's tables, a filter's scan included. */
  loads: number;
  /** How many ids those statements asked for. */
  keys: number;
  /** Polls of the change log, and its upkeep. */
  polls: number;
}

/** Counts what the `pg` driver is told to send, so it takes no figure from the cache. */
export class SqlMeter {
  private count: SqlCount = { loads: 0, keys: 0, polls: 0 };

  constructor(pool: Pool) {
    const tapped = new WeakSet<PoolClient>();
    pool.on('acquire', (client) => {
      if (tapped.has(client)) return;
      tapped.add(client);
      client.query = new Proxy(client.query.bind(client), {
        apply: (query, _this, args: [string | { text: string; values?: unknown[] }, unknown]) => {
          const [first, second] = args;
          if (typeof first === 'string') this.note(first, second);
          else this.note(first.text, first.values);
          return Reflect.apply(query, client, args);
        },
      });
    });
  }

  /** What was sent since the last call. */
  take(): SqlCount {
    const { count } = this;
    this.count = { loads: 0, keys: 0, polls: 0 };
    return count;
  }

  private note(sql: string, values: unknown): void {
    if (sql.includes('breakwater.')) {
      this.count.polls++;
    } else if (!sql.startsWith('UPDATE')) {
      this.count.loads++;
      // A batch travels as one array, in the first parameter.
      if (Array.isArray(values) && Array.isArray(values[0])) this.count.keys += values[0].length;
    }
  }
}
