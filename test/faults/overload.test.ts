import { connectRedis, isRowSelect, range, startRedis, until } from '../support';
import { itemTable } from './library';

async function cacheOnOwnRedis(options = {}) {
  const redis = await startRedis();
  const client = connectRedis(redis.url);
  const { proxy, open } = await itemTable();
  const { cache, nameOf } = await open({ redis: client, ...options });
  await cache.idle();
  proxy.forget();
  return { redis, client, proxy, nameOf };
}

test('with Redis gone, queries stay under the cap, and a full queue is refused before they end', async () => {
  const { redis, proxy, nameOf } = await cacheOnOwnRedis({
    concurrency: 2,
    maxQueued: 50,
    loadTimeout: 30_000,
  });
  await redis.stop();
  const release = proxy.hold(isRowSelect);

  const accepted = [];
  for (const id of [1, 2]) {
    accepted.push(nameOf(id));
    await until(() => proxy.rowSelects().length === id);
  }
  accepted.push(...range(3, 50).map(nameOf));
  await expect(nameOf(53)).rejects.toMatchObject({ extensions: { code: 'CACHE_OVERLOADED' } });
  expect(proxy.rowSelects()).toHaveLength(2);

  release();
  expect(await Promise.all(accepted)).toEqual(range(1, 52).map((id) => `item ${id}`));
  expect(proxy.rowSelects()).toHaveLength(3);
  expect(await nameOf(53)).toBe('item 53');
});

test('with Redis gone, a row that was loaded once is not loaded again', async () => {
  const { redis, proxy, nameOf } = await cacheOnOwnRedis();
  await redis.stop();

  for (const _ of range(0, 10)) expect(await nameOf(1)).toBe('item 1');
  expect(proxy.rowSelects()).toHaveLength(1);
});

test.each(['freeze', 'stop'])(
  'commands do not pile up in a default client after a %s of Redis',
  async (fault) => {
    const { redis, client, nameOf } = await cacheOnOwnRedis();
    const sent = jest.spyOn(client, 'sendCommand');
    await redis[fault]();

    for (const id of range(1, 200)) expect(await nameOf(id)).toBe(`item ${id}`);
    expect(sent.mock.calls.length).toBeLessThan(25);
  },
);
