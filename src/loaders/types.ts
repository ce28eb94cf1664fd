import type { EntitySchema } from 'typeorm';
import type { PolicyOptions } from '../cache/policy';

/** An entity class, or an EntitySchema. */
export type EntityOf<T> = (abstract new (...args: never[]) => T) | EntitySchema<T>;

export type Id = string | number | bigint;

type NamesOf<T, Kind> = {
  [K in keyof T & string]-?: NonNullable<Awaited<T[K]>> extends Kind ? K : never;
}[keyof T & string];
type NotRelation = Date | Uint8Array | ((...args: never[]) => unknown) | readonly (Id | boolean | Date)[];

/** The properties that could be keys. */
export type KeyName<T> = NamesOf<T, Id>;
/** The properties that could be relations. */
export type RelationName<T> = Exclude<NamesOf<T, object>, NamesOf<T, NotRelation>>;
export type Related<P> =
  NonNullable<Awaited<P>> extends readonly (infer Item)[] ? Item[] : NonNullable<Awaited<P>> | null;

export interface Loader<K, V> {
  load(this: void, key: K): Promise<V>;
  /** One result for each key, in order. It rejects if any load fails. */
  loadMany(this: void, keys: readonly K[]): Promise<V[]>;
}

export interface Loaders {
  /** Rows by primary key, or by another unique column. */
  entity<T>(
    this: void,
    entity: EntityOf<T>,
    column?: KeyName<T>,
    policy?: PolicyOptions,
  ): Loader<Id, T | null>;
  /** A relation, by the primary key of the parent. Lists are in primary-key order. */
  relation<T, Name extends RelationName<T>>(
    this: void,
    entity: EntityOf<T>,
    name: Name,
    policy?: PolicyOptions,
  ): Loader<Id, Related<T[Name]>>;
}

/** The loaders of a `computed` function. Whatever is loaded through them is a dependency of its result. */
export interface ComputedLoaders extends Loaders {
  /**
   * Depends on the rows whose column has this value, or on the whole table, without loading them.
   * Await it before the query that reads those rows.
   */
  dependOn<T>(
    this: void,
    entity: EntityOf<T>,
    ...match: [] | [column: KeyName<T> | RelationName<T>, value: Id]
  ): Promise<void>;
  /** A loader from `cache.define`, so that its `invalidate` reaches this result too. */
  defined<K, V>(this: void, loader: DefinedLoader<K, V>): Loader<K, V | null>;
}

/** Gives a result for each key: in order, or in a Map. Null or undefined is "absent"; an Error fails its own key. */
export type BatchFunction<K, V> = (
  keys: readonly K[],
) => PromiseLike<readonly (V | Error | null | undefined)[] | ReadonlyMap<K, V | Error | null | undefined>>;

export interface DefinedLoader<K, V> extends Loader<K, V | null> {
  readonly name: string;
  /** Drops one key, or with no argument all of them, in every process. */
  invalidate(this: void, ...key: [] | [K]): Promise<void>;
}
