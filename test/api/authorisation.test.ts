import { createHmac } from 'node:crypto';
import { authenticator } from '../../src/api/guards/tokens';
import { adminToken, JWT_SECRET, runCli, startApi, startRedis, token, until, userToken } from '../support';
import {
  codeOf,
  mutations,
  newReview,
  newShop,
  newVoucher,
  range,
  type Shop,
  SHOP_NAME,
  startShop,
} from './shop';

let shop: Shop;
let redis;
beforeAll(async () => {
  redis = await startRedis();
  shop = await startShop({ REDIS_URL: redis.url });
});

const viewers = { nobody: undefined, other: userToken(3), owner: userToken(2), admin: adminToken };

describe.each(['cold', 'warm'])('%s', (state) => {
  async function ownersReview() {
    const [review] = await shop.database.query(
      `WITH shop AS (INSERT INTO shops (type_id, name, address) VALUES (1, 'Target', 'Here') RETURNING id),
       voucher AS (INSERT INTO vouchers (shop_id, title, pay_value, actual_value) SELECT id, 'V', 1, 2 FROM shop RETURNING id)
       INSERT INTO reviews (shop_id, user_id, rating, content) SELECT id, 2, 3, 'Mine' FROM shop
       RETURNING id "review", shop_id "shop", (SELECT id FROM voucher) "voucher"`,
    );
    if (state === 'warm') {
      const query = `query ($shop: ID!, $review: ID!, $voucher: ID!) {
        shop(id: $shop) { name } review(id: $review) { content } voucher(id: $voucher) { title } }`;
      await shop.warm(query, review);
    }
    return review;
  }

  test.each([
    ['createShop', ['admin'], () => ({ input: newShop })],
    ['updateShop', ['admin'], (ids) => ({ id: ids.shop, input: { name: 'Changed' } })],
    ['deleteShop', ['admin'], (ids) => ({ id: ids.shop })],
    ['createVoucher', ['admin'], () => ({ input: newVoucher })],
    ['updateVoucher', ['admin'], (ids) => ({ id: ids.voucher, input: { title: 'Changed' } })],
    ['deleteVoucher', ['admin'], (ids) => ({ id: ids.voucher })],
    ['createReview', ['other', 'owner', 'admin'], () => ({ input: newReview })],
    ['deleteReview', ['owner', 'admin'], (ids) => ({ id: ids.review })],
  ])('%s changes rows for %j only', async (mutation, allowed, variables) => {
    let ids = await ownersReview();
    for (const [viewer, bearer] of Object.entries(viewers)) {
      const before = await shop.fingerprint();
      const response = await shop.request(mutations[mutation], variables(ids), bearer);
      const changed = JSON.stringify(await shop.fingerprint()) !== JSON.stringify(before);
      const refusal = viewer === 'nobody' ? 'UNAUTHENTICATED' : 'FORBIDDEN';
      const may = allowed.includes(viewer);
      expect([viewer, codeOf(response), changed]).toEqual([viewer, may ? undefined : refusal, may]);
      if (changed) ids = await ownersReview();
    }
  });

  test('an email is for its owner and admins, by whichever path it is reached', async () => {
    const query = 'query ($review: ID!) { user(id: 2) { email } review(id: $review) { author { email } } }';
    const [{ review }] = await shop.database.query('SELECT min(id) review FROM reviews WHERE user_id = 2');
    for (const [viewer, bearer] of Object.entries(viewers)) {
      if (state === 'warm') await shop.warm(query, { review }, viewers.owner);
      const email = ['owner', 'admin'].includes(viewer) ? 'user2@example.com' : null;
      expect(await shop.data(query, { review }, bearer)).toEqual({
        user: { email },
        review: { author: { email } },
      });
    }
  });
});

test('me is whoever asks, however often another has asked', async () => {
  await shop.warm('{ me { id } }', {}, viewers.owner);
  expect(await shop.data('{ me { id } }', {}, viewers.other)).toEqual({ me: { id: '3' } });
  expect(await shop.data('{ me { id } }')).toEqual({ me: null });
});

test('emails are read in one query, and never reach Redis', async () => {
  const query = `{ ${range(11, 20).map((id) => `u${id}: user(id: ${id}) { email }`)} }`;
  const { data, selects } = await shop.traced(query, {}, adminToken);
  expect(data.u30).toEqual({ email: 'user30@example.com' });
  expect(selects.filter((sql) => sql.includes('email'))).toHaveLength(1);

  const held = await until(async () => {
    const text = String(await redis.call('MGET', await redis.call('KEYS', '*')));
    return text.includes('user30') && text;
  });
  expect(held).not.toContain('@example.com');
});

function signed(alg: string, hash?: string, secret = JWT_SECRET) {
  const body = `${Buffer.from(JSON.stringify({ alg })).toString('base64url')}.${adminToken.split('.')[1]}`;
  return `${body}.${hash ? createHmac(hash, secret).update(body).digest('base64url') : ''}`;
}

test.each([
  ['has expired', token({ sub: '1', role: 'admin', exp: 1 })],
  ['has no expiry', token({ sub: '1', role: 'admin', exp: undefined })],
  ['has no subject', token({ role: 'admin' })],
  ['has an unknown role', token({ sub: '1', role: 'root' })],
  ['is unsigned', signed('none')],
  ['is signed with another secret', signed('HS256', 'sha256', 'another secret')],
  ['is signed with another algorithm', signed('HS512', 'sha512')],
  ['is no token at all', 'nonsense'],
])('a token that %s is refused, even for a kept response', async (_, bearer) => {
  await shop.warm(SHOP_NAME, { id: 1 }, signed('HS256', 'sha256'));
  const response = await shop.request(SHOP_NAME, { id: 1 }, bearer);
  expect([response.status, codeOf(response), response.data]).toEqual([401, 'UNAUTHENTICATED', undefined]);
  expect(response.headers.get('www-authenticate')).toMatch(/^Bearer/);
});

test('a verified token is answered without a promise, until the instant that it expires', async () => {
  let now = 0;
  const authenticate = authenticator(JWT_SECRET, () => now);
  const header = `bearer ${token({ sub: 7, role: 'user', exp: 100 })}`;
  await authenticate(header);
  now = 99_999;
  expect(authenticate(header)).toEqual({ id: '7', role: 'user' });
  now = 100_000;
  await expect(authenticate(header)).rejects.toThrow('expired');
});

test('the token command signs a token that the API accepts', async () => {
  const { stdout } = await runCli(['token', '--user', '5'], { JWT_SECRET });
  expect(await shop.data('{ me { email } }', {}, stdout.trim())).toEqual({
    me: { email: 'user5@example.com' },
  });
});

test('without JWT_SECRET nobody is signed in', async () => {
  const api = await startApi({ DATABASE_URL: shop.database.url, JWT_SECRET: '' });
  for (const bearer of [adminToken, signed('HS256', 'sha256', '')]) {
    expect(codeOf(await api.request(mutations.deleteShop, { id: 1 }, bearer))).toBe('UNAUTHENTICATED');
  }
});

test('CORS is closed by default', async () => {
  const headers = { origin: 'https://app.example.com', 'access-control-request-method': 'POST' };
  const response = await fetch(`${shop.url}/graphql`, { method: 'OPTIONS', headers });
  expect(response.headers.has('access-control-allow-origin')).toBe(false);
});
