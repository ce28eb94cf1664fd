// Requests are templates. Their slots: __ID__ is a shop's id, __NEW__ a number that no row has, __SMALL__ a price.
import { createHash } from 'node:crypto';
import { JWT_SECRET } from './lab.js';
import { launchers } from './project.js';

const DRAWS = 1 << 17;
const ZIPF_EXPONENT = 0.99;

export const POINT = 'id name area address avgPrice score';
export const PAGE = `${POINT} type { id name } vouchers { id title payValue } reviews(first: 5) { nodes { id rating content author { id nickname } } }`;
export const BATCH = 'id name score type { name }';
export const TWENTY_IDS = Array(20).fill('__ID__');

export const oneShop = (fields, beside = '') => ({
  query: `query ($id: ID!) { shop(id: $id) { ${fields} } ${beside}}`,
  variables: { id: '__ID__' },
});

export const manyShops = (fields, beside = '') => ({
  query: `query ($ids: [ID!]!) { shops(ids: $ids) { ${fields} } ${beside}}`,
  variables: { ids: TWENTY_IDS },
});

export const bearer = (role) => ({
  authorization: `Bearer ${launchers.signToken(JWT_SECRET, { sub: '1', role })}`,
});

export const post = (operation, headers) => ({
  method: 'POST',
  path: '/graphql',
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(operation).replace('"__SMALL__"', '__SMALL__'),
});

export const get = ({ query, variables }) => ({
  method: 'GET',
  path: `/graphql?query=${encodeURIComponent(query)}&variables=${encodeURIComponent(JSON.stringify(variables))}`,
  headers: { 'apollo-require-preflight': 'true' },
});

/** An automatic persisted query: `register` sends the text once, and `request` only its hash. */
export function persisted({ query, variables }) {
  const extensions = {
    persistedQuery: { version: 1, sha256Hash: createHash('sha256').update(query).digest('hex') },
  };
  return { register: post({ query, variables, extensions }), request: post({ variables, extensions }) };
}

export const updateShop = post(
  {
    query: 'mutation ($id: ID!, $input: ShopPatch!) { updateShop(id: $id, input: $input) { id avgPrice } }',
    variables: { id: '__ID__', input: { avgPrice: '__SMALL__' } },
  },
  bearer('admin'),
);

/** A template made into one request for `server`. The same `n` gives every server the same shops. */
export function fill(request, server, ids, n) {
  let next = n;
  const values = {
    __ID__: () => (server.encodeId ?? String)(ids[next++ % ids.length]),
    __NEW__: () => 1e9 + n,
    __SMALL__: () => 1 + (n % 9999),
  };
  const filled = (text) => text?.replace(/__[A-Z]+__/g, (slot) => values[slot]());
  return { ...request, path: filled(request.path), body: filled(request.body) };
}

export const range = (count, first = 1) => Array.from({ length: count }, (_, i) => first + i);

/** Ids 1 to `count`, each as often as Zipf's law says, mixed by a stride so that any stretch is a fair sample. */
export function zipf(count) {
  const weights = range(count).map((rank) => rank ** -ZIPF_EXPONENT);
  const step = weights.reduce((sum, weight) => sum + weight) / DRAWS;
  const stride = Math.round(DRAWS * 0.618) | 1;
  const draws = Array(DRAWS);
  for (let i = 0, id = 0, covered = 0; i < DRAWS; i++) {
    while (covered < (i + 0.5) * step) covered += weights[id++];
    draws[(i * stride) % DRAWS] = id;
  }
  return draws;
}
