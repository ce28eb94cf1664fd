import type { Catalog, Key, ListView, Model } from '../../src/cache/catalog';
import { WHOLE_TABLE, type KeyScan, type Source } from '../../src/cache/ports';
import { COLUMNS, select, TABLES, type State, type Table } from './database';

const LIST_CAP = 3;

/** One key of one keyspace. */
export interface Target {
  readonly table: Table;
  readonly column: string;
  readonly view: 'row' | ListView;
  readonly key: string;
}

/** The right value of a key. Each row carries its reader's shape, so that one from another version shows. */
export function valueOf(state: State, { table, column, view, key }: Target, shape: string): unknown {
  const rows = select(state, table, column, key).map((row) => [...row, shape]);
  if (rows.length === 0) return null;
  return view === 'row' ? rows[0] : (view === 'last' ? rows.reverse() : rows).slice(0, LIST_CAP + 1);
}

export const keyspaceOf = ({ table, column, view }: Omit<Target, 'key'>) => `${table}.${column}:${view}`;

export interface Tables {
  readonly shape: string;
  load<T>(keyspace: string, keys: readonly string[], read: (state: State) => T): Promise<T>;
  scan<T>(read: (state: State) => T): Promise<T>;
}

function scanOf(tables: Tables, table: Table, index: number): KeyScan {
  return {
    count: () => tables.scan((state) => state[table].size),
    page: (after = '') =>
      tables.scan((state) => {
        const keys = Array.from(state[table].values(), (row) => String(row[index]));
        // Several pages even of a tiny table, so that writes fall between them.
        return keys
          .filter((key) => key > after)
          .sort()
          .slice(0, Math.max(3, keys.length >> 1));
      }),
  };
}

function keyOf(tables: Tables, table: Table, column: string): Key {
  const { shape } = tables;
  const source = (view: Target['view']): Source<unknown> => {
    const id = keyspaceOf({ table, column, view });
    return {
      id,
      kind: view === 'row' ? 'row' : 'list',
      space: { table, column, view: view === 'row' ? 'rows' : view, shape: `${shape}.${view}` },
      keys: view === 'row' ? scanOf(tables, table, column === 'id' ? 0 : 1) : undefined,
      canonical: String,
      revive: (value) => ({ value }),
      load: (keys) =>
        tables.load(id, keys, (state) =>
          keys.map((key) => ({ value: valueOf(state, { table, column, view, key }, shape) })),
        ),
    };
  };
  const row = column === 'id' || column === 'slug' ? source('row') : undefined;
  const canonical = (value: unknown) => (column === WHOLE_TABLE ? '' : String(value));
  return {
    id: `${table}.${column}`,
    space: { table, column },
    row,
    list: source,
    canonical,
  } as unknown as Key;
}

/** As much of a catalog as the loaders and computed fields ask for. */
export function catalogOf(tables: Tables): Catalog {
  const models = TABLES.map((name) => {
    const keys = new Map(
      [...COLUMNS[name], WHOLE_TABLE].map((column) => [column, keyOf(tables, name, column)]),
    );
    const key = (column: string) => keys.get(column);
    const hydrate = (row: unknown) => row;
    return { name, keys, key, primary: key('id'), whole: key(WHOLE_TABLE), hydrate } as unknown as Model;
  });
  return {
    models,
    keys: models.flatMap((model) => [...model.keys.values()]),
    model: (name) => models.find((model) => model.name === name)!,
  };
}
