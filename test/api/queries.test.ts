import { adminToken, until, userToken } from '../support';
import { codeOf, mutations, newReview, newShop, range, type Shop, SHOP_NAME, startShop } from './shop';

let shop: Shop;
beforeAll(async () => {
  shop = await startShop();
});

const PAGE = `query ($id: ID!) { shop(id: $id) {
  id name createdAt type { name } vouchers { id shop { id } } rating { count average }
  reviews(first: 2) { nodes { id author { nickname } } }
} }`;
const RATING = 'query ($id: ID!) { shop(id: $id) { rating { count average } } }';

test('a shop page matches the database, and the second one reads nothing from it', async () => {
  const [{ average }] = await shop.database.query(
    'SELECT avg(rating)::float8 average FROM reviews WHERE shop_id = 2',
  );
  const cold = await shop.traced(PAGE, { id: 2 });
  expect(cold.data.shop).toEqual({
    id: '2',
    name: 'Cafe 2',
    createdAt: '2026-01-01T00:00:02.000Z',
    type: { name: 'Cafe' },
    vouchers: ['3', '4'].map((id) => ({ id, shop: { id: '2' } })),
    rating: { count: 5, average },
    reviews: {
      nodes: [
        { id: '10', author: { nickname: 'user31' } },
        { id: '9', author: { nickname: 'user32' } },
      ],
    },
  });
  expect(cold.selects).not.toEqual([]);
  expect(await shop.traced(PAGE, { id: 2 })).toMatchObject({ data: cold.data, selects: [] });
});

test('shops come in the order asked, and an impossible id is null without disturbing the rest', async () => {
  const ids = ['9', 'abc', '-1', '9'.repeat(30), '404', '1', '9'];
  const { shops } = await shop.data('query ($ids: [ID!]!) { shops(ids: $ids) { id } }', { ids });
  expect(shops).toEqual([{ id: '9' }, null, null, null, null, { id: '1' }, { id: '9' }]);
});

test('the ratings of many cold shops share their queries', async () => {
  const query = 'query ($ids: [ID!]!) { shops(ids: $ids) { rating { count } } }';
  const { data, selects } = await shop.traced(query, { ids: range(100, 30) });
  expect(data.shops).toEqual(Array(30).fill({ rating: { count: 5 } }));
  expect(selects.filter((sql) => sql.includes('avg(')).length).toBeLessThan(10);
});

test('following cursors visits every shop of a type once', async () => {
  const query = `query ($after: String) { shopType(id: 7) {
    shops(first: 6, after: $after) { edges { node { id } } pageInfo { hasNextPage endCursor } } } }`;
  const seen = [];
  for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage;) {
    const { shops } = (await shop.data(query, { after: page.endCursor })).shopType;
    seen.push(...shops.edges.map(({ node }) => Number(node.id)));
    page = shops.pageInfo;
  }
  expect(seen).toEqual(range(0, 20).map((n) => n * 10 + 7));
});

test('a kept rating follows a review through its creation, a change in psql, and its deletion', async () => {
  const { id } = (await shop.data(mutations.createShop, { input: newShop }, adminToken)).createShop;
  const rating = async () => (await shop.data(RATING, { id })).shop.rating;
  await shop.warm(RATING, { id });
  expect(await rating()).toEqual({ count: 0, average: null });

  const { createReview } = await shop.data(
    mutations.createReview,
    { input: { ...newReview, shopId: id } },
    userToken(2),
  );
  expect(await rating()).toEqual({ count: 1, average: 4 });
  await shop.database.psql(`UPDATE reviews SET rating = 1 WHERE id = ${createReview.id}`);
  await until(async () => (await rating()).average === 1);
  await shop.data(mutations.deleteReview, { id: createReview.id }, userToken(2));
  expect(await rating()).toEqual({ count: 0, average: null });
});

test('a patch keeps what it omits and clears what it sets to null', async () => {
  const patch = async (input, id = 11) =>
    (await shop.data(mutations.updateShop, { id, input }, adminToken)).updateShop;
  await shop.warm(SHOP_NAME, { id: 11 });
  expect(await patch({ name: 'Renamed' })).toEqual({ name: 'Renamed', area: 'Hillside' });
  expect(await shop.data(SHOP_NAME, { id: 11 })).toEqual({ shop: { name: 'Renamed' } });
  expect(await patch({ area: null })).toEqual({ name: 'Renamed', area: null });
  expect(await patch({})).toEqual({ name: 'Renamed', area: null });
  expect(await patch({ name: 'Nobody' }, 9999)).toBeNull();
});

test('a patch answers with the row that a query then gives', async () => {
  const fields = '{ id name address area avgPrice score openHours createdAt updatedAt type { id name } }';
  const mutation = `mutation { updateShop(id: 12, input: { typeId: 3, avgPrice: 0 }) ${fields} }`;
  const { updateShop } = await shop.data(mutation, {}, adminToken);
  expect(updateShop).toMatchObject({ id: '12', avgPrice: 0, type: { id: '3' } });
  expect(await shop.data(`{ shop(id: 12) ${fields} }`)).toEqual({ shop: updateShop });
});

test('deleting a shop takes its cached vouchers and reviews with it', async () => {
  const query = '{ shop(id: 20) { id } voucher(id: 40) { id } review(id: 100) { id } }';
  const remove = async (id) => (await shop.data(mutations.deleteShop, { id }, adminToken)).deleteShop;
  await shop.warm(query);
  expect([await remove(20), await remove(20), await remove('abc')]).toEqual([true, false, false]);
  expect(await shop.data(query)).toEqual({ shop: null, voucher: null, review: null });
});

test('a shop can be created after an import took the next ids', async () => {
  const [{ id }] = await shop.database.query(`INSERT INTO shops (id, type_id, name, address)
    SELECT (SELECT max(id) FROM shops) + n, 1, 'Imported', 'Somewhere' FROM generate_series(3, 1, -1) n RETURNING id`);
  const { createShop } = await shop.data(mutations.createShop, { input: newShop }, adminToken);
  expect(createShop).toEqual({
    id: String(Number(id) + 1),
    name: 'New',
    area: null,
    score: 0,
    type: { id: '2' },
  });
});

test('an unexpected database error is logged, and the client sees none of it', async () => {
  await shop.database.query(`ALTER TABLE shops ADD CONSTRAINT house_rule CHECK (name <> 'Banned')`);
  const response = await shop.request(mutations.updateShop, { id: 1, input: { name: 'Banned' } }, adminToken);
  expect(response.errors).toMatchObject([{ message: 'Internal server error.' }]);
  expect(response.errors[0].extensions).toEqual({ code: 'INTERNAL_SERVER_ERROR' });
  await until(() => shop.output().includes('house_rule'));
});

test('a mutation that cannot reach the database says so', async () => {
  shop.proxy.onConnect('refuse');
  shop.proxy.drop();
  const response = await shop.request(mutations.deleteShop, { id: 1 }, adminToken);
  shop.proxy.onConnect('pass');
  expect(codeOf(response)).toBe('SOURCE_UNAVAILABLE');
});

test('no HTTP cache may store an answer, whether it is cold, compiled or kept', async () => {
  for (let i = 0; i < 12; i++) {
    const { headers } = await shop.request('query ($id: ID!) { shop(id: $id) { address } }', { id: 17 });
    expect(headers.get('cache-control')).toBe('no-store');
  }
});
