import { range, startFleet, startRedis, until } from '../support';

const PAGE = 'query ($id: ID!) { shop(id: $id) { name vouchers { title } } }';

let redis, fleet;
let lastShop = 100;
beforeAll(async () => {
  redis = await startRedis();
  fleet = await startFleet(2, { REDIS_URL: redis.url });
  await fleet.untilSharing();
});

const keysLike = (pattern) => redis.call('KEYS', pattern);
const everyKey = async (command, ...args) => {
  for (const key of await keysLike('*')) {
    await redis.call('DEL', key);
    await redis.call(command, key, ...args);
  }
};

/** Has the first process put a shop's page into Redis, where the second has yet to look. */
async function cacheNextShop() {
  const id = ++lastShop;
  const page = await fleet.apis[0].data(PAGE, { id });
  await until(async () => (await keysLike('*:lock:*')).length === 0);
  const entries = [...(await keysLike(`*shops:id:${id}`)), ...(await keysLike(`*vouchers:shop_id:${id}`))];
  expect(entries).toHaveLength(2);
  return { id, page, entries };
}

describe.each([
  ['the row', async (entries) => entries[0]],
  ['the list', async (entries) => entries[1]],
  ['the cursor', async () => (await keysLike('*:meta'))[0]],
])('when Redis evicts %s', (_, pick) => {
  test('the page is loaded again', async () => {
    const { id, page, entries } = await cacheNextShop();
    expect(await redis.call('DEL', await pick(entries))).toBe(1);

    const read = async () => expect(await fleet.apis[1].data(PAGE, { id })).toEqual(page);
    expect(await fleet.selectsDuring(read)).toBeGreaterThan(0);
  });

  test('a write that follows is still seen', async () => {
    const { id, page, entries } = await cacheNextShop();
    await redis.call('DEL', await pick(entries));
    await fleet.rename([id], 'renamed');
    await fleet.untilSharing();

    expect(await fleet.apis[1].data(PAGE, { id })).toEqual({ shop: { ...page.shop, name: 'renamed' } });
  });
});

/** Keeps what marks the value as current, so that only the body is wrong. */
const withBody = (body) => async (key) => {
  const head = (await redis.call('GET', key)).split('|').slice(0, 3);
  await redis.call('SET', key, [...head, body].join('|'));
};

test.each([
  ['text', (key) => redis.call('SET', key, 'garbage')],
  ['bytes that are not UTF-8', (key) => redis.call('SET', key, Buffer.from(range(128, 100)))],
  ['a hash', (key) => redis.call('DEL', key).then(() => redis.call('HSET', key, 'a', 'b'))],
  ['a body that is cut short', withBody('["1","a sh')],
  ['a body of another shape', withBody('{"name":"wrong"}')],
  ['a body with too few columns', withBody('[["1"]]')],
])('an entry replaced by %s is a miss', async (_, spoil) => {
  const { id, page, entries } = await cacheNextShop();
  for (const key of entries) await spoil(key);

  const read = async () => expect(await fleet.apis[1].data(PAGE, { id })).toEqual(page);
  expect(await fleet.selectsDuring(read)).toBe(2);
});

test.each([
  ['text', 'SET'],
  ['a list', 'RPUSH'],
])('caching resumes after every key, the cursor too, is replaced by %s', async (_, command) => {
  const { id, page } = await cacheNextShop();
  await everyKey(command, 'garbage');

  expect(await fleet.apis[1].data(PAGE, { id })).toEqual(page);
  await fleet.untilSharing();
});

test.each(['SET', 'RPUSH'])(
  'a key made by %s where a lock belongs does not block its row',
  async (command) => {
    const { id, page, entries } = await cacheNextShop();
    for (const key of entries) {
      await redis.call('DEL', key);
      await redis.call(command, key.replace('}:', '}:lock:'), 'garbage');
    }

    expect(await fleet.apis[1].data(PAGE, { id })).toEqual(page);
  },
);
