import type { DataSource, EntitySubscriberInterface } from 'typeorm';
import { keyName, WHOLE_TABLE, type Changes, type Position } from '../cache/ports';
import type { Batch, ChangeLog, LogPage } from '../changes/ports';
import type { Need } from './ensure-capture';
import { pollPool, Postgres, quoteText } from './postgres';

type Reply = [log: string, cursor: number, batches: [n: number, names: string[]][] | null];

/** Whatever isolation the app's sessions default to, ours must see each new commit. */
const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED';

const SELECT = /^\s*(?:\/\*.*?\*\/\s*)*SELECT\b/i;
const HARMLESS =
  'select|from|where|join|on|and|or|not|in|any|all|exists|as|by|over|filter|distinct|lateral|' +
  'count|sum|avg|min|max|coalesce|lower|upper|round|cast';
const CALL_OR_SECOND_STATEMENT = new RegExp(`\\b(?!(?:${HARMLESS})\\b)\\w+"?\\s*\\(|;\\s*\\S`, 'i');
const COMMIT = /(?:^|;)\s*(?:COMMIT|END)\b/i;

/** In doubt it says yes, which costs the next load one poll. Even a SELECT can write, through a function. */
export function mayCommitWrite(sql: string, inTransaction: boolean): boolean {
  return inTransaction ? COMMIT.test(sql) : !SELECT.test(sql) || CALL_OR_SECOND_STATEMENT.test(sql);
}

export class PostgresLog implements ChangeLog {
  private readonly polls: Postgres;
  private readonly endPolls: () => Promise<void>;
  private readonly reliedOn: string;
  private readonly subscribers: EntitySubscriberInterface[] = [];

  constructor(
    private readonly dataSource: DataSource,
    private readonly pooled: Postgres,
    needs: readonly Need[],
    ownConnection: boolean,
  ) {
    const pool = ownConnection ? pollPool(dataSource) : undefined;
    this.polls = pool ? new Postgres(() => pool, 0) : pooled;
    this.endPolls = async () => pool?.end();
    this.reliedOn = quoteText(
      JSON.stringify(Object.fromEntries(needs.map((need) => [need.name, need.columns]))),
    );
  }

  /** One message, so that a stalled client can never be left holding the sequencer's lock. */
  async poll(after: Position, timeoutMs: number): Promise<LogPage> {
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
    await this.pooled.result(`${BEGIN}; SELECT breakwater.upkeep(${this.reliedOn}); COMMIT`);
  }

  onOwnWrite(listener: () => void): void {
    const subscriber: EntitySubscriberInterface = {
      afterQuery({ query, queryRunner }) {
        if (mayCommitWrite(query, queryRunner.isTransactionActive)) listener();
      },
    };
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
