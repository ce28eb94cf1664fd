import { setTimeout as sleep } from 'node:timers/promises';
import { isRowSelect, range, shopName, shopNames, startFleet, startRedis, until } from '../support';

describe('four processes', () => {
  let redis, fleet;
  beforeAll(async () => {
    redis = await startRedis();
    fleet = await startFleet(4, { REDIS_URL: redis.url });
    await fleet.untilSharing();
  });

  test('100 cold ids cost one SELECT, and a second process gets them all from one MGET', async () => {
    const [first, second] = fleet.apis;
    const ids = range(101, 100);
    const names = await fleet.storedNames(ids);
    const read = (api) => async () => expect(await shopNames(api, ids)).toEqual(names);

    expect(await fleet.selectsDuring(read(first))).toBe(1);
    await until(async () => (await redis.call('KEYS', '*:lock:*')).length === 0);
    await redis.call('CONFIG', 'RESETSTAT');
    expect(await fleet.selectsDuring(read(second))).toBe(0);

    const commands = await redis.call('INFO', 'commandstats');
    expect(commands).toContain('cmdstat_mget:calls=1,');
    expect(commands).not.toMatch(/cmdstat_(get|eval)/);
  });

  test('20,000 different absent ids cost at most 40 SELECTs and 40 Redis keys', async () => {
    const keysBefore = await redis.call('DBSIZE');
    const selects = await fleet.selectsDuring(async () => {
      for (const batch of range(0, 400)) {
        const names = await shopNames(fleet.apis[batch % 4], range(10_000 + batch * 50, 50));
        expect(names).toEqual(Array(50).fill(undefined));
      }
    });

    expect(selects).toBeLessThanOrEqual(40);
    expect((await redis.call('DBSIZE')) - keysBefore).toBeLessThanOrEqual(40);
  });

  test.each([
    ['LOGICAL', 'shop', 'name'],
    ['MUTEX', 'voucher', 'title'],
  ])(
    '400 requests for one cold %s key cost one SELECT, though it stalls for 1 s',
    async (_, field, column) => {
      const [row] = await fleet.database.query(`SELECT ${column} FROM ${field}s WHERE id = 250`);
      const release = fleet.proxy.hold(isRowSelect);

      const selects = await fleet.selectsDuring(async () => {
        const answers = range(0, 400).map((i) =>
          fleet.apis[i % 4].data(`{ ${field}(id: 250) { ${column} } }`),
        );
        await until(() => fleet.proxy.rowSelects().length > 0);
        await sleep(1000);
        release();
        expect(await Promise.all(answers)).toEqual(Array(400).fill({ [field]: row }));
      });

      expect(selects).toBe(1);
    },
  );
});

test('a lapsed LOGICAL key is answered on two processes while its one refresh is stalled', async () => {
  const { apis, proxy, storedNames, untilSharing } = await startFleet(2, { CACHE_TTL: '1' });
  const [name] = await storedNames([7]);
  const readEverywhere = async () => {
    const answers = await Promise.all(range(0, 20).map((i) => shopName(apis[i % 2], 7)));
    expect(answers).toEqual(Array(20).fill(name));
  };
  await untilSharing();
  await readEverywhere();
  await sleep(1000);

  proxy.forget();
  const release = proxy.hold(isRowSelect);
  await readEverywhere();
  await until(() => proxy.rowSelects().length > 0);
  for (const _ of range(0, 5)) await readEverywhere();
  expect(proxy.rowSelects()).toHaveLength(1);
  release();
});
