import type { ColumnMetadata } from 'typeorm/metadata/ColumnMetadata';
import type { Row } from '../cache/catalog';
import { digest } from '../cache/digest';
import type { KeyScan } from '../cache/ports';
import type { KeyType } from './key-types';
import { quoteName, quoteText, type Postgres } from './postgres';
import type { RowLayout } from './row-layout';
import type { TableFacts } from './table-facts';

/** Reading a page and adding it to a filter takes a few milliseconds, even before V8 has compiled the loops. */
const SCAN_PAGE = 1000;
const SCAN = '/* breakwater scan */';
const COUNT_TIMEOUT_MS = 10 * 60_000;

export interface KeyColumn {
  readonly column: ColumnMetadata;
  readonly type: KeyType;
}

export interface ListQuery {
  /** Absent for the whole table. */
  readonly by: KeyColumn | undefined;
  readonly order: KeyColumn;
  readonly descending: boolean;
}

function sqlName({ column }: KeyColumn): string {
  return `t.${quoteName(column.databaseName)}`;
}

/** The SQL that reads one table. Keys travel as one array parameter, so a batch of any size is one statement. */
export class TableQueries {
  /** Differs whenever the same key could give other cells. */
  readonly shape: string;
  private readonly from: string;

  constructor(
    readonly layout: RowLayout,
    readonly facts: TableFacts,
    private readonly postgres: Postgres,
  ) {
    const { deleteDateColumn, discriminatorColumn, tableType, childEntityMetadatas } = layout.metadata;
    const conditions: string[] = [];
    if (deleteDateColumn) conditions.push(`t.${quoteName(deleteDateColumn.databaseName)} IS NULL`);
    if (discriminatorColumn && tableType === 'entity-child') {
      const kinds = [layout.metadata, ...childEntityMetadatas].map((kind) =>
        quoteText(`${kind.discriminatorValue}`),
      );
      conditions.push(`t.${quoteName(discriminatorColumn.databaseName)} IN (${kinds.join(', ')})`);
    }
    this.from = `FROM ${facts.name} t WHERE ${conditions.join(' AND ') || 'true'}`;
    this.shape = digest(layout.shape + this.from);
  }

  rows(by: KeyColumn, keys: readonly string[]): Promise<Row[]> {
    return this.run(`SELECT ${this.layout.selectSql} ${this.from} AND ${matchesAny(by)}`, [keys]);
  }

  /** The first `limit` rows of each key's list. Each list is in order; the lists may be interleaved. */
  lists(query: ListQuery, keys: readonly string[], limit: number): Promise<Row[]> {
    const { by } = query;
    if (!by) return this.page(query, '', undefined, limit);
    const { selectSql } = this.layout;
    const order = orderBy(query);
    if (this.facts.columns[by.column.databaseName]?.indexed) {
      const each = `SELECT ${selectSql} ${this.from} AND ${sqlName(by)} = wanted.key ${order} LIMIT ${limit}`;
      return this.run(
        `SELECT t.* FROM unnest($1::${by.type.sql}[]) wanted(key), LATERAL (${each}) t ${order}`,
        [keys],
      );
    }
    // With no index to probe, one pass over the table must serve every key.
    const place = `row_number() OVER (PARTITION BY ${sqlName(by)} ${order}) AS breakwater_place`;
    const numbered = `SELECT ${selectSql}, ${place} ${this.from} AND ${matchesAny(by)}`;
    return this.run(`SELECT * FROM (${numbered}) t WHERE breakwater_place <= ${limit} ${order}`, [keys]);
  }

  page(query: ListQuery, key: string, after: string | undefined, limit: number | undefined): Promise<Row[]> {
    const { by, order, descending } = query;
    const values: unknown[] = [limit ?? null];
    let sql = `SELECT ${this.layout.selectSql} ${this.from}`;
    if (by) sql += ` AND ${sqlName(by)} = $${values.push(key)}::${by.type.sql}`;
    if (after !== undefined) {
      sql += ` AND ${sqlName(order)} ${descending ? '<' : '>'} $${values.push(after)}::${order.type.sql}`;
    }
    return this.run(`${sql} ${orderBy(query)} LIMIT $1`, values);
  }

  /** Soft-deleted rows and other subclasses too: a filter may hold too much, never too little. */
  scan(by: KeyColumn): KeyScan {
    const { postgres } = this;
    const key = sqlName(by);
    const from = `FROM ${this.facts.name} t`;
    return {
      count: () => postgres.json(`${SCAN} SELECT count(${key}) ${from}`, undefined, COUNT_TIMEOUT_MS),
      // As rows, not as JSON: V8 interns the short strings that it parses, and growing that table blocks the process.
      async page(after) {
        const rest = after === undefined ? 'IS NOT NULL' : `> $1::${by.type.sql}`;
        const keys = `SELECT ${key}::text ${from} WHERE ${key} ${rest} ORDER BY ${key} LIMIT ${SCAN_PAGE}`;
        const { rows } = await postgres.result(`${SCAN} ${keys}`, after === undefined ? [] : [after]);
        return rows.map(([text]) => text as string);
      },
    };
  }

  private async run(sql: string, values: unknown[]): Promise<Row[]> {
    this.layout.metadata.dataSource.logger.logQuery(sql, values);
    return this.layout.toRows(await this.postgres.result(sql, values));
  }
}

function matchesAny(by: KeyColumn): string {
  return `${sqlName(by)} = ANY($1::${by.type.sql}[])`;
}

function orderBy({ order, descending }: ListQuery): string {
  return `ORDER BY ${sqlName(order)}${descending ? ' DESC' : ''}`;
}
