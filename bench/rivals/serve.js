// Runs one rival: node serve.js NAME. Each imports only what it uses, so that its memory and start-up are its own.
import { createRequire } from 'node:module';
import { listenOn } from '../harness/http.js';

const require = createRequire(import.meta.url);

async function rowCache(kind, options) {
  const { sharedLoaders } = await import('./sql.js');
  const { load, forget, empty } = await (await import('./row-caches.js'))[kind](sharedLoaders(), options);
  return { load, forgetShop: (id) => forget('shop', id), empty };
}

async function executableSchema() {
  const { resolvers, typeDefs } = await import('./shop.js');
  return require('@graphql-tools/schema').makeExecutableSchema({ typeDefs, resolvers });
}

async function onMercurius(cache) {
  const { listen, mercuriusApp } = await import('./mercurius.js');
  return { url: await listen(mercuriusApp(cache)), empty: cache.empty };
}

async function onApollo({ empty, ...shared }, context = () => shared) {
  const { serveApollo } = await import('./apollo.js');
  return { url: await serveApollo(require, { schema: await executableSchema(), context }), empty };
}

/** `when` decides whether a response is written at once, or with the others of its turn of the event loop. */
async function constant(when) {
  const body = Buffer.from('{"data":{"shop":null}}');
  const headers = { 'content-type': 'application/json', 'content-length': body.length };
  const url = await listenOn((req, res) =>
    req.resume().on('end', () => when(() => res.writeHead(200, headers).end(body))),
  );
  return { url };
}

const RIVALS = {
  dedupe: async () => onMercurius(await rowCache('dedupeCache')),
  'dedupe-redis': async () => onMercurius(await rowCache('dedupeCache', { memory: false })),
  bentocache: async () => onApollo(await rowCache('bentoCache')),
  setnx: async () => onApollo(await rowCache('setnxCache')),

  async dataloader() {
    const { requestLoaders } = await import('./sql.js');
    return onApollo({}, () => ({ load: requestLoaders() }));
  },

  async 'mercurius-cache'() {
    const { listen, mercuriusApp, mercuriusCacheOptions } = await import('./mercurius.js');
    const { sharedLoaders } = await import('./sql.js');
    const app = mercuriusApp({ load: sharedLoaders() }).register(
      require('mercurius-cache'),
      mercuriusCacheOptions,
    );
    return { url: await listen(app), empty: () => app.graphql.cache.clear() };
  },

  async yoga() {
    const { useGraphQlJit } = require('@envelop/graphql-jit');
    const { createInMemoryCache, useResponseCache } = require('@graphql-yoga/plugin-response-cache');
    const { requestLoaders } = await import('./sql.js');
    const { TTL_SECONDS } = await import('./shop.js');
    const cache = createInMemoryCache({ max: 20_000 });
    const yoga = require('graphql-yoga').createYoga({
      schema: await executableSchema(),
      context: () => ({ load: requestLoaders() }),
      logging: false,
      cors: false,
      multipart: false,
      // The plugin invalidates by the entities in a mutation's result.
      plugins: [useGraphQlJit(), useResponseCache({ session: () => null, ttl: TTL_SECONDS * 1000, cache })],
    });
    return { url: await listenOn(yoga), empty: () => cache.invalidate([{ typename: 'Shop' }]) };
  },

  /** All that is left when loading costs nothing: every shop is the same, ready-made object. */
  async 'apollo-constant'() {
    const { SAMPLE_SHOP, typeDefs } = await import('./shop.js');
    const { serveApollo } = await import('./apollo.js');
    const Query = { shop: () => SAMPLE_SHOP, shops: (_, { ids }) => ids.map(() => SAMPLE_SHOP) };
    const schema = require('@graphql-tools/schema').makeExecutableSchema({ typeDefs, resolvers: { Query } });
    return { url: await serveApollo(require, { schema }) };
  },

  http: () => constant((end) => end()),
  'http-gathered': () => constant(setImmediate),
};

const { url, empty } = await RIVALS[process.argv[2]]();
globalThis.benchCommands.empty = async () => void (await empty?.());
console.log(JSON.stringify({ msg: 'listening', url }));
