import fc from 'fast-check';
import { globalIds, signedIds } from '../../src/index';
import { adminToken, userToken } from '../support';
import { codeOf, mutations, newReview, newShop, type Shop, SHOP_IDS, SHOP_NAME, startShop } from './shop';

const ID_SECRET = 'a secret for ids, only in tests';
const codec = signedIds(ID_SECRET);
const keys = fc.oneof(fc.bigInt().map(String), fc.uuid(), fc.string({ unit: 'binary', size: 'medium' }));

describe.each([
  ['signedIds', () => signedIds(ID_SECRET)],
  ['globalIds', globalIds],
])('%s', (_, make) => {
  test('gives any key one text, which another process reads back for that type alone', () => {
    const [here, there] = [make(), make()];
    const property = fc.property(keys, (key) => {
      const text = here.encode('Shop', key);
      expect([there.encode('Shop', key), there.decode('Shop', text)]).toEqual([text, key]);
      for (const type of ['User', 'Sho', 'ShopType']) expect(there.decode(type, text)).toBeUndefined();
      for (const respelt of [`${text}=`, ` ${text}`, ''])
        expect(there.decode('Shop', respelt)).toBeUndefined();
    });
    fc.assert(property, { seed: 1 });
  });
});

test('a global id is the one that Relay servers make', () => {
  expect(globalIds().encode('Shop', '1')).toBe('U2hvcDox');
});

test('a signed id with any bit changed, or from another secret, is refused', () => {
  const bytes = Buffer.from(codec.encode('Shop', '1'), 'base64url');
  for (let bit = 0; bit < bytes.length * 8; bit++) {
    const forged = Buffer.from(bytes);
    forged[bit >> 3] ^= 1 << (bit & 7);
    expect(codec.decode('Shop', forged.toString('base64url'))).toBeUndefined();
  }
  expect(codec.decode('Shop', signedIds(`${ID_SECRET}!`).encode('Shop', '1'))).toBeUndefined();
});

test('a signed id shows neither its key nor how large the key is', () => {
  const text = codec.encode('Shop', '1234567');
  expect(Buffer.from(text, 'base64url').includes('1234567')).toBe(false);
  expect(text).toHaveLength(codec.encode('Shop', '1').length);
});

test('a short secret is refused', () => {
  expect(() => signedIds('short')).toThrow('at least 16 characters');
});

describe('the API with ID_SECRET', () => {
  let shop: Shop;
  beforeAll(async () => {
    shop = await startShop({ ID_SECRET });
  });
  const shop1 = codec.encode('Shop', '1');

  test('every id that it gives is signed, cold and kept', async () => {
    const query = `query ($id: ID!) { shop(id: $id) {
      id type { id } vouchers { id } reviews(first: 1) { nodes { id author { id } } } } }`;
    for (let i = 0; i < 12; i++) {
      expect((await shop.data(query, { id: shop1 })).shop).toEqual({
        id: shop1,
        type: { id: codec.encode('ShopType', '1') },
        vouchers: ['1', '2'].map((id) => ({ id: codec.encode('Voucher', id) })),
        reviews: { nodes: [{ id: codec.encode('Review', '5'), author: { id: codec.encode('User', '36') } }] },
      });
    }
  });

  test("a plain id, a forged one and another type's are null with no query", async () => {
    const ids = ['50', 'A'.repeat(32), codec.encode('Voucher', '50')];
    expect(await shop.traced(SHOP_IDS, { ids })).toMatchObject({
      data: { shops: [null, null, null] },
      selects: [],
    });
  });

  test('a cursor works as given, and is refused when altered or from another list', async () => {
    const query = `query ($id: ID!, $after: String) { shop(id: $id) {
      reviews(first: 1, after: $after) { edges { cursor node { id } } } } }`;
    const [{ cursor }] = (await shop.data(query, { id: shop1 })).shop.reviews.edges;
    const [next] = (await shop.data(query, { id: shop1, after: cursor })).shop.reviews.edges;
    expect(next.node.id).toBe(codec.encode('Review', '4'));

    const { shopTypes } = await shop.data('{ shopTypes { shops(first: 1) { pageInfo { endCursor } } } }');
    for (const after of [`AAAA${cursor.slice(4)}`, '5', btoa('5'), shopTypes[0].shops.pageInfo.endCursor]) {
      expect(codeOf(await shop.request(query, { id: shop1, after }))).toBe('BAD_USER_INPUT');
    }
  });

  test('mutations take and give signed ids, and plain ones change nothing', async () => {
    const before = await shop.fingerprint();
    expect(await shop.data(mutations.deleteShop, { id: 1 }, adminToken)).toEqual({ deleteShop: false });
    expect(codeOf(await shop.request(mutations.createShop, { input: newShop }, adminToken))).toBe(
      'BAD_USER_INPUT',
    );
    expect(await shop.fingerprint()).toEqual(before);

    const input = { ...newShop, typeId: codec.encode('ShopType', '2') };
    const { id } = (await shop.data(mutations.createShop, { input }, adminToken)).createShop;
    expect(id).toBe(codec.encode('Shop', '201'));
    expect(await shop.data(SHOP_NAME, { id })).toEqual({ shop: { name: 'New' } });
    const review = await shop.data(
      mutations.createReview,
      { input: { ...newReview, shopId: id } },
      userToken(2),
    );
    expect(await shop.data(mutations.deleteReview, review.createReview, userToken(2))).toEqual({
      deleteReview: true,
    });
  });

  test('a token still names its user by the plain id', async () => {
    const { me } = await shop.data('{ me { id email } }', {}, userToken(2));
    expect(me).toEqual({ id: codec.encode('User', '2'), email: 'user2@example.com' });
  });
});
