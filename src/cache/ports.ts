import type { Basis } from './entry';
import type { MaybePromise } from './maybe-promise';

/** What can be cached under one `(table, column, value)`. A change to that key deletes every view of it. */
export const VIEWS = ['rows', 'first', 'last', 'mark'] as const;
export type View = (typeof VIEWS)[number];

/** The column of a keyspace that covers a whole table. Its one key is the empty string. */
export const WHOLE_TABLE = '*';

/** How a keyspace is named in Redis and in the log. `table` and `column` contain no colon. */
export interface Space {
  readonly table: string;
  readonly column: string;
  readonly view: View;
  /** A hash of what a value looks like. A value of another shape is a miss. */
  readonly shape: string;
}

export function keyName(space: Pick<Space, 'table' | 'column'>, key: string): string {
  return `${space.table}:${space.column}:${key}`;
}

/** `value` is made of arrays, text and numbers, so that it survives JSON. */
export interface Loaded<V> {
  readonly value: V | null;
  readonly basis?: Basis;
}

/** Where one keyspace's values come from. */
export interface Source<V> {
  /** Such as `Shop.id`: the keyspace's name in statistics and errors. */
  readonly id: string;
  readonly kind: 'row' | 'list' | 'mark' | 'computed' | 'defined';
  readonly space: Space;
  /** The one spelling of an id, or undefined if no row can have it. */
  canonical(id: unknown): string | undefined;
  /** One result for each key, in order. An Error fails its own key only. */
  load(keys: readonly string[]): Promise<(Loaded<V> | Error)[]>;
  /** Checks a value that came back from Redis. */
  revive(json: unknown): MaybePromise<Loaded<V> | undefined>;
  /** Present where a Bloom filter should guard the source. */
  readonly keys?: KeyScan;
}

export interface KeyScan {
  count(): Promise<number>;
  /** The next few thousand keys; none at the end. */
  page(after: string | undefined): Promise<string[]>;
}

/** A value as Redis holds it. */
export interface Stored {
  readonly body: string;
  readonly version: number;
}

export interface Fill extends Stored {
  readonly keepMs: number;
}

/** The version that the claimant has seen and cannot use, or `any` if it wants no stored copy at all. */
export type Rejected = number | 'any' | undefined;

/** A copy found by the second look; the lock; somebody else's lock; or no usable Redis. */
export type Claim = Stored | 'won' | 'busy' | 'alone';

export interface Lease {
  readonly claims: readonly Claim[];
  /** Stores each fill whose lock is still ours, and frees all our locks. `fillOf` takes an index into `claims`. */
  settle(fillOf: (index: number) => Fill | undefined): void;
}

/** Redis as the read path sees it: it never fails, is never slow for long, and is never behind this process. */
export interface SharedTier {
  mget(space: Space, keys: readonly string[]): Promise<(Stored | undefined)[]>;
  /** The locks are renewed until the lease is settled, but for no longer than `holdMs`. */
  claim(space: Space, wants: readonly { key: string; rejected: Rejected }[], holdMs?: number): Promise<Lease>;
  /** Whether some process is rebuilding the key. Undefined if Redis cannot say. */
  isLocked(space: Space, key: string): Promise<boolean | undefined>;
}

/** A place in a change log. Cursors of different logs do not compare. */
export interface Position {
  readonly log: string;
  readonly cursor: number;
}

export interface Watcher {
  changed(key: string): void;
  /** Any key may have changed. */
  reset(): void;
}

/** All that the read path knows of the write path. */
export interface Gate {
  readonly position: Position;
  /** Rises each time that changes are applied. */
  readonly epoch: number;
  /** Whether cached state holds every write that a request which started at `startedAt` must see. */
  isOpen(startedAt: number): boolean;
  /** Waits until it does. If the database is out of reach, `lenient` callers get false, and others an error. */
  wait(startedAt: number, lenient: boolean): Promise<boolean>;
  /** Waits for a poll that is sent after this call. */
  catchUp(): Promise<void>;
  watch(space: Space, watcher: Watcher): void;
  /** The keys changed after `position`, or undefined if the log cannot tell. */
  changedSince(position: Position, space: Space): Promise<string[] | undefined>;
  /** Tells every process that these keys, or whole tables, have changed. */
  announce(changes: Changes): Promise<void>;
}

export interface Changes {
  /** Made by `keyName`. */
  readonly keys: readonly string[];
  /** Tables. */
  readonly resets: readonly string[];
}
