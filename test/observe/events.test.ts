import { jumpingClock } from '../fixtures/clock';
import { connectRedis, startRedis, until } from '../support';
import { seriesOf, watchedBlog } from './watched-blog';

const typesOf = (events) => events.map(({ type }) => type);

describe('events', () => {
  it('tell once that Redis is lost, even to a process that is not using it, and once that it is back', async () => {
    const server = await startRedis();
    const redis = connectRedis(server.url, { retryStrategy: () => 20 });
    const { cache, handle, events } = await watchedBlog({ redis });
    await handle(1);

    await server.stop();
    await until(() => events.length > 0);
    for (const id of [2, 3, 4]) expect(await handle(id)).toBe(`author${id}`);
    expect(seriesOf(await cache.metrics()).breakwater_redis_up).toBe(0);
    await server.start();
    await until(() => cache.stats().redis === 'up');

    expect(typesOf(events)).toEqual(['redis-down', 'redis-up']);
    expect(typesOf(cache.stats().recentEvents)).toEqual(['redis-up', 'redis-down']);
  });

  it('tell once that the database is lost, with no address or row, and once that it is back', async () => {
    const { cache, query, proxy, events } = await watchedBlog();
    const read = () => query('{ author(id: 1) { handle } }');
    await read();

    proxy.onConnect('refuse');
    proxy.drop();
    await cache.flush();
    // Long enough for several polls to fail.
    await until(async () => (await read()) && cache.stats().log.lagMs > 500);
    expect(seriesOf(await cache.metrics()).breakwater_database_up).toBe(0);
    proxy.onConnect('pass');
    await until(async () => (await read()) && cache.stats().database === 'up');

    expect(typesOf(events)).toEqual(['database-down', 'database-up']);
    expect(events[0].message).toMatch(/^The database is out of reach: \w+$/);
  });

  it('count every failed refresh, and tell of one in ten seconds', async () => {
    const { runtime, jump } = jumpingClock();
    const { cache, events } = await watchedBlog({ runtime });
    const batch = jest
      .fn()
      .mockImplementationOnce(async (keys) => keys)
      .mockRejectedValue(new Error('down'));
    const rates = cache.define('rates', batch, { strategy: 'LOGICAL', ttl: 5 });
    await rates.loadMany([1, 2, 3]);

    for (const seconds of [6, 11]) {
      await cache.idle();
      jump(seconds);
      await rates.loadMany([1, 2, 3]);
    }
    await cache.idle();

    expect(typesOf(events)).toEqual(['refresh-failed', 'refresh-failed']);
    expect(cache.stats().events['refresh-failed']).toBe(6);
  });

  it("leave no listener on the app's Redis client once the cache is closed", async () => {
    const redis = connectRedis();
    await redis.ping();
    const before = redis.listenerCount('close');
    const { cache } = await watchedBlog({ redis });

    await cache.close();

    expect(redis.listenerCount('close')).toBe(before);
  });
});
