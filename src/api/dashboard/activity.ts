import type { CacheStats, KeyspaceStats, Origin } from '../../index';

/** The counters that the page plots, at one moment. */
export interface Reading {
  at: number;
  reads: Partial<Record<Origin | 'kept', number>>;
  /** Responses in each bucket of `boundsMs`. */
  latencies: number[];
  boundsMs: readonly number[];
  loads: number;
  polls: number;
}

/** What happened between two readings. A figure is null where there was nothing to measure. */
export interface Activity {
  at: number;
  seconds: number;
  reads: Reading['reads'];
  hitRate: number | null;
  p50Ms: number | null;
  p99Ms: number | null;
  responsesPerSecond: number;
  loadsPerSecond: number;
  pollsPerSecond: number;
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** Rows and lists are loaded by one query a batch; a computed field runs its own for each key. */
function loadsOf({ kind, batches, batchedKeys }: KeyspaceStats): number {
  const { rebuild, refresh } = kind === 'computed' ? batchedKeys : batches;
  return rebuild + refresh;
}

export function toReading(stats: CacheStats, at: number): Reading {
  // A mark is bookkeeping: no client asks for it, and no query loads it.
  const keyspaces = Object.values(stats.keyspaces).filter(({ kind }) => kind !== 'mark');
  const reads: Record<string, number> = { kept: stats.keptReads };
  for (const keyspace of keyspaces) {
    for (const [origin, count] of Object.entries(keyspace.reads))
      reads[origin] = (reads[origin] ?? 0) + count;
  }
  const { responses, boundsMs } = stats.durations;
  const routes = Object.values(responses);
  const latencies = responses.apollo.counts.map((_, i) => sum(routes.map(({ counts }) => counts[i] ?? 0)));
  return { at, reads, latencies, boundsMs, loads: sum(keyspaces.map(loadsOf)), polls: stats.log.polls };
}

export function activityBetween(before: Reading, after: Reading): Activity {
  const seconds = Math.max(after.at - before.at, 1) / 1000;
  const earlier: Record<string, number> = before.reads;
  const reads = Object.fromEntries(
    Object.entries(after.reads).map(([origin, count]) => [origin, count - (earlier[origin] ?? 0)]),
  );
  const total = sum(Object.values(reads));
  const latencies = after.latencies.map((count, i) => count - (before.latencies[i] ?? 0));
  return {
    at: after.at,
    seconds,
    reads,
    hitRate: total > 0 ? 1 - ((reads.database ?? 0) + (reads.waited ?? 0)) / total : null,
    p50Ms: quantile(0.5, latencies, after.boundsMs),
    p99Ms: quantile(0.99, latencies, after.boundsMs),
    responsesPerSecond: sum(latencies) / seconds,
    loadsPerSecond: (after.loads - before.loads) / seconds,
    pollsPerSecond: (after.polls - before.polls) / seconds,
  };
}

/** Interpolates within a bucket, as Prometheus's histogram_quantile does. */
function quantile(share: number, counts: number[], bounds: readonly number[]): number | null {
  let rank = share * sum(counts);
  for (const [index, count] of counts.entries()) {
    const low = bounds[index - 1] ?? 0;
    if (count > 0 && rank <= count) return low + ((bounds[index] ?? low) - low) * (rank / count);
    rank -= count;
  }
  return null;
}
