import DataLoader from 'dataloader';
import { Bypass } from './bypass';
import type { Entry } from './entry';
import { MAX_BATCH, type Environment, type Lanes } from './environment';
import { Flights, type Flight } from './flights';
import { KeyFilter } from './key-filter';
import type { MaybePromise } from './maybe-promise';
import { describe, type Origin, type ReadCounter } from './observer';
import { judge, type Policy } from './policy';
import type { Source, Stored, Watcher } from './ports';
import type { Reader } from './reader';
import { Rebuilder } from './rebuilder';
import { Shelf } from './shelf';

const FIRST_REFRESH_BACKOFF_MS = 250;
const LONGEST_REFRESH_BACKOFF_MS = 30_000;

/**
 * The cache-aware DataLoader. There is one for each keyspace, shared by all requests of the process.
 *
 *   load(id) -> key check     an impossible id is absent, with no I/O
 *            -> window        waits, if need be, until recent writes have been applied
 *            -> near tier     in process; a hit returns without a promise
 *            -> Bloom filter  an id that no row has stops here
 *            -> lookup        DataLoader: one MGET for hits and empty sentinels
 *            -> rebuild       DataLoader: per-key SET NX locks, one query, fenced fill
 *
 * A lapsed LOGICAL entry is served from either tier, and refreshed by a rebuild that nobody awaits.
 */
export class CacheLoader<V> implements Watcher {
  readonly shelf: Shelf<V>;
  readonly filter: KeyFilter | undefined;
  readonly bypass: Bypass<V>;
  private readonly lookups: Flights<Flight, Entry<V> | undefined>;
  private readonly rebuilds: Rebuilder<V>;
  private readonly refreshes: Rebuilder<V>;
  private readonly count: ReadCounter;

  constructor(
    readonly source: Source<V>,
    private readonly environment: Environment,
    lanes: Lanes,
  ) {
    const { runtime, observer, shared, near, gate } = environment;
    const mget = new DataLoader<string, Stored | undefined>(
      (keys) => observer.work('lookup', source.id, keys.length, () => shared.mget(source.space, keys)),
      { cache: false, maxBatchSize: MAX_BATCH, batchScheduleFn: (dispatch) => runtime.defer(dispatch) },
    );
    this.shelf = new Shelf(source, near.map(), runtime);
    this.filter = source.keys && new KeyFilter(source, source.keys, environment);
    this.lookups = new Flights((flight) =>
      mget.load(flight.key).then((stored) => stored && this.shelf.adopt(flight, stored)),
    );
    this.rebuilds = new Rebuilder('rebuild', source, this.shelf, environment, lanes.rebuild);
    this.refreshes = new Rebuilder('refresh', source, this.shelf, environment, lanes.refresh);
    this.bypass = new Bypass(source, environment, lanes.rebuild, (...read) => this.getCached(...read));
    this.count = observer.reads(source.id);
    gate.watch(source.space, this);
  }

  load(id: unknown, policy: Policy, reader: Reader): MaybePromise<V | null> {
    const key = this.source.canonical(id);
    if (key !== undefined) return this.get(key, policy, reader);
    this.record('', 'impossible', reader);
    reader.charge('absent', this.source.id, '');
    return null;
  }

  /** `load`, for a key that is already canonical. */
  get(key: string, policy: Policy, reader: Reader): MaybePromise<V | null> {
    if (this.environment.mode !== 'on' && !reader.internal) return this.bypass.get(key, policy, reader);
    const value = this.getCached(key, policy, reader);
    // After the read, so that on a miss it is the request, not its audit, that asks for the load and is charged.
    if (reader.audited) this.bypass.audit(key, policy);
    return value;
  }

  changed(key: string): void {
    this.shelf.near.delete(key);
    for (const flights of this.allFlights()) flights.detach(key);
    this.filter?.add(key);
  }

  reset(): void {
    this.shelf.near.clear();
    for (const flights of this.allFlights()) flights.detachAll();
    this.filter?.reset();
  }

  private getCached(key: string, policy: Policy, reader: Reader): MaybePromise<V | null> {
    if (reader.pastGate || this.environment.gate.isOpen(reader.startedAt))
      return this.read(key, policy, reader);
    return this.readAfterWindow(key, policy, reader);
  }

