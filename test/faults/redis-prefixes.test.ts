import { connectRedis, pastWindow, startRedis } from '../support';
import { itemTable } from './library';

test.each([
  ['prefix', (url, name) => ({ redis: connectRedis(url), prefix: name })],
  ['keyPrefix', (url, name) => ({ redis: connectRedis(url, { keyPrefix: `${name}:` }) })],
])(
  'two apps with a different %s share with their own kind, and touch nothing else',
  async (_, optionsFor) => {
    const redis = await startRedis();
    const { database, proxy, open } = await itemTable();
    const apps = [];
    for (const name of ['one', 'one', 'two']) apps.push(await open(optionsFor(redis.url, name)));
    await redis.call('SET', 'bystander', 'untouched');

    async function selectsByApp(expected) {
      const counts = [];
      for (const { cache, nameOf } of apps) {
        proxy.forget();
        expect(await nameOf(1)).toBe(expected);
        await cache.idle();
        counts.push(proxy.rowSelects().length);
      }
      return counts;
    }

    expect(await selectsByApp('item 1')).toEqual([1, 0, 1]);
    await database.query("UPDATE items SET name = 'renamed' WHERE id = 1");
    await pastWindow();
    expect(await selectsByApp('renamed')).toEqual([1, 0, 1]);

    const owners = (await redis.call('KEYS', '*')).map((key) => key.split(':')[0]);
    expect(new Set(owners)).toEqual(new Set(['one', 'two', 'bystander']));
    expect(await redis.call('GET', 'bystander')).toBe('untouched');
  },
);
