import { MODES } from '../cache/environment';
import type { Durations } from './histogram';
import type { CacheStats, KeyspaceStats } from './snapshot';

type Labels = Record<string, string | number>;

export interface Sample {
  readonly labels: Labels;
  readonly value: number;
  /** `_bucket`, `_sum` or `_count`, in a histogram. */
  readonly suffix?: string;
}

export interface Family {
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly name: string;
  readonly help: string;
  readonly samples: readonly Sample[];
}

const family =
  (type: Family['type']) =>
  (name: string, help: string, samples: Sample[]): Family => ({ type, name, help, samples });
const counter = family('counter');
const gauge = family('gauge');
const histogram = family('histogram');

/** No sample, rather than a made-up one, where there is nothing to measure. */
const one = (value: number | null | undefined): Sample[] => (value == null ? [] : [{ labels: {}, value }]);

function each<T>(label: string, record: Record<string, T>, samplesOf: (item: T) => Sample[]): Sample[] {
  return Object.entries(record).flatMap(([name, item]) =>
    samplesOf(item).map((sample) => ({ ...sample, labels: { [label]: name, ...sample.labels } })),
  );
}

function buckets(boundsMs: readonly number[], { counts, sumMs }: Durations): Sample[] {
  let total = 0;
  const cumulative = counts.map((count, index) => {
    const bound = boundsMs[index];
    const le = bound === undefined ? '+Inf' : Number((bound / 1000).toPrecision(6));
    return { suffix: '_bucket', labels: { le }, value: (total += count) };
  });
  return [
    ...cumulative,
    { suffix: '_sum', labels: {}, value: sumMs / 1000 },
    { suffix: '_count', labels: {}, value: total },
  ];
}

/** Every label is one of a fixed list or a keyspace's name, so no request can add a series. */
export function metricFamilies(stats: CacheStats): Family[] {
  const { durations, near, loads, log } = stats;
  const timed = (item: Durations) => buckets(durations.boundsMs, item);
  const perKeyspace = (samplesOf: (keyspace: KeyspaceStats) => Sample[]) =>
    each('keyspace', stats.keyspaces, samplesOf);
  const split = (label: string, part: 'reads' | 'batches' | 'batchedKeys' | 'failures' | 'audits') =>
    perKeyspace((keyspace) => each<number>(label, keyspace[part], one));
  const modes = MODES.map((mode) => ({ labels: { mode }, value: Number(mode === stats.mode) }));
  const redisUp = stats.redis === 'none' ? null : Number(stats.redis === 'up');

  // prettier-ignore
  return [
    counter('reads_total', 'Keys read, by where the answer came from.', split('origin', 'reads')),
    counter('kept_reads_total', 'Reads that kept responses and rows stood for.', one(stats.keptReads)),
    counter('responses_total', 'Responses, by how they were made.', each('route', stats.responses, one)),
    histogram('response_seconds', 'From request to response.', each('route', durations.responses, timed)),

    counter('batches_total', 'Lookups, rebuilds, refreshes and key scans begun.', split('work', 'batches')),
    counter('batch_keys_total', 'Keys in those batches.', split('work', 'batchedKeys')),
    counter('batch_failures_total', 'Batches that failed as a whole.', split('work', 'failures')),
    histogram('batch_seconds', 'The time that a batch ran for.', each('work', durations.batches, timed)),
    gauge('loads_running', 'Queries running for waiting readers.', one(loads.running)),
    gauge('loads_concurrency', 'The most that may run at once.', one(loads.concurrency)),
    gauge('loads_queued_keys', 'Keys waiting for a query.', one(loads.queued)),

    gauge('near_bytes', 'The size of the near tier.', one(near.bytes)),
    gauge('near_budget_bytes', 'The most that it may hold.', one(near.budget)),
    gauge('near_entries', 'Entries in the near tier.', perKeyspace(({ entries }) => one(entries))),
    counter('near_evictions_total', 'Entries dropped to make room.', one(near.evictions)),
    gauge('filter_keys', 'Keys in a Bloom filter.', perKeyspace(({ filter }) => one(filter?.keys))),
    gauge('filter_capacity_keys', 'Keys at which it is rebuilt.', perKeyspace(({ filter }) => one(filter?.capacity))),

    gauge('log_lag_seconds', 'The age of the last answered poll of the change log.', one(log.lagMs / 1000)),
    histogram('poll_seconds', 'The round trip of an answered poll.', timed(durations.polls)),
    gauge('database_up', '1 while the database answers polls.', one(Number(stats.database === 'up'))),
    gauge('redis_up', '1 while Redis is in use. Absent if none is configured.', one(redisUp)),
    counter('events_total', 'Outages, resets and background failures.', each('type', stats.events, one)),

    gauge('mode', '1 for the current mode.', modes),
    counter('audits_total', 'Hits that were compared with the database.', split('result', 'audits')),
    gauge('consistency_ratio', 'The share of compared hits that matched.', one(stats.consistency.ratio)),
  ];
}