  private async readAfterWindow(key: string, policy: Policy, reader: Reader): Promise<V | null> {
    const { gate } = this.environment;
    if (!(await gate.wait(reader.startedAt, policy.strategy === 'LOGICAL'))) {
      const held = this.shelf.get(key) ?? (await this.lookUp(key));
      if (held && judge(held, policy, reader.startedAt) !== 'expired') {
        reader.unverified = true;
        return this.answer(key, held, 'unverified', policy, reader);
      }
      await gate.wait(reader.startedAt, false);
    }
    return this.read(key, policy, reader);
  }

  private read(key: string, policy: Policy, reader: Reader): MaybePromise<V | null> {
    const held = this.shelf.get(key);
    const origin = held && this.use(key, held, 'near', policy, reader);
    if (origin) return this.answer(key, held, origin, policy, reader);
    if (this.filter?.excludes(key) && !reader.exact)
      return this.answer(key, undefined, 'filter', policy, reader);
    return this.fetch(key, policy, reader, this.environment.gate.epoch);
  }

  private async fetch(key: string, policy: Policy, reader: Reader, epoch: number): Promise<V | null> {
    const failure = reader.failures?.get(`${this.source.id}:${key}`);
    if (failure) throw failure;
    // A rebuild may land while the lookup is under way, hence the second glance at the near tier.
    let entry = this.rebuilds.flights.get(key)
      ? undefined
      : ((await this.lookUp(key)) ?? this.shelf.get(key));
    let origin = entry && this.use(key, entry, 'redis', policy, reader);
    if (!entry || !origin) {
      const joined = this.rebuilds.flights.get(key) !== undefined;
      if (!joined) reader.charge('load', this.source.id, key);
      try {
        const rebuilt = await this.rebuilds.join(key, policy, entry?.version);
        entry = rebuilt.entry;
        origin = joined || rebuilt.waited ? 'waited' : 'database';
      } catch (error) {
        reader.failures?.set(`${this.source.id}:${key}`, error);
        throw error;
      }
    }
    // Nothing names a derived key in the log, so its flight is never detached: see whether we joined too late.
    if (entry.basis && entry.epoch < epoch && !entry.basis.isLive())
      return this.fetch(key, policy, reader, epoch);
    return this.answer(key, entry, origin, policy, reader);
  }

  private lookUp(key: string): Promise<Entry<V> | undefined> {
    const { epoch } = this.environment.gate;
    return this.lookups.get(key)?.result ?? this.lookups.start({ key, epoch, detached: false });
  }

  /** Applies the policy to an entry from `tier`. Undefined means that it cannot be served. */
  private use(
    key: string,
    entry: Entry<V>,
    tier: Origin,
    policy: Policy,
    reader: Reader,
  ): Origin | undefined {
    const verdict = judge(entry, policy, reader.startedAt);
    if (verdict === 'fresh') return entry.value === null ? 'sentinel' : tier;
    if (verdict === 'expired') return undefined;
    this.refresh(key, entry, policy);
    return 'lapsed';
  }

  private refresh(key: string, entry: Entry<V>, policy: Policy): void {
    const { runtime, background, observer } = this.environment;
    const { refreshes } = this;
    if (refreshes.flights.get(key) || refreshes.lane.isFull || runtime.now() < entry.nextRefreshAt) return;
    background.run(
      refreshes.join(key, policy, entry.version).catch((error: unknown) => {
        const backoff = FIRST_REFRESH_BACKOFF_MS * 2 ** entry.refreshFailures++;
        entry.nextRefreshAt = runtime.now() + Math.min(backoff, LONGEST_REFRESH_BACKOFF_MS);
        observer.event({
          type: 'refresh-failed',
          message: `${this.source.id} was not refreshed: ${describe(error)}`,
        });
      }),
    );
  }

  private answer(
    key: string,
    entry: Entry<V> | undefined,
    origin: Origin,
    policy: Policy,
    reader: Reader,
  ): V | null {
    const value = entry ? entry.value : null;
    this.record(key, origin, reader);
    reader.saw(this.source, key, entry, policy);
    if (value === null && this.source.kind === 'row') reader.charge('absent', this.source.id, key);
    return value;
  }

  private record(key: string, origin: Origin, reader: Reader): void {
    if (!reader.internal) this.count(origin, key);
    reader.trace?.(this.source.id, origin);
  }

  private allFlights(): { detach(key: string): void; detachAll(): void }[] {
    return [this.lookups, this.rebuilds.flights, this.refreshes.flights, this.bypass.audits];
  }
}
