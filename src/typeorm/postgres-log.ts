import type { DataSource, EntitySubscriberInterface } from 'typeorm';
import { keyName, WHOLE_TABLE, type Changes, type Position } from '../cache/ports';
import type { Batch, ChangeLog, LogPage } from '../changes/ports';
import { ownWrites } from './own-writes';
import { pollPool, Postgres, quoteText } from './postgres';

type Reply = [log: string, cursor: number, batches: [n: number, names: string[]][] | null];

/** Whatever isolation the app's sessions default to, ours must see each new commit. */
const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED';

const AWAIT_UPKEEP = "SELECT pg_advisory_xact_lock('breakwater.captured'::regclass::oid::bigint)";

export class PostgresLog implements ChangeLog {
  private readonly polls: Postgres;
  private readonly endPolls: () => Promise<void>;
  private readonly subscribers: EntitySubscriberInterface[] = [];
  /** The schema may have changed: before this process started, or by its own hand. */
  private auditDue = true;

  constructor(
    private readonly dataSource: DataSource,
    private readonly pooled: Postgres,
    private readonly upkeepSql: string,
    ownConnection: boolean,
  ) {
    const pool = ownConnection ? pollPool(dataSource) : undefined;
    this.polls = pool ? new Postgres(() => pool, 0) : pooled;
    this.endPolls = async () => pool?.end();
  }

  /** One message, so that a stalled client can never be left holding the sequencer's lock. */
  async poll(after: Position, timeoutMs: number): Promise<LogPage> {
    if (this.auditDue) await this.audit(timeoutMs);
    const sql = `${BEGIN}; SELECT breakwater.sequence(); COMMIT; ${readSql(after)}`;
    return toPage(await this.polls.json<Reply>(sql, undefined, timeoutMs));
  }

  async read(after: Position): Promise<LogPage> {
    return toPage(await this.pooled.json<Reply>(readSql(after)));
  }

  async append({ keys, resets }: Changes): Promise<void> {
    await this.pooled.result('SELECT breakwater.append($1)', [[...keys, ...resets]]);
  }

  async upkeep(): Promise<void> {
    await this.pooled.result(`${BEGIN}; ${this.upkeepSql}; COMMIT`);
  }

  onOwnWrite(listener: () => void): void {
    const subscriber = ownWrites((schemaChanged) => {
      this.auditDue ||= schemaChanged;
      listener();
    });
    this.subscribers.push(subscriber);
    this.dataSource.subscribers.push(subscriber);
  }

  async close(): Promise<void> {
    const { subscribers } = this.dataSource;
    subscribers.splice(
      0,
      Infinity,
      ...subscribers.filter((subscriber) => !this.subscribers.includes(subscriber)),
    );
    await this.endPolls();
  }

  /** It waits its turn, since an upkeep that is under way may have begun before the change. */
  private async audit(timeoutMs: number): Promise<void> {
    this.auditDue = false;
    try {
      await this.polls.result(`${BEGIN}; ${AWAIT_UPKEEP}; ${this.upkeepSql}; COMMIT`, undefined, timeoutMs);
    } catch (error) {
      this.auditDue = true;
      throw error;
    }
  }
}

function readSql({ log, cursor }: Position): string {
  return `SELECT breakwater.read(${quoteText(log)}, ${cursor})`;
}

function toPage([log, cursor, batches]: Reply): LogPage {
  return { head: { log, cursor }, batches: batches?.map(([n, names]) => toBatch(n, names)) };
}

/** A change to any row is also a change to its table as a whole; the triggers need not say so. */
function toBatch(n: number, names: readonly string[]): Batch {
  const keys = new Set<string>();
  const resets: string[] = [];
  for (const name of names) {
    const colon = name.indexOf(':');
    if (colon < 0) resets.push(name);
    else keys.add(name).add(keyName({ table: name.slice(0, colon), column: WHOLE_TABLE }, ''));
  }
  return { n, keys: [...keys], resets };
}
