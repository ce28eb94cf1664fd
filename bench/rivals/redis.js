import { Cluster, Redis } from 'ioredis';

/** A client for REDIS_URL and REDIS_MODE, which mean here what they mean to the API. */
export function connectRedis() {
  const options = { enableAutoPipelining: true };
  const { REDIS_MODE, REDIS_URL } = process.env;
  return REDIS_MODE === 'cluster'
    ? new Cluster(REDIS_URL.split(','), options)
    : new Redis(REDIS_URL, options);
}
