import { Problems } from './cache/errors';
import type { CacheEvent } from './cache/observer';
import { DEFAULT_POLICY, resolvePolicy, type Policy, type PolicyOptions } from './cache/policy';
import type { Runtime } from './cache/runtime';
import type { CacheSource } from './changes/ports';
import type { IdCodec } from './graphql/id-codec';
import type { RequestOptions } from './graphql/requests';
import type { RedisClient } from './redis/redis-store';

export interface CacheOptions extends RequestOptions {
  /** From `typeormSource`. */
  source: CacheSource;
  /** An ioredis client or Cluster, which stays the app's to close. Without one, each process caches for itself. */
  redis?: RedisClient;
  /** The start of every Redis key. Default: `breakwater`. */
  prefix?: string;
  /** For every field and loader that names none of its own. */
  defaults?: PolicyOptions;
  /**
   * W, in milliseconds: how soon a write shows everywhere, and how long a mutation waits. A larger one means fewer
   * polls. It must be the same in every process. Default: 20.
   */
  window?: number;
  /** The near tier's budget, in bytes. Default: 64 MiB. */
  memory?: number;
  /** How many queries the cache may run at once for waiting readers. Default: half the pool. */
  concurrency?: number;
  /** How many keys may wait for those queries before reads fail with CACHE_OVERLOADED. Default: 50,000. */
  maxQueued?: number;
  /** Milliseconds after which a load fails with SOURCE_UNAVAILABLE. Default: 10,000. */
  loadTimeout?: number;
  ids?: IdCodec;
  /** For the app's log: Redis or the database lost and back, resets, failed refreshes. */
  onEvent?: (event: CacheEvent) => void;
  /** Replaces the clock and randomness, in tests. */
  runtime?: Runtime;
}

const RANGES = {
  window: [0, 60_000],
  memory: [1024, 2 ** 40],
  concurrency: [1, 1000],
  maxQueued: [1, 10_000_000],
  loadTimeout: [1, 3_600_000],
  sample: [0, 1],
} as const;

/** Checks the options, and gives the default policy. */
export function checkOptions(options: CacheOptions): Policy {
  const problems = new Problems();
  if (typeof options.source?.open !== 'function')
    problems.add('source', 'pass typeormSource(dataSource, { entities }).');
  if (options.redis && typeof options.redis.sendCommand !== 'function') {
    problems.add('redis', 'pass an ioredis client, such as new Redis(url).');
  }
  if (options.prefix !== undefined && !/^[^{}]+$/.test(options.prefix)) {
    problems.add('prefix', 'it must not be empty or hold braces, which Redis Cluster reads as a hash tag.');
  }
  for (const [name, [least, most]] of Object.entries(RANGES)) {
    const value = options[name as keyof typeof RANGES];
    if (value !== undefined && !(typeof value === 'number' && value >= least && value <= most)) {
      problems.add(name, `it must be a number from ${least} to ${most}, not ${JSON.stringify(value)}.`);
    }
  }
  const policy = problems.attempt('defaults', () => resolvePolicy(options.defaults ?? {}, DEFAULT_POLICY));
  problems.throwIfAny('createCache was given options that it cannot use:');
  return policy ?? DEFAULT_POLICY;
}
