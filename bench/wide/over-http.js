// The wide benchmark's HTTP workloads, in groups that --workloads names. Each lists ours first, then the rivals that fit it.
import { fromProject } from '../harness/project.js';
import {
  BATCH,
  bearer,
  get,
  manyShops,
  oneShop,
  PAGE,
  persisted,
  POINT,
  post,
  range,
  TWENTY_IDS,
  updateShop,
} from '../harness/traffic.js';
import { api, rival, SERVERS } from '../servers.js';
import { WORKLOADS } from '../workloads.js';

// What one shop's page takes in the near tier, and how many entries it is to a rival.
const PAGE_BYTES = 5500;
const PAGE_ENTRIES = 3.2;

const ID_SECRET = 'a secret that signs ids in benchmarks only';
const codec = fromProject('breakwater').signedIds(ID_SECRET);

export function wideServers(shops) {
  const tenth = { CACHE_MEMORY_MB: `${Math.max(1, Math.floor((shops * PAGE_BYTES) / 10 / 2 ** 20))}` };
  const tenthOfEntries = { CACHE_ENTRIES: `${Math.ceil((shops * PAGE_ENTRIES) / 10)}` };
  const onRedis = {
    'breakwater-tenth': api('Breakwater', tenth),
    'bentocache-tenth': rival('Apollo + bentocache', 'bentocache', tenthOfEntries),
    'dedupe-redis': rival('Mercurius + async-cache-dedupe on Redis', 'dedupe-redis'),
  };
  const onCluster = Object.entries(onRedis).map(([name, server]) => [
    `${name}-cluster`,
    { ...server, cluster: true },
  ]);
  return {
    ...SERVERS,
    ...onRedis,
    ...Object.fromEntries(onCluster),
    'stock-apollo': {
      title: 'Breakwater in stock Apollo',
      role: 'ours',
      script: ['ours/serve.js', 'apollo'],
    },
    'apollo-constant': { ...rival('Apollo, a constant', 'apollo-constant'), role: 'limit' },
    handler: { title: "Breakwater's handler", role: 'ours', script: ['ours/serve.js', 'handler'] },
    'signed-ids': { ...api('Breakwater', { ID_SECRET }), encodeId: (id) => codec.encode('Shop', `${id}`) },
    'no-redis': api('Breakwater', { REDIS_MODE: 'off' }),
    limits: api('Breakwater'),
    'no-limits': { ...api('Breakwater, RATE_LIMIT=off', { RATE_LIMIT: 'off' }), role: 'rival' },
    'dedupe-persisted': rival('Mercurius + async-cache-dedupe', 'dedupe', { PERSISTED_QUERIES: '1' }),
  };
}

const { point, page, batch, ghost, cold } = Object.fromEntries(
  Object.entries(WORKLOADS).map(([name, workload]) => [name, { ...workload, target: undefined }]),
);

/** The same change to a small and a large query. */
const pointAndPage = (change) => ({
  point: { ...point, ...change(POINT) },
  page: { ...page, ...change(PAGE) },
});

const rating = post(oneShop('id rating { count average }'));
const shopsOfType = (first) => ({
  ids: range(10),
  request: post({
    query: `query ($id: ID!) { shopType(id: $id) { shops(first: ${first}) { nodes { ${BATCH} } } } }`,
    variables: { id: '__ID__' },
  }),
});

const mostlyFromRedis = {
  '1 page': { ...page, uniform: true },
  '20 pages': { ...page, request: post(manyShops(PAGE)), uniform: true },
};
const lowRate = { connections: 1, pause: 50, measure: 'p50' };
const usual = ['breakwater', 'dedupe'];

// Mutations come last: after them, each server's database holds other prices.
export const OVER_HTTP = {
  'stock-apollo': {
    title: 'Inside stock Apollo',
    servers: ['stock-apollo', 'bentocache', 'apollo-constant'],
    cases: { page: { ...page, target: 2 }, batch: { ...batch, fillWith: page.request, target: 2 } },
  },
  impure: {
    title: 'Not pure, with `me`',
    servers: usual,
    cases: pointAndPage((fields) => ({ request: post(oneShop(fields, 'me { nickname } '), bearer('user')) })),
  },
  token: {
    title: 'With a token',
    servers: usual,
    cases: pointAndPage((fields) => ({ request: post(oneShop(fields), bearer('user')) })),
  },
  'signed-ids': {
    title: 'Signed ids (the rival signs nothing)',
    servers: ['signed-ids', 'dedupe'],
    cases: { point, batch },
  },
  get: { title: 'GET', servers: usual, cases: pointAndPage((fields) => ({ request: get(oneShop(fields)) })) },
  persisted: {
    title: 'Persisted queries, on `createHandler` (the API has them off)',
    servers: ['handler', 'dedupe-persisted'],
    cases: pointAndPage((fields) => persisted(oneShop(fields))),
  },
  literals: {
    title: 'Documents that never repeat',
    servers: usual,
    cases: {
      point: { ...point, request: post({ query: `query Q__NEW__ { shop(id: "__ID__") { ${POINT} } }` }) },
      batch: {
        ...batch,
        request: post({ query: `{ shops(ids: ${JSON.stringify(TWENTY_IDS)}) { ${BATCH} } }` }),
      },
    },
  },
  'redis-tier': {
    title: 'Ten times the near tier',
    servers: ['breakwater-tenth', 'bentocache-tenth', 'dedupe-redis'],
    cases: mostlyFromRedis,
  },
  cluster: {
    title: 'The same on Cluster',
    servers: ['breakwater-tenth-cluster', 'bentocache-tenth-cluster', 'dedupe-redis-cluster'],
    cases: mostlyFromRedis,
  },
  'no-redis': { title: 'No Redis', servers: ['no-redis', 'dedupe'], cases: { cold, page } },
  misses: {
    title: 'Misses, beside a rival that batches across requests',
    servers: ['breakwater', 'dedupe-batched'],
    cases: { ghost, cold },
  },
  computed: {
    title: '`computed`',
    servers: usual,
    cases: {
      '1 rating': { request: rating, fillWith: rating },
      '20 ratings': { request: post(manyShops('id rating { count average }')), fillWith: rating },
    },
  },
  pages: {
    title: 'A list over HTTP',
    servers: usual,
    cases: { '10 shops': shopsOfType(10), '100 shops': shopsOfType(100) },
  },
  'low-rate': { title: 'One request every 50 ms', servers: usual, cases: pointAndPage(() => lowRate) },
  guards: { title: 'Rate limits on a hit', servers: ['limits', 'no-limits'], cases: { point, batch } },
  mutations: {
    title: '`updateShop`',
    servers: usual,
    cases: {
      '1 writer': { request: updateShop, uniform: true, connections: 1, measure: 'p50' },
      '64 writers': { request: updateShop, uniform: true },
    },
  },
};
