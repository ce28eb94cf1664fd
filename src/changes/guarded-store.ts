import type { Background } from '../cache/background';
import { hashText } from '../cache/bloom';
import { describe, type Observer } from '../cache/observer';
import {
  keyName,
  type Claim,
  type Lease,
  type Rejected,
  type SharedTier,
  type Space,
  type Stored,
} from '../cache/ports';
import type { Runtime } from '../cache/runtime';
import type { Follower } from './follower';
import type { ChangeLog, Locks, Store } from './ports';
import { Relay, type RelayHost } from './relay';

/** Short, since waiters sit out the lock of a holder that died; a live holder renews it while it loads. */
export const LOCK_MS = 700;
const RENEW_MS = 150;

interface Holding {
  readonly relay: Relay;
  readonly locks: Locks;
  readonly stamp: string;
  /** Where each locked key stood in the claim. */
  readonly indexes: readonly number[];
}

/**
 * Turns stores that can fail in any way into a tier that cannot: what Redis cannot vouch for is a miss.
 * There is one store for a single Redis, one for each hash tag on a Cluster, and none without Redis.
 */
export class GuardedStore implements SharedTier {
  private readonly relays: Relay[];

  constructor(
    stores: readonly Store[],
    log: ChangeLog,
    private readonly follower: Follower,
    private readonly runtime: Runtime,
    private readonly background: Background,
    observer: Observer,
  ) {
    let down = 0;
    const host: RelayHost = {
      runtime,
      background,
      log,
      position: () => follower.position,
      healthChanged(error) {
        if (error !== undefined && down++ === 0) {
          observer.event({ type: 'redis-down', message: `Redis is not being used: ${describe(error)}` });
        } else if (error === undefined && --down === 0) {
          observer.event({ type: 'redis-up', message: 'Redis is back' });
        }
      },
    };
    this.relays = stores.map(
      (store, shard) => new Relay(store, (name) => hashText(name) % stores.length === shard, host),
    );
    follower.onBatches = (batches) => {
      for (const relay of this.relays) relay.forward(batches);
    };
  }

  get state(): 'none' | 'up' | 'down' {
    if (this.relays.length === 0) return 'none';
    return this.relays.every((relay) => relay.isUp) ? 'up' : 'down';
  }

  async mget(space: Space, keys: readonly string[]): Promise<(Stored | undefined)[]> {
    const at = this.follower.position;
    const found = keys.map((): Stored | undefined => undefined);
    await this.eachShard(space, keys, String, async (relay, part, indexes) => {
      const reply = await relay.ask(at, () => relay.store.mget(at.log, space, part));
      if (reply) indexes.forEach((index, i) => (found[index] = reply.found[i]));
    });
    return found;
  }

  async claim(
    space: Space,
    all: readonly { key: string; rejected: Rejected }[],
    holdMs = Infinity,
  ): Promise<Lease> {
    const at = this.follower.position;
    const token = this.runtime.token();
    const claims = all.map((): Claim => 'alone');
    const holdings: Holding[] = [];
    await this.eachShard(space, all, keyOf, async (relay, wants, indexes) => {
      if (!relay.isUp) return;
      const reply = await relay.ask(at, () =>
        relay.store.claim(at, { space, wants, token, lockMs: LOCK_MS }),
      );
      if (!reply) {
        // The claim may still run. Queued behind it, this frees what it takes.
        relay.store.fill(at.log, { space, keys: wants.map(keyOf), token }, '', []).catch(() => {});
        return;
      }
      indexes.forEach((index, i) => (claims[index] = reply.claims[i] ?? 'alone'));
      const won = (_: unknown, i: number): boolean => reply.claims[i] === 'won';
      const locks = { space, keys: wants.filter(won).map(keyOf), token };
      if (locks.keys.length > 0)
        holdings.push({ relay, locks, stamp: reply.stamp, indexes: indexes.filter(won) });
    });
    const stopRenewing = this.renew(at.log, holdings, this.runtime.now() + holdMs);
    return {
      claims,
      settle(fillOf) {
        stopRenewing();
        for (const { relay, locks, stamp, indexes } of holdings) {
          relay.tell(() => relay.store.fill(at.log, locks, stamp, indexes.map(fillOf)));
        }
      },
    };
  }

  async isLocked(space: Space, key: string): Promise<boolean | undefined> {
    const at = this.follower.position;
    let locked: boolean | undefined;
    await this.eachShard(space, [key], String, async (relay) => {
      locked = (await relay.ask(at, () => relay.store.peekLock(at.log, space, key)))?.locked;
    });
    return locked;
  }

  private renew(log: string, holdings: readonly Holding[], until: number): () => void {
    if (holdings.length === 0) return () => {};
    const tick = (): void => {
      if (this.background.closed || this.runtime.now() >= until) return;
      for (const { relay, locks } of holdings) relay.tell(() => relay.store.renew(log, locks, LOCK_MS));
      cancel = this.runtime.after(RENEW_MS, tick, true);
    };
    let cancel = this.runtime.after(RENEW_MS, tick, true);
    return () => cancel();
  }

  /** Calls each store that holds any of the items, all at once. */
  private eachShard<T>(
    space: Space,
    items: readonly T[],
    key: (item: T) => string,
    call: (relay: Relay, part: readonly T[], indexes: readonly number[]) => Promise<void>,
  ): Promise<unknown> {
    const { relays } = this;
    const parts = new Map<Relay, { part: T[]; indexes: number[] }>();
    items.forEach((item, index) => {
      const relay = relays[relays.length > 1 ? hashText(keyName(space, key(item))) % relays.length : 0];
      if (!relay) return;
      let shard = parts.get(relay);
      if (!shard) parts.set(relay, (shard = { part: [], indexes: [] }));
      shard.part.push(item);
      shard.indexes.push(index);
    });
    return Promise.all([...parts].map(([relay, { part, indexes }]) => call(relay, part, indexes)));
  }
}

function keyOf(want: { key: string }): string {
  return want.key;
}
