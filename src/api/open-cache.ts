import type { Logger } from 'pino';
import { type Cache, createCache, type IdCodec, signedIds, typeormSource } from '../index';
import { localVisitors, wantsTrace } from './dashboard/access';
import { Review, Shop, ShopType, User, Voucher } from './database/entities';
import type { Database } from './database/open-database';
import { createRateLimits, type RateLimits } from './guards/rate-limits';
import { openRedis, type RedisTier } from './redis/open-redis';
import type { Resources } from './resources';
import type { Settings } from './settings';

export interface Services {
  settings: Settings;
  log: Logger;
  database: Database;
  redis: RedisTier;
  cache: Cache;
  ids: IdCodec | undefined;
  rateLimits: RateLimits | undefined;
}

/** Opens Redis and the cache on a migrated database. */
export async function openCache(
  settings: Settings,
  database: Database,
  resources: Resources,
  log: Logger,
): Promise<Services> {
  const redis = await openRedis(settings, resources, log);
  const ids = settings.ID_SECRET ? signedIds(settings.ID_SECRET) : undefined;
  const rateLimits = settings.RATE_LIMIT ? createRateLimits(settings, redis.client, resources) : undefined;

  const cache = await createCache({
    source: typeormSource(database.dataSource, {
      entities: [ShopType, Shop, Voucher, Review, { entity: User, omit: ['email'] }],
      capture: 'verify',
      pollConnection: database.embedded ? 'pooled' : 'own',
    }),
    redis: redis.client,
    defaults: settings.CACHE_TTL ? { ttl: settings.CACHE_TTL } : {},
    window: settings.CACHE_WINDOW_MS,
    memory: settings.CACHE_MEMORY_MB * 2 ** 20,
    ids,
    admit: rateLimits?.admit,
    trace: wantsTrace(localVisitors(settings)),
    sample: settings.CACHE_SAMPLE,
    onEvent: ({ type, message }) => log[type.endsWith('-up') ? 'info' : 'warn']({ event: type }, message),
  });
  resources.add(() => cache.close());
  cache.setMode(settings.CACHE_MODE);
  return { settings, log, database, redis, cache, ids, rateLimits };
}
