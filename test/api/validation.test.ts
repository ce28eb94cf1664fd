import { auditServer } from 'graphql-http';
import { adminToken, userToken } from '../support';
import { codeOf, mutations, newReview, newShop, newVoucher, type Shop, SHOP_NAME, startShop } from './shop';

let shop: Shop;
beforeAll(async () => {
  shop = await startShop({ CORS_ORIGINS: ' https://App.example.com/ , http://localhost:3000' });
});

const valid = { createShop: newShop, createVoucher: newVoucher, createReview: newReview };

test.each([
  ['createShop', 'name', 'blank', ' \t\u3000\u200b'],
  ['createShop', 'name', 'too long', 'x'.repeat(201)],
  ['createShop', 'name', 'half of a surrogate pair', 'a\ud83d'],
  ['createShop', 'name', 'null', null],
  ['createShop', 'address', 'text with a NUL', 'a\0b'],
  ['createShop', 'area', 'too long', 'x'.repeat(201)],
  ['createShop', 'avgPrice', 'negative', -1],
  ['createShop', 'avgPrice', 'past 32 bits', 2 ** 31],
  ['createShop', 'typeId', 'missing', 99],
  ['createShop', 'typeId', 'impossible', '9'.repeat(19)],
  ['updateShop', 'name', 'null', null],
  ['updateShop', 'typeId', 'null', null],
  ['updateShop', 'typeId', 'missing', 99],
  ['updateShop', 'openHours', 'text with a NUL', '\0'],
  ['createVoucher', 'shopId', 'missing', 9999],
  ['createVoucher', 'title', 'empty', ''],
  ['createVoucher', 'payValue', 'negative', -5],
  ['updateVoucher', 'actualValue', 'null', null],
  ['createReview', 'rating', '9', 9],
  ['createReview', 'rating', '0', 0],
  ['createReview', 'content', 'too long', 'x'.repeat(5001)],
  ['createReview', 'shopId', 'impossible', 'abc'],
  ['createReview', 'shopId', 'missing', 9999],
])('%s names %s when it is %s, and changes nothing', async (mutation, field, _, value) => {
  const before = await shop.fingerprint();
  const input = { ...valid[mutation], [field]: value };
  const response = await shop.request(mutations[mutation], { id: 1, input }, adminToken);
  expect(codeOf(response)).toBe('BAD_USER_INPUT');
  expect(response.errors[0].message).toContain(field);
  expect(await shop.fingerprint()).toEqual(before);
});

test.each([
  ['after', 'after: "nonsense"'],
  ['after', `after: "${btoa("1'; --")}"`],
  ['first', 'first: -1'],
])('a page is refused, naming %s, for %s', async (name, args) => {
  const response = await shop.request(`{ shop(id: 1) { reviews(${args}) { nodes { id } } } }`);
  expect(codeOf(response)).toBe('BAD_USER_INPUT');
  expect(response.errors[0].message).toContain(name);
});

test.each(['海底捞 مطعم Ελλάδα', ` "it's" \\ $1 :id %s <b>\r\n`, 'e\u0301 é 👩‍👩‍👧', '🍜'.repeat(200)])(
  'text comes back as it was sent: %#',
  async (name) => {
    const { createShop } = await shop.data(mutations.createShop, { input: { ...newShop, name } }, adminToken);
    expect(await shop.data(SHOP_NAME, { id: createShop.id })).toEqual({ shop: { name } });
    expect(await shop.database.query('SELECT name FROM shops WHERE id = $1', [createShop.id])).toEqual([
      { name },
    ]);
  },
);

test('a review by a user who does not exist is refused', async () => {
  for (const id of [9999, 'abc']) {
    expect(codeOf(await shop.request(mutations.createReview, { input: newReview }, userToken(id)))).toBe(
      'FORBIDDEN',
    );
  }
});

describe('a request as real tools send it gets the clean answer, cold and kept', () => {
  const query = '{ shop(id: 5) { name } }';
  const body = JSON.stringify({ query });
  test.each(
    [
      ['a charset', body, 'Application/JSON; charset=UTF-8'],
      ['a byte-order mark', `\ufeff${body}`],
      [
        'CRLF',
        `${JSON.stringify({ query: query.replaceAll(' ', '\r\n') }, null, 2).replaceAll('\n', '\r\n')}\r\n`,
      ],
      ['null variables', JSON.stringify({ query, variables: null, operationName: null })],
      ['an id as a number', JSON.stringify({ query: SHOP_NAME, variables: { id: 5 } })],
      ['a trailing slash', body, undefined, '/graphql/'],
    ].map(([name, body, type = 'application/json', path = '/graphql']) => ({ name, body, type, path })),
  )('$name', async ({ body, type, path }) => {
    for (let i = 0; i < 8; i++) {
      const response = await fetch(shop.url + path, {
        method: 'POST',
        headers: { 'content-type': type },
        body,
      });
      expect(await response.json()).toEqual({ data: { shop: { name: 'Grocer 5' } } });
    }
  });
});

test('the GraphQL-over-HTTP audit finds no error, and passes as much as stock Apollo', async () => {
  const results = await auditServer({ url: `${shop.url}/graphql` });
  expect(results.filter(({ status }) => status === 'error').map(({ name }) => name)).toEqual([]);
  expect(results.filter(({ status }) => status === 'ok').length).toBeGreaterThanOrEqual(55);
});

test('CORS admits the listed origins and no other, for preflights and kept responses', async () => {
  await shop.warm(SHOP_NAME, { id: 1 });
  const body = JSON.stringify({ query: SHOP_NAME, variables: { id: 1 } });
  for (const request of [{ method: 'OPTIONS' }, { method: 'POST', body }]) {
    const from = async (origin) => {
      const headers = { origin, 'content-type': 'application/json' };
      return (await fetch(`${shop.url}/graphql`, { ...request, headers })).headers.get(
        'access-control-allow-origin',
      );
    };
    expect(await from('https://app.example.com')).toBe('https://app.example.com');
    expect(await from('https://other.example.com')).toBeNull();
  }
});

test('a browser gets GraphiQL, with every file from this server', async () => {
  const html = await (await fetch(shop.url, { headers: { accept: 'text/html' } })).text();
  const paths = [...html.matchAll(/(?:src|href)="(?!data:)(.*?)"/g)].map(([, path]) => path);
  expect(paths).toHaveLength(5);
  for (const path of paths) {
    expect(path).toMatch(/^\/graphiql\//);
    const response = await fetch(shop.url + path);
    expect([response.status, (await response.text()).length > 500]).toEqual([200, true]);
  }
});

test('the health pages answer, and other paths are not found', async () => {
  const paths = ['/healthz', '/readyz?probe=1', '/constructor', '/graphiql/..%2Fcli.js'];
  const responses = await Promise.all(paths.map((path) => fetch(shop.url + path)));
  expect(responses.map(({ status }) => status)).toEqual([200, 200, 404, 404]);
});
