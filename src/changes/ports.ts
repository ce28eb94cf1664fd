import type { Catalog } from '../cache/catalog';
import type { Changes, Fill, Position, Rejected, Space, Stored } from '../cache/ports';

/** Batch n of a log: what was committed after batch n - 1 was written. */
export interface Batch extends Changes {
  readonly n: number;
}

export interface LogPage {
  readonly head: Position;
  /** Every batch after the position asked for, or undefined if that position is not in this log. */
  readonly batches: readonly Batch[] | undefined;
}

/** The record of writes, kept in the database itself. */
export interface ChangeLog {
  /** Puts everything committed before the call into a batch, then reads. A silent connection is given up after `timeoutMs`. */
  poll(after: Position, timeoutMs: number): Promise<LogPage>;
  read(after: Position): Promise<LogPage>;
  append(changes: Changes): Promise<void>;
  /** Trims the log, and resets tables that changed in ways no trigger sees. */
  upkeep(): Promise<void>;
  /** `listener` runs when this process may have committed a write. */
  onOwnWrite(listener: () => void): void;
  close(): Promise<void>;
}

/** The cursor of a store that has none. */
export const NO_CURSOR = -1;

export interface ClaimRequest {
  readonly space: Space;
  readonly wants: readonly { key: string; rejected: Rejected }[];
  readonly token: string;
  readonly lockMs: number;
}

export interface ClaimReply {
  readonly cursor: number;
  /** What the fills of this claim must bear. */
  readonly stamp: string;
  /** Empty, and no lock taken, if the store is behind the claimant. */
  readonly claims: readonly (Stored | 'won' | 'busy')[];
}

export interface Locks {
  readonly space: Space;
  readonly keys: readonly string[];
  readonly token: string;
}

/**
 * One Redis, or one hash tag of a Cluster. Each call is atomic, and any may fail, hang or run late.
 * For each log it holds a cursor and a stamp; entries count only while they bear their table's current stamp.
 */
export interface Store {
  mget(
    log: string,
    space: Space,
    keys: readonly string[],
  ): Promise<{ readonly cursor: number; readonly found: readonly (Stored | undefined)[] }>;
  /** For each key: a stored copy other than the rejected one, else the lock if it is free. */
  claim(at: Position, request: ClaimRequest): Promise<ClaimReply>;
  peekLock(
    log: string,
    space: Space,
    key: string,
  ): Promise<{ readonly cursor: number; readonly locked: boolean }>;
  renew(log: string, locks: Locks, lockMs: number): Promise<void>;
  /** Where the lock still holds the token: stores the fill, if there is one, and frees the lock. */
  fill(log: string, locks: Locks, stamp: string, fills: readonly (Fill | undefined)[]): Promise<void>;
  /**
   * Takes each batch that is numbered cursor + 1: deletes every view and lock of its keys, and restamps the tables
   * that it resets. Returns the cursor. It always writes, so it fails on a store that cannot.
   */
  apply(log: string, batches: readonly Batch[]): Promise<number>;
  /** If the cursor is missing or lower: sets it, and voids every entry with a new stamp. Returns the cursor. */
  restart(at: Position, stamp: string): Promise<number>;
}

/** A database, as `createCache` takes it. Made by `typeormSource`. */
export interface CacheSource {
  /** `poolSize` is how many connections loads share with the app. */
  open(loadTimeout: number): Promise<{ catalog: Catalog; log: ChangeLog; poolSize: number }>;
}
