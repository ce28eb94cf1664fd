import type { Mode } from '../cache/environment';
import type { CacheLoader } from '../cache/loader';
import type { Route } from '../cache/observer';
import type { Engine } from '../changes/engine';
import type { KeyspaceCounts, Statistics } from './statistics';

export interface KeyspaceStats extends KeyspaceCounts {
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
  readonly keyspaces: Record<string, KeyspaceStats>;
}

export function snapshot(
  engine: Engine,
  statistics: Statistics,
  loaders: readonly CacheLoader<unknown>[],
): CacheStats {
  const { gate, near, lanes } = engine;
  const keyspaces: Record<string, KeyspaceStats> = {};
  for (const { source, shelf, filter } of loaders) {
    const counts = statistics.keyspaces.get(source.id);
    if (!counts) continue;
    const bloom = filter?.serving;
    keyspaces[source.id] = {
      reads: { ...counts.reads },
      batches: { ...counts.batches },
      audits: { ...counts.audits },
      entries: shelf.near.size,
      filter: bloom ? { keys: bloom.count, capacity: bloom.capacity, bytes: bloom.bytes.length } : null,
    };
  }
  const { running, queued, concurrency } = lanes.rebuild;
  return {
    mode: engine.mode,
    redis: engine.shared.state,
    database: gate.inDoubt ? 'down' : 'up',
    log: {
      cursor: gate.position.cursor,
      lagMs: engine.runtime.now() - gate.freshAt,
      polls: statistics.polls,
    },
    near: { bytes: near.bytes, budget: near.budget, evictions: near.evictions },
    loads: { running, queued, concurrency },
    responses: { ...statistics.responses },
    keyspaces,
  };
}
