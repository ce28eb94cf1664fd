import type { EntityMetadata } from 'typeorm';
import { misuse } from '../cache/errors';
import { KEY_TYPES, type KeyType } from './key-types';
import { quotePath, type Postgres } from './postgres';

export interface ColumnFacts {
  /** The type of its values on the wire. */
  readonly oid: number;
  readonly type: string;
  readonly deterministic: boolean;
  /** Some index starts with it. */
  readonly indexed: boolean;
  /** The condition of each unique index on it alone; null for an index on all rows. */
  readonly uniqueWhere: readonly (string | null)[];
}

/** What the database itself says of a table. Entities can be wrong about indexes, and know nothing of policies. */
export interface TableFacts {
  /** Quoted and with its schema: the table's name in SQL, in the log and in Redis. */
  readonly name: string;
  readonly kind: string;
  readonly rowSecurity: boolean;
  readonly inherited: boolean;
  readonly columns: Readonly<Partial<Record<string, ColumnFacts>>>;
}

const FACTS_SQL = `/* breakwater. start-up */
  SELECT json_build_object(
    'name', format('%I.%I', nspname, relname), 'kind', relkind, 'rowSecurity', relrowsecurity,
    'inherited', relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
    'columns', (
      SELECT json_object_agg(attname, json_build_object(
        'oid', base.oid::bigint, 'type', base.typname,
        'deterministic', coalesce((SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation), true),
        'indexed', EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indkey[0] = attnum AND indisvalid),
        'uniqueWhere', ARRAY(SELECT pg_get_expr(indpred, indrelid) FROM pg_index
          WHERE indrelid = c.oid AND indkey[0] = attnum AND indisvalid AND indisunique AND indnkeyatts = 1)))
      FROM pg_attribute, LATERAL (
        WITH RECURSIVE chain AS (
          SELECT oid, typname, typbasetype FROM pg_type WHERE oid = atttypid
          UNION ALL SELECT t.oid, t.typname, t.typbasetype FROM pg_type t JOIN chain ON t.oid = chain.typbasetype)
        SELECT * FROM chain WHERE typbasetype = 0) base
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)`;

export function pathOf(metadata: EntityMetadata): string {
  return metadata.schema ? `${metadata.schema}.${metadata.tableName}` : metadata.tablePath;
}

export function readFacts(postgres: Postgres, metadata: EntityMetadata): Promise<TableFacts | null> {
  return postgres.json(FACTS_SQL, [quotePath(pathOf(metadata))]);
}

/** Throws if the table is one that the cache could not keep right. */
export function checkTable(metadata: EntityMetadata, facts: TableFacts | null | undefined): TableFacts {
  if (!facts) throw misuse(`the table ${pathOf(metadata)} does not exist. Run the migrations first.`);
  if (facts.kind !== 'r' && facts.kind !== 'p') {
    throw misuse(
      `${facts.name} is a view or a foreign table, whose changes no trigger sees. Cache its tables.`,
    );
  }
  if (facts.rowSecurity) {
    throw misuse(
      `${facts.name} has row-level security, and a cached row would reach viewers whom its policies refuse. ` +
        'Leave the entity out of `entities`.',
    );
  }
  if (facts.inherited) {
    throw misuse(`other tables inherit from ${facts.name}, and writes to them fire none of its triggers.`);
  }
  return facts;
}

/** The column's key type, or the reason why it has none. */
export function keyTypeOf(column: ColumnFacts): KeyType | string {
  if (column.type === 'citext' || !column.deterministic) {
    return 'it is case-insensitive, so one row has many spellings and a write could not name them all';
  }
  return KEY_TYPES[column.type] ?? `its type is ${column.type}, and keys must be integers, uuid or text`;
}
