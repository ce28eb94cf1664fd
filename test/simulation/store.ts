import { keyName, VIEWS, type Fill, type Position, type Space, type Stored } from '../../src/cache/ports';
import { NO_CURSOR, type Batch, type ClaimRequest, type Locks, type Store } from '../../src/changes/ports';

interface Meta {
  readonly cursor: number;
  readonly stamp: string;
  readonly resets: Readonly<Record<string, number>>;
}

/** An entry, whose `mark` is its stamp and shape, or a lock, whose `mark` is its token. */
interface Item {
  readonly mark: string;
  readonly expiresAt: number;
  readonly stored?: Stored;
}

export type Condition = 'well' | 'read-only' | 'full';

/** What one Redis holds. Items are never changed in place, so a copy of the maps is a snapshot. */
export class StoreData {
  condition: Condition = 'well';
  private hasWritten = false;

  constructor(
    readonly now: () => number,
    readonly metas = new Map<string, Meta>(),
    readonly entries = new Map<string, Item>(),
    readonly locks = new Map<string, Item>(),
  ) {}

  copy(): StoreData {
    return new StoreData(this.now, new Map(this.metas), new Map(this.entries), new Map(this.locks));
  }

  evict(doomed: () => boolean): void {
    for (const map of [this.metas, this.entries, this.locks]) {
      for (const key of map.keys()) if (doomed()) map.delete(key);
    }
  }

  live(item: Item | undefined): Item | undefined {
    return item && item.expiresAt > this.now() ? item : undefined;
  }

  run<T>(script: Script<T>): T {
    this.hasWritten = false;
    return script(this);
  }

  /** A full Redis refuses a command that may take memory, unless its script has written already. */
  write(kind: 'takes memory' | 'takes none'): void {
    if (this.condition === 'read-only') throw new Error('READONLY');
    if (this.condition === 'full' && kind === 'takes memory' && !this.hasWritten) throw new Error('OOM');
    this.hasWritten = true;
  }
}

export type Script<T> = (data: StoreData) => T;
/** Runs `script` on a Redis, and brings its result back. */
export type Send = <T>(script: Script<T>) => Promise<T>;

const stampOf = (meta: Meta, space: Space) => `${meta.stamp}.${meta.resets[space.table] ?? 0}`;

/** src/redis/scripts.ts, in memory. test/contract holds it to the real one. */
export class SimulatedStore implements Store {
  constructor(
    private readonly tag: number,
    private readonly send: Send,
  ) {}

  mget(log: string, space: Space, keys: readonly string[]) {
    return this.send((data) => {
      const meta = data.metas.get(this.meta(log));
      const found = keys.map((key) => meta && this.find(data, meta, space, this.name(log, space, key)));
      return { cursor: meta?.cursor ?? NO_CURSOR, found };
    });
  }

  claim(at: Position, { space, wants, token, lockMs }: ClaimRequest) {
    return this.send((data) => {
      const meta = data.metas.get(this.meta(at.log));
      if (!meta || meta.cursor < at.cursor)
        return { cursor: meta?.cursor ?? NO_CURSOR, stamp: '', claims: [] };
      const claims = wants.map(({ key, rejected }): Stored | 'won' | 'busy' => {
        const name = this.name(at.log, space, key);
        const stored = this.find(data, meta, space, name);
        if (stored && rejected !== 'any' && rejected !== stored.version) return stored;
        data.write('takes memory');
        if (data.live(data.locks.get(name))) return 'busy';
        data.locks.set(name, { mark: token, expiresAt: data.now() + lockMs });
        return 'won';
      });
      return { cursor: meta.cursor, stamp: stampOf(meta, space), claims };
    });
  }

  peekLock(log: string, space: Space, key: string) {
    return this.send((data) => ({
      cursor: data.metas.get(this.meta(log))?.cursor ?? NO_CURSOR,
      locked: data.live(data.locks.get(this.name(log, space, key))) !== undefined,
    }));
  }

  renew(log: string, locks: Locks, lockMs: number) {
    return this.whereHeld(log, locks, (data, name) => {
      data.write('takes none');
      data.locks.set(name, { mark: locks.token, expiresAt: data.now() + lockMs });
    });
  }

  fill(log: string, locks: Locks, stamp: string, fills: readonly (Fill | undefined)[]) {
    return this.whereHeld(log, locks, (data, name, index) => {
      const fill = fills[index];
      data.write(fill ? 'takes memory' : 'takes none');
      data.locks.delete(name);
      if (!fill) return;
      const stored = { body: fill.body, version: fill.version };
      data.entries.set(name, {
        mark: `${stamp}|${locks.space.shape}`,
        expiresAt: data.now() + fill.keepMs,
        stored,
      });
    });
  }

  apply(log: string, batches: readonly Batch[]) {
    return this.send((data) => {
      const id = this.meta(log);
      let meta = data.metas.get(id);
      if (!meta) return NO_CURSOR;
      for (const { n, keys, resets } of batches) {
        if (n !== meta.cursor + 1) continue;
        for (const key of keys) {
          data.write('takes none');
          for (const view of VIEWS) {
            const name = `${id}:${view}:${key}`;
            data.entries.delete(name);
            data.locks.delete(name);
          }
        }
        meta = { stamp: meta.stamp, cursor: n, resets: meta.resets };
        for (const table of resets) meta = { ...meta, resets: { ...meta.resets, [table]: n } };
      }
      data.write('takes memory');
      data.metas.set(id, meta);
      return meta.cursor;
    });
  }

  restart({ log, cursor }: Position, stamp: string) {
    return this.send((data) => {
      const meta = data.metas.get(this.meta(log));
      if (meta && meta.cursor >= cursor) return meta.cursor;
      data.write('takes memory');
      data.metas.set(this.meta(log), { stamp, cursor, resets: {} });
      return cursor;
    });
  }

  private whereHeld(log: string, locks: Locks, act: (data: StoreData, name: string, index: number) => void) {
    return this.send((data) =>
      locks.keys.forEach((key, index) => {
        const name = this.name(log, locks.space, key);
        if (data.live(data.locks.get(name))?.mark === locks.token) act(data, name, index);
      }),
    );
  }

  private find(data: StoreData, meta: Meta, space: Space, name: string): Stored | undefined {
    const entry = data.live(data.entries.get(name));
    return entry?.mark === `${stampOf(meta, space)}|${space.shape}` ? entry.stored : undefined;
  }

  private meta(log: string): string {
    return `${log}:${this.tag}`;
  }

  private name(log: string, space: Space, key: string): string {
    return `${this.meta(log)}:${space.view}:${keyName(space, key)}`;
  }
}
