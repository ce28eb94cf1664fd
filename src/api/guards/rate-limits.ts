import type { Cluster, Redis } from 'ioredis';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import type { Cost } from '../../index';
import { type Context, isRequestContext } from '../context';
import { httpError } from '../errors';
import type { Resources } from '../resources';
import type { Settings } from '../settings';
import { Budget } from './budget';
import { addressReader } from './client-address';

const SHARE_EVERY_MS = 100;

/** Each method charges for one costly thing, and throws a 429 when its budget is spent. */
export interface RateLimits {
  admit: (context: unknown, cost: Cost) => void;
  mutation(context: Context): void;
  review(shopId: string): void;
}

export function createRateLimits(
  settings: Settings,
  redis: Redis | Cluster | undefined,
  resources: Resources,
): RateLimits {
  const duration = settings.RATE_LIMIT_WINDOW;

  function limit(name: string, what: string, points: number, shareFrom = 1) {
    const budget = new Budget({ points, windowMs: duration * 1000, shareFrom });
    if (redis) {
      const keyPrefix = `breakwater-rate:${name}`;
      const shared = new RateLimiterRedis({ storeClient: redis, keyPrefix, points, duration });
      // One round at a time, so a silent Redis gathers no queue.
      let sharing = false;
      const timer = setInterval(async () => {
        if (sharing || redis.status !== 'ready') return;
        sharing = true;
        await budget.share((key, spent) => shared.penalty(key, spent));
        sharing = false;
      }, SHARE_EVERY_MS);
      resources.add(() => clearInterval(timer));
    }

    return (key: string) => {
      const retryAfter = Math.ceil(budget.spend(key) / 1000);
      if (retryAfter === 0) return;
      throw httpError(
        429,
        `Too many ${what}: the limit is ${points} in ${duration} s. Try again in ${retryAfter} s.`,
        { code: 'RATE_LIMITED', limit: name, retryAfter },
        { 'retry-after': String(retryAfter) },
      );
    };
  }

  const absent = limit('absent', 'requests for ids that do not exist', settings.RATE_LIMIT_ABSENT);
  const loads = limit('loads', 'reads from the database', settings.RATE_LIMIT_LOADS);
  const mutations = limit('mutations', 'mutations', settings.RATE_LIMIT_MUTATIONS);
  const shopReviews = limit('shopReviews', 'reviews of this shop', settings.RATE_LIMIT_SHOP_REVIEWS);
  const keyLoads = limit(
    'keyLoads',
    'reads of this key from the database',
    settings.RATE_LIMIT_KEY_LOADS,
    Math.ceil(settings.RATE_LIMIT_KEY_LOADS / 100),
  );

  const addressOf = addressReader(settings.TRUSTED_PROXIES);
  const clientOf = (context: Context) =>
    (context.client ??= context.viewer ? `user:${context.viewer.id}` : `address:${addressOf(context.req)}`);

  return {
    admit(context, { kind, keyspace, key }) {
      if (!isRequestContext(context)) return;
      if (kind === 'absent') return absent(clientOf(context));
      loads(clientOf(context));
      keyLoads(`${keyspace}:${key}`);
    },
    mutation: (context) => mutations(clientOf(context)),
    review: shopReviews,
  };
}
