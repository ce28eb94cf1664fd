import type { Mode } from '../cache/environment';
import type { CacheLoader } from '../cache/loader';
import { ROUTES, WORKS, type CacheEvent, type Route, type Work } from '../cache/observer';
import type { Source } from '../cache/ports';
import type { Engine } from '../changes/engine';
import type { PastEvent } from './events';
import { BOUNDS_MS, type Durations } from './histogram';
import type { KeyspaceCounts, Statistics } from './statistics';
import { recordOf } from './tally';

export interface KeyspaceStats extends KeyspaceCounts {
  /** A `mark` is the token behind `dependOn`. Its loads touch no database. */
  readonly kind: Source<unknown>['kind'];
  /** In the near tier. */
  readonly entries: number;
  /** Null where there is none, or while it is first built. */
  readonly filter: { readonly keys: number; readonly capacity: number; readonly bytes: number } | null;
}

/** One process's counters, since it started, and its state now. */
export interface CacheStats {
  readonly mode: Mode;
  readonly redis: 'none' | 'up' | 'down';
  readonly database: 'up' | 'down';
  /** `lagMs` is the age of the last answered poll: up to a second in an idle process. */
  readonly log: { readonly cursor: number; readonly lagMs: number; readonly polls: number };
  readonly near: { readonly bytes: number; readonly budget: number; readonly evictions: number };
  readonly loads: { readonly running: number; readonly queued: number; readonly concurrency: number };
  readonly responses: Record<Route, number>;
  /** The reads that kept responses and rows stood for. They are in no keyspace's `reads`. */
  readonly keptReads: number;
  /** Of the hits that were compared with the database. `ratio` is null until one has been. */
  readonly consistency: {
    readonly matched: number;
    readonly differed: number;
    readonly ratio: number | null;
  };
  readonly durations: {
    readonly boundsMs: readonly number[];
    readonly responses: Record<Route, Durations>;
    readonly batches: Record<Work, Durations>;
    readonly polls: Durations;
  };
  readonly events: Record<CacheEvent['type'], number>;
  /** The last few that `onEvent` was given, newest first. */
  readonly recentEvents: readonly PastEvent[];
  readonly keyspaces: Record<string, KeyspaceStats>;
}

export function snapshot(engine: Engine, statistics: Statistics): CacheStats {
  const { gate, near, lanes } = engine;
  const { responses, batches, polls, events } = statistics;
  const { running, queued, concurrency } = lanes.rebuild;
  const keyspaces = statistics.loaders().flatMap((loader) => {
    const counts = statistics.keyspaces.get(loader.source.id);
    return counts ? [[loader.source.id, keyspaceStats(loader, counts)] as const] : [];
  });
  return {
    mode: engine.mode,
    redis: engine.shared.state,
    database: gate.inDoubt ? 'down' : 'up',
    log: { cursor: gate.position.cursor, lagMs: engine.runtime.now() - gate.freshAt, polls: polls.total },
    near: { bytes: near.bytes, budget: near.budget, evictions: near.evictions },
    loads: { running, queued, concurrency },
    responses: recordOf(ROUTES, (route) => responses[route].total),
    keptReads: statistics.keptReads,
    consistency: consistencyOf(statistics.keyspaces.values()),
    durations: {
      boundsMs: [...BOUNDS_MS],
      responses: recordOf(ROUTES, (route) => responses[route].read()),
      batches: recordOf(WORKS, (work) => batches[work].read()),
      polls: polls.read(),
    },
    events: { ...events.counts },
    recentEvents: [...events.recent],
    keyspaces: Object.fromEntries(keyspaces),
  };
}

function keyspaceStats(
  { source, shelf, filter }: CacheLoader<unknown>,
  counts: KeyspaceCounts,
): KeyspaceStats {
  const bloom = filter?.serving;
  return {
    kind: source.kind,
    reads: { ...counts.reads },
    batches: { ...counts.batches },
    batchedKeys: { ...counts.batchedKeys },
    failures: { ...counts.failures },
    audits: { ...counts.audits },
    entries: shelf.near.size,
    filter: bloom ? { keys: bloom.count, capacity: bloom.capacity, bytes: bloom.bytes.length } : null,
  };
}

function consistencyOf(keyspaces: Iterable<KeyspaceCounts>): CacheStats['consistency'] {
  let matched = 0;
  let differed = 0;
  for (const { audits } of keyspaces) {
    matched += audits.matched;
    differed += audits.differed;
  }
  return { matched, differed, ratio: matched + differed > 0 ? matched / (matched + differed) : null };
}
