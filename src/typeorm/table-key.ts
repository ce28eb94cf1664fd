import type { ColumnMetadata } from 'typeorm/metadata/ColumnMetadata';
import type { Key, ListSource, ListView, Row } from '../cache/catalog';
import { WHOLE_TABLE, type Source } from '../cache/ports';
import type { KeyType } from './key-types';
import { driverOf } from './postgres';
import type { KeyColumn, TableQueries } from './table-queries';

/** How many rows of a list are cached: of a plain list, and of either end of a connection. */
const CAPS: Record<ListView, number> = { rows: 1000, first: 100, last: 100 };

export interface KeyOptions {
  readonly id: string;
  /** Absent for the whole table. */
  readonly by?: KeyColumn;
  readonly unique?: boolean;
  readonly identifies?: string;
  /** What its lists are ordered by. */
  order(): TableKey;
}

/** `(table, column, value) -> rows`: the one kind of source behind rows, unique lookups and lists. */
export class TableKey implements Key {
  readonly id: string;
  readonly space: Key['space'];
  readonly identifies: string | undefined;
  readonly row: Source<Row> | undefined;
  readonly by: KeyColumn | undefined;
  private readonly index: number;

  constructor(
    private readonly queries: TableQueries,
    private readonly options: KeyOptions,
  ) {
    const { by } = options;
    this.id = options.id;
    this.by = by;
    this.identifies = options.identifies;
    this.index = by ? queries.layout.indexOf(by.column) : -1;
    this.space = { table: queries.facts.name, column: by?.column.databaseName ?? WHOLE_TABLE };
    this.row = by && options.unique ? this.rowSource(by) : undefined;
  }

  canonical(value: unknown): string | undefined {
    if (!this.by) return '';
    const { column, type } = this.by;
    // A join column with no property of its own has values of the column that it points to.
    return toKey(value, (column.isVirtual && column.referencedColumn) || column, type);
  }

  parse(text: string): string | undefined {
    return this.by?.type.canonical(text);
  }

  ofRow(row: Row): string | null {
    return this.by ? (row[this.index] as string | null) : '';
  }

  /** As when TypeORM saves, a related object outranks the column. A lazy relation is left alone: reading it queries. */
  ofEntity(entity: object): string | null | undefined {
    if (!this.by) return undefined;
    const { column, type } = this.by;
    const { relationMetadata: relation, referencedColumn } = column;
    if (relation && referencedColumn && !relation.isLazy) {
      const id = at(at(entity, relation.propertyPath), referencedColumn.propertyPath);
      if (id !== null && id !== undefined) return toKey(id, referencedColumn, type);
    }
    const value = column.isVirtual ? undefined : at(entity, column.propertyPath);
    return value === null || value === undefined ? value : toKey(value, column, type);
  }

  list(view: ListView): ListSource {
    const { queries } = this;
    const order = this.options.order();
    const query = { by: this.by, order: order.by as KeyColumn, descending: view === 'last' };
    const cap = CAPS[view];
    const isList = (json: unknown): json is Row[] =>
      Array.isArray(json) && json.every((row) => queries.layout.isRow(row));
    return {
      id: `${this.id}:${view}`,
      kind: 'list',
      space: { ...this.space, view, shape: `${queries.shape}.${cap}` },
      cap,
      order,
      canonical: (value) => this.canonical(value),
      revive: (json) => (isList(json) ? { value: json } : undefined),
      page: (key, after, limit) => queries.page(query, key, after, limit),
      load: async (keys) => {
        const lists = new Map(keys.map((key): [string | null, Row[]] => [key, []]));
        for (const row of await queries.lists(query, [...new Set(keys)], cap + 1)) {
          lists.get(this.ofRow(row))?.push(row);
        }
        // An empty list is a value, not a sentinel: it hangs on a real parent, and must last as long as a full one.
        return keys.map((key) => ({ value: lists.get(key) ?? [] }));
      },
    };
  }

  private rowSource(by: KeyColumn): Source<Row> {
    const { queries } = this;
    return {
      id: this.id,
      kind: 'row',
      space: { ...this.space, view: 'rows', shape: queries.shape },
      keys: queries.scan(by),
      canonical: (value) => this.canonical(value),
      revive: (json) => (json === null || queries.layout.isRow(json) ? { value: json } : undefined),
      load: async (keys) => {
        const rows = new Map((await queries.rows(by, keys)).map((row) => [this.ofRow(row), row]));
        return keys.map((key) => ({ value: rows.get(key) ?? null }));
      },
    };
  }
}

function toKey(value: unknown, column: ColumnMetadata, type: KeyType): string | undefined {
  if (!column.transformer) return type.canonical(value);
  try {
    return type.canonical(driverOf(column.entityMetadata.dataSource).preparePersistentValue(value, column));
  } catch {
    // What the app's transformer cannot convert is no row's key.
    return undefined;
  }
}

function at(object: unknown, path: string): unknown {
  if (!path.includes('.')) return (object as Record<string, unknown> | null | undefined)?.[path];
  return path.split('.').reduce(at, object);
}
