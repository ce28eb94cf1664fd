import { keyName, WHOLE_TABLE, type Changes, type Position } from '../../src/cache/ports';
import type { Batch, ChangeLog, LogPage } from '../../src/changes/ports';

const MAX_KEYS = 10_000;

const tableOf = (name: string) => name.slice(0, name.indexOf(':'));

/** The change log as PostgreSQL keeps it. test/contract holds it to the real one. */
export class LogData {
  private logs = 0;
  private restarted = true;
  private batches: Batch[] = [];
  private unsequenced: Changes[] = [];

  /** Called at a transaction's commit, however long ago it began. */
  commit(changes: Changes): void {
    this.unsequenced.push(changes);
  }

  sequence(): void {
    if (!this.restarted && this.unsequenced.length === 0) return;
    const changes = this.unsequenced.splice(0);
    if (this.restarted) {
      this.restarted = false;
      this.logs++;
      this.batches = [{ n: 0, keys: [], resets: [] }];
      return;
    }
    const named = byTable(new Set(changes.flatMap(({ keys }) => keys)));
    const resets = new Set(changes.flatMap((change) => change.resets));
    const keys: string[] = [];
    for (const [table, names] of named) {
      if (names.length > MAX_KEYS) resets.add(table);
      if (!resets.has(table)) keys.push(...names, keyName({ table, column: WHOLE_TABLE }, ''));
    }
    this.batches.push({ n: this.batches.at(-1)!.n + 1, keys, resets: [...resets] });
  }

  read({ log, cursor }: Position): LogPage {
    const head = { log: `log${this.logs}`, cursor: this.batches.at(-1)!.n };
    const next = cursor + 1 - this.batches[0]!.n;
    const known = log === head.log && next >= 0 && cursor <= head.cursor;
    return { head, batches: known ? this.batches.slice(next) : undefined };
  }

  /** As if every batch had passed its retention. The newest always stays. */
  trim(): void {
    this.batches = this.batches.slice(-1);
  }

  /** The old log can be read until the next poll starts a new one. */
  restart(): void {
    this.restarted = true;
  }
}

function byTable(names: Iterable<string>): Map<string, string[]> {
  const tables = new Map<string, string[]>();
  for (const name of names) {
    const table = tableOf(name);
    if (!tables.get(table)?.push(name)) tables.set(table, [name]);
  }
  return tables;
}

/** Runs `statement` in the database, and brings its result back. */
export type Query = <T>(statement: () => T, timeoutMs?: number) => Promise<T>;

/** One process's way to the log. */
export class SimulatedLog implements ChangeLog {
  wrote = (): void => {};

  constructor(
    private readonly data: LogData,
    private readonly query: Query,
  ) {}

  poll(after: Position, timeoutMs: number): Promise<LogPage> {
    return this.query(() => {
      this.data.sequence();
      return this.data.read(after);
    }, timeoutMs);
  }

  read(after: Position): Promise<LogPage> {
    return this.query(() => this.data.read(after));
  }

  append(changes: Changes): Promise<void> {
    return this.query(() => this.data.commit(changes));
  }

  /** No run lasts as long as the retention, so trimming is a fault that the schedule brings about. */
  async upkeep(): Promise<void> {}

  onOwnWrite(listener: () => void): void {
    this.wrote = listener;
  }

  async close(): Promise<void> {}
}
