import type { Basis } from '../cache/entry';
import type { CacheLoader } from '../cache/loader';
import {
  ORIGINS,
  ROUTES,
  WORKS,
  type CacheEvent,
  type Observer,
  type Origin,
  type ReadCounter,
  type Route,
  type Work,
} from '../cache/observer';
import type { Runtime } from '../cache/runtime';
import { Events } from './events';
import { Histogram } from './histogram';
import { HotKeys } from './hot-keys';
import { Sampler } from './sampler';
import { inSpan } from './spans';
import { recordOf, zeros } from './tally';

const READ_SAMPLES_A_SECOND = 500;
/** Fewer, since each stands for many keys. */
const KEPT_SAMPLES_A_SECOND = 100;
const MAX_CREDITED_KEYS = 64;

export interface KeyspaceCounts {
  /** Keys read, by where the answer came from. */
  readonly reads: Record<Origin, number>;
  /** Batches begun. For rows and lists, `rebuild` and `refresh` are one query each. */
  readonly batches: Record<Work, number>;
  /** The keys in those batches. */
  readonly batchedKeys: Record<Work, number>;
  /** Batches that failed as a whole. */
  readonly failures: Record<Work, number>;
  /** Hits that were compared with the database. */
  readonly audits: { matched: number; differed: number };
}

/** The observer that every cache has. A hit costs it a few increments; anything dearer is sampled or per batch. */
export class Statistics implements Observer {
  readonly keyspaces = new Map<string, KeyspaceCounts>();
  readonly responses = recordOf(ROUTES, () => new Histogram());
  readonly batches = recordOf(WORKS, () => new Histogram());
  readonly polls = new Histogram();
  readonly events: Events;
  readonly hotKeys: HotKeys;
  keptReads = 0;
  /** Set once the loaders exist, which is after their observer does. */
  loaders: () => readonly CacheLoader<unknown>[] = () => [];
  private readonly readSampler: Sampler;
  private readonly keptSampler: Sampler;

  constructor(
    private readonly runtime: Runtime,
    onEvent?: (event: CacheEvent) => void,
  ) {
    this.events = new Events(runtime, onEvent);
    this.hotKeys = new HotKeys(runtime);
    this.readSampler = new Sampler(runtime, READ_SAMPLES_A_SECOND);
    this.keptSampler = new Sampler(runtime, KEPT_SAMPLES_A_SECOND);
  }

  reads(keyspace: string): ReadCounter {
    const { reads } = this.countsOf(keyspace);
    const { readSampler, hotKeys } = this;
    return (origin, key) => {
      // A named property is several times faster than a computed one, and this is the origin of most reads.
      if (origin === 'near') reads.near++;
      else reads[origin]++;
      const weight = readSampler.weigh();
      if (weight > 0 && origin !== 'impossible') hotKeys.add(keyspace, key, weight);
    };
  }

  work<T>(work: Work, keyspace: string, keys: number, run: () => Promise<T>): Promise<T> {
    const counts = this.countsOf(keyspace);
    counts.batches[work]++;
    counts.batchedKeys[work] += keys;
    const startedAt = this.runtime.now();
    const end = (): void => this.batches[work].add(this.runtime.now() - startedAt);
    const result = inSpan(work, keyspace, keys, run);
    result.then(end, () => {
      counts.failures[work]++;
      end();
    });
    return result;
  }

  audited(keyspace: string, matched: boolean): void {
    this.countsOf(keyspace).audits[matched ? 'matched' : 'differed']++;
  }

  responded(route: Route, startedAt: number): void {
    this.responses[route].add(this.runtime.now() - startedAt);
  }

  reused(kept: Basis): void {
    this.keptReads += kept.reads;
    const weight = this.keptSampler.weigh();
    if (weight > 0) this.creditKeys(kept, weight);
  }

  polled(ms: number): void {
    this.polls.add(ms);
    // Polls go on in an idle process, which spares the samplers a timer.
    this.readSampler.relax();
    this.keptSampler.relax();
  }

  event(event: CacheEvent): void {
    this.events.add(event);
  }

  /** A kept response reads nothing, so the very hottest keys would otherwise look cold. */
  private creditKeys(kept: Basis, weight: number): void {
    const loaders = this.loaders();
    // A computed result's own reads are among the slots too, and may repeat the response's.
    for (const { home, key } of new Set(kept.slots.slice(0, MAX_CREDITED_KEYS))) {
      const source = loaders.find(({ shelf }) => shelf.near === home)?.source;
      if (source && source.kind !== 'mark') this.hotKeys.add(source.id, key, weight);
    }
  }

  private countsOf(keyspace: string): KeyspaceCounts {
    let counts = this.keyspaces.get(keyspace);
    if (!counts) {
      counts = {
        reads: zeros(ORIGINS),
        batches: zeros(WORKS),
        batchedKeys: zeros(WORKS),
        failures: zeros(WORKS),
        audits: { matched: 0, differed: 0 },
      };
      this.keyspaces.set(keyspace, counts);
    }
    return counts;
  }
}
