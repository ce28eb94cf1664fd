import type { GraphQLSchema } from 'graphql';
import { MODES, type Mode } from './cache/environment';
import { misuse } from './cache/errors';
import type { PolicyOptions } from './cache/policy';
import { systemRuntime } from './cache/runtime';
import { Engine } from './changes/engine';
import { cachePlugin, type CachePlugin } from './graphql/apollo-plugin';
import { applyCache } from './graphql/apply';
import type { ComputedFields } from './graphql/computed';
import { hosts } from './graphql/host';
import { Requests } from './graphql/requests';
import { define } from './loaders/define';
import { EntityLoaders } from './loaders/entity-loaders';
import { Keyspaces } from './loaders/keyspaces';
import { inspect, invalidate, warm, type Inspection, type WarmOptions } from './loaders/maintenance';
import type { BatchFunction, DefinedLoader, EntityOf, Id, Loaders } from './loaders/types';
import type { HotKey } from './observe/hot-keys';
import { toPrometheus } from './observe/prometheus';
import { snapshot, type CacheStats } from './observe/snapshot';
import { Statistics } from './observe/statistics';
import { watchConnection } from './observe/watch-connection';
import { checkOptions, type CacheOptions } from './options';
import { redisStores } from './redis/redis-store';

/** An entity, or its name. */
type Target = EntityOf<unknown> | string;

export interface Cache {
  /**
   * A copy of the schema in which every `@cache` field is served from the cache. A code-first schema names its
   * `computed()` fields in the second argument, and they keep the framework's guards.
   */
  applyTo(schema: GraphQLSchema, computedFields?: ComputedFields): GraphQLSchema;
  apolloPlugin(): CachePlugin;
  /** For the app's own resolvers, guards and jobs. `context` is what `visible` and `admit` are given. */
  loaders(context?: unknown): Loaders;
  /** Caches any batch function, such as a call to another service. */
  define<K, V>(name: string, batch: BatchFunction<K, V>, policy?: PolicyOptions): DefinedLoader<K, V>;
  /** Once it resolves, every process sees what was committed before the call. It only waits, so it cannot fail. */
  flush(): Promise<void>;
  /** Loads these rows, or the whole table, into both tiers. Gives the number found. */
  warm(entity: Target, ids?: readonly Id[], options?: WarmOptions): Promise<number>;
  /** Drops a row, or the whole table, in every process. Ordinary writes never need it. */
  invalidate(entity: Target, ...id: [] | [Id]): Promise<void>;
  /** What each tier holds for a key. It also takes a keyspace's name, from `stats()`. */
  inspect(entity: Target, id: Id): Promise<Inspection>;
  stats(): CacheStats;
  /** The same figures in Prometheus's text format, with `labels` added to every series. */
  metrics(labels?: Record<string, string>): Promise<string>;
  /** The keys that this process has read most in the last minute. Unlike `stats()`, they may be private data. */
  hotKeys(count?: number): HotKey[];
  /** `off` and `shadow` answer from the database; `shadow` also compares each hit with that answer. */
  setMode(mode: Mode): void;
  /** Resolves when no background work is running: filter builds, fills, refreshes. */
  idle(): Promise<void>;
  /** Ends the cache's timers and its poll connection. The DataSource and the Redis client stay open. */
  close(): Promise<void>;
}

export async function createCache(options: CacheOptions): Promise<Cache> {
  const defaults = checkOptions(options);
  const { redis, prefix = 'breakwater', runtime = systemRuntime } = options;
  const { window = 20, memory = 64 * 2 ** 20, maxQueued = 50_000, loadTimeout = 10_000 } = options;
  const { catalog, log, poolSize } = await options.source.open(loadTimeout);
  const concurrency = options.concurrency ?? Math.ceil(poolSize / 2);
  const statistics = new Statistics(runtime, options.onEvent);
  const stores = redis ? redisStores(redis, prefix) : [];
  const engine = new Engine(
    log,
    stores,
    { window, memory, concurrency, maxQueued, loadTimeout },
    runtime,
    statistics,
  );
  await engine.start();

  const keyspaces = new Keyspaces(catalog, engine, defaults);
  statistics.loaders = () => keyspaces.all();
  const stopWatching = watchConnection(redis, engine);
  const entityLoaders = new EntityLoaders(keyspaces);
  const requests = new Requests(runtime, options);
  const host = { environment: engine, requests, flush: () => engine.gate.flush() };
  const cache: Cache = {
    applyTo: (schema, fields) => applyCache(schema, keyspaces, requests, options.ids, fields),
    apolloPlugin: () => cachePlugin(host),
    loaders: (context) => entityLoaders.forViewer(() => requests.readerOf(context)),
    define: (name, batch, policy) => define(keyspaces, name, batch, policy),
    flush: host.flush,
    warm: async (entity, ids, progress) => warm(keyspaces, catalog.model(entity), ids, progress),
    invalidate: async (entity, ...id) => invalidate(keyspaces, catalog.model(entity), id),
    inspect: (entity, id) => inspect(keyspaces, entity, id),
    stats: () => snapshot(engine, statistics),
    metrics: (labels) => toPrometheus(cache.stats(), labels),
    hotKeys: (count = 10) => statistics.hotKeys.top(count),
    setMode(mode) {
      if (!MODES.includes(mode)) throw misuse(`The mode must be one of ${MODES.join(', ')}, not ${mode}.`);
      engine.mode = mode;
    },
    idle: () => engine.background.idle(),
    close() {
      stopWatching();
      return engine.close();
    },
  };
  hosts.set(cache, host);
  return cache;
}
