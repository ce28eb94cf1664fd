import { getIntrospectionQuery } from 'graphql';
import { exampleQueries } from '../../src/api/http/example-queries';
import { adminToken } from '../support';
import { range, type Shop, SHOP_IDS, SHOP_NAME, startShop } from './shop';

let shop: Shop;
beforeAll(async () => {
  shop = await startShop({ CACHE_MEMORY_MB: '8' }, { nodeArgs: ['--max-old-space-size=160'] });
});

const many = (count: number, make: (n: number) => string) => range(0, count).map(make).join(' ');
const onShop = (selections: string) => `{ shop(id: 1) { ${selections} } }`;
const doubling = many(40, (n) => `fragment F${n} on Shop { ...F${n + 1} ...F${n + 1} }`);
const PAGE = 'query ($first: Int) { shop(id: 1) { reviews(first: $first) { nodes { id } } } }';
const NESTED = `query ($ids: [ID!]!, $first: Int = 1) { shops(ids: $ids) { ...Reviews } }
  fragment Reviews on Shop { reviews(first: $first) { nodes { id } } }`;

test.each(
  [
    ['characters', onShop(`id ${' '.repeat(128_000)}`)],
    ['lines', onShop(`id ${'\n'.repeat(5000)}`)],
    ['tokens', onShop('id '.repeat(15_000))],
    ['definitions', many(201, (n) => `query Q${n} { __typename }`)],
    ['arguments', `{ shop(${'id: 1 '.repeat(4000)}) { id } }`],
    ['variables', `query (${'$a: ID '.repeat(1001)}) { __typename }`],
    ['depth', onShop(`${'vouchers { shop { '.repeat(10)} id ${'} } '.repeat(10)}`)],
    ['depth', onShop(`${'... { '.repeat(21)} id ${'} '.repeat(21)}`)],
    ['depth', `{ shop(id: ${'['.repeat(14_000)}`],
    ['aliases', onShop(many(501, (n) => `a${n}: id`))],
    ['selections', `${onShop('...F0')} ${doubling}`],
    ['selections', `${onShop('id')} ${doubling}`],
    ['repeats', onShop('id '.repeat(4000))],
    ['repeats', `{ ${many(100, () => `shops(ids: [${range(1, 100)}]) { id }`)} }`],
    ['ids', `{ shops(ids: [${range(1, 1001)}]) { id } }`],
    ['ids', SHOP_IDS, { ids: range(1, 1001) }],
    ['pageSize', onShop('reviews(first: 1001) { nodes { id } }')],
    ['pageSize', PAGE, { first: 2 ** 31 - 1 }],
    ['cost', '{ shopTypes { shops(first: 900) { nodes { reviews(first: 900) { nodes { id } } } } } }'],
    [
      'cost',
      '{ shopTypes { shops(first: null) { nodes { type { shops(first: null) { nodes { id name } } } } } } }',
    ],
    ['cost', NESTED, { ids: range(1, 500), first: 500 }],
  ].map(([limit, query, variables]) => ({ limit, query, variables })),
)(
  'a request past the limit on $limit is refused by name before any SQL (%#)',
  async ({ limit, query, variables }) => {
    const { status, errors, selects } = await shop.traced(query, variables);
    expect({ status, errors, selects }).toMatchObject({
      status: 400,
      errors: [{ extensions: { code: 'LIMIT_EXCEEDED', limit } }],
      selects: [],
    });
  },
);

test('limits on variables hold for an operation that is already compiled', async () => {
  await shop.warm(NESTED, { ids: [1] });
  const refusal = await shop.traced(NESTED, { ids: range(1, 500), first: 500 });
  expect(refusal).toMatchObject({ status: 400, errors: [{ extensions: { limit: 'cost' } }], selects: [] });
});

test('a body past 1 MiB gets a 413', async () => {
  expect((await shop.request(SHOP_NAME, { id: 'x'.repeat(2 ** 20) })).status).toBe(413);
});

test('a fragment cycle is an ordinary validation error', async () => {
  const { errors } = await shop.request(`${onShop('...A')} fragment A on Shop { id ...A }`);
  expect(errors).toMatchObject([{ message: 'Cannot spread fragment "A" within itself.' }]);
});

test('requests right at the limits are served', async () => {
  expect((await shop.data(SHOP_IDS, { ids: range(1, 1000) })).shops).toHaveLength(1000);
  expect((await shop.data(PAGE, { first: 1000 })).shop.reviews.nodes).toHaveLength(5);
  const aliased = await shop.data(`{ ${many(500, (n) => `s${n}: shop(id: ${n}) { id name }`)} }`);
  expect(aliased.s200.id).toBe('200');
});

test('a page built from a hundred fragments that repeat each other is served', async () => {
  const fragments = many(100, (n) => `fragment F${n} on Shop { __typename id name type { id } }`);
  const data = await shop.data(`${onShop(many(100, (n) => `...F${n}`))} ${fragments}`);
  expect(data.shop).toEqual({ __typename: 'Shop', id: '1', name: 'Restaurant 1', type: { id: '1' } });
});

test("GraphiQL's introspection query and its examples pass", async () => {
  const everything = { directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true };
  for (const query of [getIntrospectionQuery(everything), ...exampleQueries((_, row) => String(row))]) {
    expect(await shop.request(query, {}, adminToken)).not.toHaveProperty('errors');
  }
});

test('a stream of different documents, larger in all than the heap, leaves the server answering', async () => {
  // One wide character makes V8 hold the whole text at two bytes each: 250 KB a document.
  const padding = `# \u4e00${'x'.repeat(125_000)}`;
  for (let n = 0; n < 700; n++) {
    expect(await shop.data(`{ a${n}: __typename } ${padding}`)).toEqual({ [`a${n}`]: 'Query' });
  }
});
