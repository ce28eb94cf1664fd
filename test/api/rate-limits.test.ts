import { Budget } from '../../src/api/guards/budget';
import { addressReader } from '../../src/api/guards/client-address';
import { adminToken, startApi, startRedis, until, userToken } from '../support';
import { codeOf, mutations, newReview, range, type Shop, SHOP_IDS, SHOP_NAME, startShop } from './shop';

const absent = (count: number, from = 1_000_000) => ({ ids: range(from, count) });

async function statusFrom(api, address: string, variables: object) {
  const response = await fetch(`${api.url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'x-forwarded-for': address },
    body: JSON.stringify({ query: SHOP_IDS, variables }),
  });
  await response.arrayBuffer();
  return response.status;
}

let redis;
let shop: Shop;
beforeAll(async () => {
  redis = await startRedis();
  shop = await startShop({ RATE_LIMIT: undefined, REDIS_URL: redis.url });
});

test('by default 20,000 absent ids are served and 30,000 are not, while hits and other clients are', async () => {
  const statuses = [];
  for (const n of range(1000, 30))
    statuses.push((await shop.request(SHOP_IDS, absent(1000, n * 1000))).status);
  expect(statuses).toEqual([...Array(25).fill(200), ...Array(5).fill(429)]);

  const refusal = await shop.request(SHOP_NAME, { id: 999_999 });
  expect(refusal).toMatchObject({
    status: 429,
    errors: [{ extensions: { code: 'RATE_LIMITED', limit: 'absent' } }],
  });
  expect(Number(refusal.headers.get('retry-after'))).toBeGreaterThan(0);

  expect(await statusFrom(shop, '203.0.113.9', absent(1))).toBe(429);
  expect(await shop.data(SHOP_NAME, { id: 1 })).toEqual({ shop: { name: 'Restaurant 1' } });
  expect(await shop.data(SHOP_NAME, { id: 999_999 }, userToken(2))).toEqual({ shop: null });
});

describe('with small budgets on two processes', () => {
  let a, b, ownRedis;
  beforeAll(async () => {
    ownRedis = await startRedis();
    const settings = {
      DATABASE_URL: shop.database.url,
      REDIS_URL: ownRedis.url,
      TRUSTED_PROXIES: 'loopback',
      RATE_LIMIT: 'on',
      RATE_LIMIT_WINDOW: '600',
      RATE_LIMIT_ABSENT: '500',
      RATE_LIMIT_LOADS: '600',
      RATE_LIMIT_MUTATIONS: '3',
      RATE_LIMIT_KEY_LOADS: '20',
      RATE_LIMIT_SHOP_REVIEWS: '2',
    };
    [a, b] = await Promise.all([startApi(settings), startApi(settings)]);
  });

  const limitOf = ({ status, errors }) => (status === 429 ? errors[0].extensions.limit : status);

  test('cache hits are never charged, here or in Redis', async () => {
    const variables = { ids: range(1, 100) };
    for (let i = 0; i < 20; i++) expect(await statusFrom(a, '192.0.2.1', variables)).toBe(200);
    for (let i = 0; i < 20; i++) expect(await statusFrom(a, '192.0.2.2', variables)).toBe(200);
    await until(
      async () => (await ownRedis.call('GET', 'breakwater-rate:loads:address:192.0.2.1')) === '100',
    );
    expect(await ownRedis.call('KEYS', '*192.0.2.2*')).toEqual([]);
  });

  test('an absent id is charged every time, though its response could be kept', async () => {
    const statuses = [];
    for (let i = 0; i < 11; i++) statuses.push(await statusFrom(a, '192.0.2.3', absent(50)));
    expect(statuses).toEqual([...Array(10).fill(200), 429]);
  });

  test('loads that reach the database have a budget', async () => {
    const query =
      'query ($ids: [ID!]!) { shops(ids: $ids) { vouchers { id } reviews { nodes { id } } rating { count } } }';
    expect(limitOf(await a.request(query, { ids: range(1, 200) }, userToken(4)))).toBe('loads');
  });

  test('one key has a budget of loads over all clients', async () => {
    const ask = (id) => a.request(`{ user(id: ${id}) { email } }`, {}, adminToken);
    for (let i = 0; i < 20; i++) expect(limitOf(await ask(5))).toBe(200);
    expect(limitOf(await a.request('{ me { email } }', {}, userToken(5)))).toBe('keyLoads');
    expect(limitOf(await ask(6))).toBe(200);
  });

  test('a client has a budget of mutations, and a shop has one of reviews from anybody', async () => {
    const post = async (user, shopId) =>
      limitOf(await a.request(mutations.createReview, { input: { ...newReview, shopId } }, userToken(user)));
    expect([await post(7, 1), await post(7, 2), await post(7, 3), await post(7, 4)]).toEqual([
      200,
      200,
      200,
      'mutations',
    ]);
    expect([await post(8, '01'), await post(9, 1), await post(9, 2)]).toEqual([200, 'shopReviews', 200]);
    expect(await shop.database.query('SELECT count(*)::int FROM reviews')).toEqual([{ count: 1005 }]);
  });

  test('what a client spends on one process counts on the other', async () => {
    expect(await statusFrom(a, '192.0.2.4', absent(500))).toBe(200);
    // Too few tries for the second process to count to 500 alone.
    await until(async () => (await statusFrom(b, '192.0.2.4', absent(1))) === 429, { interval: 50 });
    expect(await statusFrom(b, '192.0.2.5', absent(1))).toBe(200);
  });

  test('budgets hold in each process when Redis is gone', async () => {
    await ownRedis.stop();
    expect(await b.request(SHOP_IDS, absent(500), userToken(10))).toMatchObject({ status: 200 });
    expect(codeOf(await b.request(SHOP_IDS, absent(1), userToken(10)))).toBe('RATE_LIMITED');
  });
});

test('a spent budget says how long is left of its window, and is whole again after it', () => {
  let now = 0;
  const budget = new Budget({ points: 2, windowMs: 1000, now: () => now });
  expect([budget.spend('a'), budget.spend('a'), budget.spend('a'), budget.spend('b')]).toEqual([
    0, 0, 1000, 0,
  ]);
  now = 999;
  expect(budget.spend('a')).toBe(1);
  now = 1000;
  expect(budget.spend('a')).toBe(0);
});

test.each([
  [[], '10.0.0.1', '192.0.2.1', '10.0.0.1'],
  [['10.0.0.0/8'], '::ffff:10.0.0.1', '198.51.100.7, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  [['10.0.0.0/8'], '::ffff:192.0.2.9', '192.0.2.1', '192.0.2.9'],
  [['loopback'], '::1', '192.0.2.1:5123', '192.0.2.1'],
  [['loopback'], '::1', '[2001:db8:1:2:3:4:5:6]:443', '2001:db8:1:2::/64'],
])(
  'trusting %j, a request from %s forwarded for %s is charged to %s',
  (trusted, remoteAddress, forwarded, client) => {
    const req = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
    expect(addressReader(trusted)(req)).toBe(client);
  },
);
