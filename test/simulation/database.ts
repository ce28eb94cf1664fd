import { keyName, WHOLE_TABLE } from '../../src/cache/ports';
import { LogData } from './log';

/** Each table's key columns. A shop's slug is unique; a review's shop is not. */
export const COLUMNS = { shops: ['id', 'slug'], reviews: ['id', 'shop'] } as const;
export type Table = keyof typeof COLUMNS;
export const TABLES = ['shops', 'reviews'] as const;

/** The key columns, then a number that no other version of any row has. */
export type Row = readonly [id: string, other: string, revision: number];
export type State = Readonly<Record<Table, ReadonlyMap<string, Row>>>;

/** Sets the row's second column, or with none deletes the row. */
export interface Edit {
  readonly table: Table;
  readonly id: string;
  readonly other?: string;
}

export function select(state: State, table: Table, column: string, key: string): Row[] {
  const rows: Row[] = [];
  if (column === 'id') return state[table].has(key) ? [state[table].get(key)!] : rows;
  for (const row of state[table].values()) if (column === WHOLE_TABLE || row[1] === key) rows.push(row);
  return rows.sort((a, b) => Number(a[0]) - Number(b[0]));
}

/** The tables, with their triggers, and every state that they have been in. */
export class Database {
  readonly log = new LogData();
  readonly history: { at: number; state: State }[] = [
    { at: -Infinity, state: { shops: new Map(), reviews: new Map() } },
  ];
  private revisions = 0;

  constructor(private readonly now: () => number) {}

  get state(): State {
    return this.history.at(-1)!.state;
  }

  /** Gives the commit's place in the history. The tables in `resets` are logged as a huge write is, with no keys. */
  commit(edits: readonly Edit[], resets: readonly Table[] = []): number {
    const state = { shops: new Map(this.state.shops), reviews: new Map(this.state.reviews) };
    const keys: string[] = [];
    for (const { table, id, other } of edits) {
      const before = state[table].get(id);
      const after = other === undefined ? undefined : ([id, other, ++this.revisions] as const);
      if (after) state[table].set(id, after);
      else state[table].delete(id);
      for (const row of resets.includes(table) ? [] : [before, after]) {
        if (row) keys.push(...COLUMNS[table].map((column, i) => keyName({ table, column }, String(row[i]))));
      }
    }
    if (keys.length + resets.length > 0) this.log.commit({ keys, resets });
    return this.history.push({ at: this.now(), state }) - 1;
  }

  /** The place of the last commit made by `time`. */
  placeAt(time: number): number {
    return this.history.findLastIndex(({ at }) => at <= time);
  }
}
