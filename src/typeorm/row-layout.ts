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
  private readonly parsers: ((text: string) => unknown)[] = [];
  /** Instants are held as numbers, since parsing one costs more than copying the rest of its row. */
  private readonly instants: number[] = [];

  constructor(
    readonly metadata: EntityMetadata,
    facts: TableFacts,
    omit: ReadonlySet<string>,
    parsers: Parsers,
  ) {
    const { spatialTypes } = driverOf(metadata.dataSource);
    this.columns = metadata.columns.filter(
      (column) => column.isSelect && !column.isVirtualProperty && !isOmitted(column, omit),
    );
    const distinct = new Map(this.columns.map((column) => [column.databaseName, column]));
    this.names = [...distinct.keys()];
    const oids: number[] = [];
    const selected = [...distinct].map(([name, column], index) => {
      const spatial = spatialTypes.includes(column.type);
      const oid = spatial ? JSON_OID : facts.columns[name]?.oid;
      if (oid === undefined) throw misuse(`${facts.name} has no column ${name}. Run the migrations first.`);
      oids.push(oid);
      this.parsers.push(parsers(oid));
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

  toRow(cells: TextRow): Row {
    const row: Cell[] = cells;
    for (const index of this.instants) {
      const text = cells[index];
      const value = text && this.parsers[index]?.(text);
      if (value instanceof Date && !Number.isNaN(value.getTime())) row[index] = value.getTime();
    }
    return row;
  }

  isRow(json: unknown): json is Row {
    return (
      Array.isArray(json) &&
      json.length === this.names.length &&
      json.every((cell) => cell === null || isScalar(cell))
    );
  }

  /** Each call parses anew, so no two callers share a Date, an array or a Buffer. */
  reader(column: ColumnMetadata): (row: Row) => unknown {
    const driver = driverOf(this.metadata.dataSource);
    const index = this.indexOf(column);
    const parse = this.parsers[index] ?? String;
    return (row) => {
      const cell = row[index] ?? null;
      const value = typeof cell === 'string' ? parse(cell) : cell === null ? null : new Date(cell);
      return driver.prepareHydratedValue(value, column) as unknown;
    };
  }
}

function isScalar(cell: unknown): boolean {
  return typeof cell === 'string' || typeof cell === 'number';
}
