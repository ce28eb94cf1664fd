import type { MaybePromise } from './maybe-promise';
import type { Source, Space, View } from './ports';

/** A column's value as the database sent it. Every tier holds this form, so a hit cannot differ from a miss. */
export type Cell = string | number | null;
export type Row = readonly Cell[];

/** A column whose values the change log names, or the stand-in for a whole table. */
export interface Key {
  /** Such as `Review.shopId`. */
  readonly id: string;
  readonly space: Pick<Space, 'table' | 'column'>;
  /** The GraphQL type whose ids its values are, if it is a primary or foreign key. */
  readonly identifies: string | undefined;
  /** Present if the column is unique. */
  readonly row: Source<Row> | undefined;
  list(view: ListView): ListSource;
  /** From a value as the entity has it. Undefined if no row can have it. */
  canonical(value: unknown): string | undefined;
  /** From the database's text. */
  parse(text: string): string | undefined;
  ofRow(row: Row): string | null;
  /** Undefined if the entity does not carry the column. */
  ofEntity(entity: object): string | null | undefined;
}

export type ListView = Exclude<View, 'mark'>;

/** Rows in primary-key order, descending for `last`. It loads `cap + 1` rows, so that a cut list shows. */
export interface ListSource extends Source<readonly Row[]> {
  readonly cap: number;
  /** What the rows are ordered by. */
  readonly order: Key;
  /** Reads one list from the database, past the cap. */
  page(key: string, after: string | undefined, limit: number | undefined): Promise<Row[]>;
}

/** The rows whose `to` equals the parent's `from`. In a many-to-many those are links, which `via` follows. */
export interface Relation {
  readonly many: boolean;
  readonly from: Key;
  readonly to: Key;
  readonly via?: Key;
  readonly target: Model;
}

export type Visible = (row: never, context: never) => boolean | PromiseLike<boolean>;

/** One cached entity. */
export interface Model {
  readonly name: string;
  readonly typeNames: readonly string[];
  readonly primary: Key;
  readonly whole: Key;
  /** By property name. */
  readonly keys: ReadonlyMap<string, Key>;
  readonly omitted: ReadonlySet<string>;
  readonly visible: Visible | undefined;
  /** Throws, with the reason, if the property is not a key. */
  key(property: string): Key;
  hasColumn(property: string): boolean;
  /** A relation that the ORM loads with every row, and the cache does not. */
  isEager(property: string): boolean;
  /** Reads a property straight from a row. Undefined where only a real entity would give the same value. */
  plainColumn(property: string): ((row: Row) => unknown) | undefined;
  /** Undefined if the ORM has no such relation. Throws, with the reason, if it has one that cannot be cached. */
  relation(property: string): Relation | undefined;
  /** A new entity instance, which shares nothing with the cache. */
  hydrate(row: Row): MaybePromise<object>;
}

/** Lets a computed result hold instances of the ORM's classes. */
export interface Classes {
  /** Undefined for a class that the ORM does not know. */
  takeApart(instance: object): [name: string, properties: [string, unknown][]] | undefined;
  putTogether(name: string, properties: [string, unknown][]): object;
}

export interface Catalog {
  readonly classes?: Classes;
  readonly models: readonly Model[];
  /** Those of link tables too. */
  readonly keys: readonly Key[];
  /** Takes an entity class, schema or name. Throws if it is not cached. */
  model(target: unknown): Model;
}
