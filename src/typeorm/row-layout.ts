import type { QueryArrayResult } from 'pg';
import type { EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from 'typeorm/metadata/ColumnMetadata';
import type { Cell, Row } from '../cache/catalog';
import { digest } from '../cache/digest';
import { misuse } from '../cache/errors';
import { driverOf, quoteName, type TextRow } from './postgres';
import type { TableFacts } from './table-facts';

export type Parsers = (oid: number) => (text: string) => unknown;

const JSON_OID = 114;
const TIMESTAMPTZ_OID = 1184;
const TYPE_LIST = /^[\d,]+$/;
/** Common column types whose values TypeORM passes on as the driver gives them, after many comparisons. */
const UNTOUCHED: ReadonlySet<unknown> = new Set<unknown>([
  String,
  ...'text,varchar,character varying,uuid,smallint,int,integer,bigint,numeric,decimal'.split(','),
  ...'real,float,float8,double precision,bool,boolean'.split(','),
]);

export function isOmitted(column: ColumnMetadata, omit: ReadonlySet<string>): boolean {
  const path = column.propertyPath;
  return [...omit].some((name) => path === name || path.startsWith(`${name}.`));
}

/** Which columns of a table are cached, in what order, and how a cell becomes the value that `findOne` gives. */
export class RowLayout {
  readonly columns: readonly ColumnMetadata[];
  readonly selectSql: string;
  readonly shape: string;
  private readonly names: readonly string[];
  private readonly oids: number[] = [];
  /** Instants are held as numbers, since parsing one costs more than copying the rest of its row. */
  private readonly instants: number[] = [];

  constructor(
    readonly metadata: EntityMetadata,
    facts: TableFacts,
    readonly omit: ReadonlySet<string>,
    private readonly parsers: Parsers,
  ) {
    const { spatialTypes } = driverOf(metadata.dataSource);
    this.columns = metadata.columns.filter(
      (column) => column.isSelect && !column.isVirtualProperty && !isOmitted(column, omit),
    );
    const distinct = new Map(this.columns.map((column) => [column.databaseName, column]));
    this.names = [...distinct.keys()];
    const { oids } = this;
    const selected = [...distinct].map(([name, column], index) => {
      const spatial = spatialTypes.includes(column.type);
      const oid = spatial ? JSON_OID : facts.columns[name]?.oid;
      if (oid === undefined) throw misuse(`${facts.name} has no column ${name}. Run the migrations first.`);
      oids.push(oid);
      if (oid === TIMESTAMPTZ_OID) this.instants.push(index);
      if (!spatial) return `t.${quoteName(name)}`;
      const precision = column.precision ? `, ${column.precision}` : '';
      return `ST_AsGeoJSON(t.${quoteName(name)}${precision})::json AS ${quoteName(name)}`;
    });
    this.selectSql = selected.join(', ');
    this.shape = digest(JSON.stringify([this.selectSql, oids]));
  }

  /** -1 for a column that is not cached. */
  indexOf(column: ColumnMetadata): number {
    return this.names.indexOf(column.databaseName);
  }

  /**
   * If a column's type has been altered since start-up, each row gets one more cell, which lists the types that its
   * cells have now.
   */
  toRows({ rows, fields }: QueryArrayResult<TextRow>): Row[] {
    const width = this.oids.length;
    const types = this.oids.map((_, index) => fields[index]?.dataTypeID).join();
    if (types !== this.oids.join()) return rows.map((cells) => [...cells.slice(0, width), types]);
    const parse = this.parsers(TIMESTAMPTZ_OID);
    return rows.map((cells) => {
      const row: Cell[] = cells.length > width ? cells.slice(0, width) : cells;
      for (const index of this.instants) {
        const text = cells[index];
        const value = text && parse(text);
        if (value instanceof Date && !Number.isNaN(value.getTime())) row[index] = value.getTime();
      }
      return row;
    });
  }

  isRow(json: unknown): json is Row {
    const width = this.oids.length;
    return (
      Array.isArray(json) &&
      (json.length === width || (json.length === width + 1 && TYPE_LIST.test(String(json[width])))) &&
      json.every((cell) => cell === null || isScalar(cell))
    );
  }

  /**
   * Each call parses anew, so no two callers share a Date, an array or a Buffer.
   * `as` is the column whose TypeORM type and transformer apply.
   */
  reader(column: ColumnMetadata, as = column): (row: Row) => unknown {
    const driver = driverOf(this.metadata.dataSource);
    const index = this.indexOf(column);
    const width = this.oids.length;
    const usual = this.parsers(this.oids[index] ?? 0);
    const read = (row: Row): unknown => {
      const cell = row[index] ?? null;
      const parse = row.length === width ? usual : this.parsers(Number(String(row[width]).split(',')[index]));
      const value = typeof cell === 'string' ? parse(cell) : cell === null ? null : new Date(cell);
      return driver.prepareHydratedValue(value, as);
    };
    if (as.transformer || !UNTOUCHED.has(as.type)) return read;
    return (row) => {
      const cell = row[index];
      return typeof cell === 'string' && row.length === width ? usual(cell) : read(row);
    };
  }
}

function isScalar(cell: unknown): boolean {
  return typeof cell === 'string' || typeof cell === 'number';
}
