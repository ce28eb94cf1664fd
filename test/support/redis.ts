import { Redis, type RedisOptions } from 'ioredis';
import * as servers from '../../scripts/servers/index.cjs';
import { closedAfterwards, onCleanup } from './cleanup';

/** Test files use this Redis side by side, so anything that flushes or breaks one takes `startRedis`. */
export const sharedRedisUrl = process.env.TEST_REDIS_URL!;

/** A Redis of the test's own, to `call`, `stop`, `start`, `restart`, `freeze` and `thaw`. */
export const startRedis = async (config: string[] = []) => closedAfterwards(await servers.startRedis(config));

export const startRedisCluster = async (options = {}) =>
  closedAfterwards(await servers.startRedisCluster(options));

export const startRedisSentinel = async (options = {}) =>
  closedAfterwards(await servers.startRedisSentinel(options));

/** An ioredis client with its default settings. */
export function connectRedis(url = sharedRedisUrl, options: RedisOptions = {}) {
  const client = new Redis(url, options);
  // Without a listener, ioredis prints every failed attempt to reach a server that the test has stopped.
  client.on('error', () => {});
  onCleanup(() => client.disconnect());
  return client;
}
