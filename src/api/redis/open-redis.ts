import { once } from 'node:events';
import { Cluster, Redis } from 'ioredis';
import type { Logger } from 'pino';
import { messageOf } from '../errors';
import type { Resources } from '../resources';
import type { Settings } from '../settings';
import type { RedisNode } from './parse-redis-node';
import { startPrivateRedis } from './start-private-redis';

/** A connection that owes a reply for this long is replaced. TCP alone takes many minutes to give up on one. */
const SILENCE_MS = 3000;

export interface RedisTier {
  client?: Redis | Cluster;
  /** For people and logs: it holds no password. */
  description: string;
}

/** A Redis that is out of reach does not stop start-up: the client keeps trying, and the cache does without. */
export async function openRedis(settings: Settings, resources: Resources, log: Logger): Promise<RedisTier> {
  const tier = await choose(settings, resources);
  const { client, description } = tier;
  if (!client) return tier;

  resources.add(() => client.disconnect());
  // The cache reports an outage once; the client would on every attempt to reconnect.
  client.on('error', (error: unknown) => log.debug({ cause: messageOf(error) }, 'redis error'));
  await once(client, 'ready', { signal: AbortSignal.timeout(2000) }).catch((error: unknown) => {
    log.warn({ redis: description, cause: messageOf(error) }, 'Redis is not ready; starting without it');
  });
  return tier;
}

async function choose(settings: Settings, resources: Resources): Promise<RedisTier> {
  if (settings.REDIS_MODE === 'off') return { description: 'no Redis tier (REDIS_MODE is off)' };
  if (settings.REDIS_URL) return connect(settings, settings.REDIS_URL);
  const path = settings.REDIS_SOCKET;
  if (path) return { client: new Redis({ path }), description: `Redis at ${path}` };
  const server = await startPrivateRedis(resources);
  return server
    ? { client: new Redis({ path: server.path }), description: `a private ${server.program}` }
    : { description: 'no Redis tier (REDIS_URL is unset, and no redis-server or valkey-server is on PATH)' };
}

function connect(settings: Settings, given: RedisNode[]): RedisTier {
  const defaultPort = settings.REDIS_MODE === 'sentinel' ? 26_379 : 6379;
  const nodes = given.map(({ host, port = defaultPort }) => ({ host, port }));
  const where = nodes.map(({ host, port }) => `${host}:${port}`).join(', ');
  const access = { ...given[0]?.access, socketTimeout: SILENCE_MS };

  if (settings.REDIS_MODE === 'cluster') {
    return { client: new Cluster(nodes, { redisOptions: access }), description: `Redis Cluster at ${where}` };
  }
  if (settings.REDIS_MODE === 'sentinel') {
    const name = settings.REDIS_SENTINEL_MASTER;
    const client = new Redis({
      ...access,
      name,
      sentinels: nodes,
      sentinelPassword: settings.REDIS_SENTINEL_PASSWORD,
      sentinelTLS: access.tls,
      enableTLSForSentinelMode: access.tls !== undefined,
      failoverDetector: true,
    });
    return { client, description: `Redis master ${name}, through Sentinel at ${where}` };
  }
  return { client: new Redis({ ...access, ...nodes[0] }), description: `Redis at ${where}` };
}
