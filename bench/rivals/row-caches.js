// Each rival's cache around the same loaders: `{ load, forget(source, id), empty() }`. The harness empties Redis itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectRedis } from './redis.js';
import { CACHE_ENTRIES, TTL_SECONDS } from './shop.js';
import { mapValues } from './sql.js';

export async function dedupeCache(loaders, { memory = true } = {}) {
  const { createCache } = await import('async-cache-dedupe');
  const storage = memory
    ? { type: 'memory', options: { size: CACHE_ENTRIES } }
    : { type: 'redis', options: { client: connectRedis() } };
  const cache = createCache({ ttl: TTL_SECONDS, storage });
  return {
    load: mapValues(loaders, (load, name) => cache.define(name, load)[name]),
    forget: (name, id) => cache.clear(name, id),
    empty: () => cache.clear(),
  };
}

export async function bentoCache(loaders, { memory = true } = {}) {
  const { BentoCache, bentostore } = await import('bentocache');
  const { MemoryDriver } = await import('bentocache/drivers/memory');
  const { redisBusDriver, redisDriver } = await import('bentocache/drivers/redis');
  const store = bentostore().useL2Layer(redisDriver({ connection: connectRedis() }));
  if (memory) {
    const { hostname: host, port } = new URL(process.env.REDIS_URL.split(',')[0]);
    // With `serialize: false`, its fastest setting, 1.6.1 copies a Redis hit into memory as text and then fails to read it.
    class ObjectMemory extends MemoryDriver {
      set(key, value, ttl) {
        return super.set(key, typeof value === 'string' ? JSON.parse(value) : value, ttl);
      }
    }
    store.useL1Layer({
      options: { maxItems: CACHE_ENTRIES, serialize: false },
      factory: (config) => new ObjectMemory(config),
    });
    store.useBus(redisBusDriver({ connection: { host, port: Number(port) } }));
  }
  // Rival processes share one Redis, and each has a database of its own.
  const name = `process${process.pid}`;
  const cache = new BentoCache({
    default: name,
    prefix: name,
    ttl: TTL_SECONDS * 1000,
    stores: { [name]: store },
  }).use(name);
  return {
    load: mapValues(
      loaders,
      (load, source) => (id) => cache.getOrSet({ key: `${source}:${id}`, factory: () => load(id) }),
    ),
    forget: (source, id) => cache.delete({ key: `${source}:${id}` }),
    empty: () => cache.clear(),
  };
}

/** The textbook recipe: GET, and on a miss a SETNX lock, a second look, the load, and a short-lived null. */
export function setnxCache(loaders) {
  const redis = connectRedis();
  const keyOf = (source, id) => `setnx:${source}:${id}`;

  async function rebuild(key, load) {
    const again = await redis.get(key);
    if (again !== null) return JSON.parse(again);
    const value = await load();
    await redis.set(key, JSON.stringify(value), 'EX', value === null ? 120 : TTL_SECONDS);
    return value;
  }

  async function read(key, load) {
    for (;;) {
      const held = await redis.get(key);
      if (held !== null) return JSON.parse(held);
      if (await redis.set(`lock:${key}`, '1', 'EX', 10, 'NX')) {
        return rebuild(key, load).finally(() => redis.del(`lock:${key}`));
      }
      await sleep(10);
    }
  }

  return {
    load: mapValues(loaders, (load, source) => (id) => read(keyOf(source, id), () => load(id))),
    forget: (source, id) => redis.del(keyOf(source, id)),
  };
}
