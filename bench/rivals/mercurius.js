import { createVerifier } from 'fast-jwt';
import fastify from 'fastify';
import mercurius from 'mercurius';
import { CACHE_ENTRIES, resolvers, TTL_SECONDS, typeDefs } from './shop.js';

const verify = createVerifier({ key: process.env.JWT_SECRET, algorithms: ['HS256'], cache: true });
const viewerOf = ({ authorization }) =>
  authorization ? verify(authorization.slice('Bearer '.length)) : null;

export function mercuriusApp({ load, forgetShop }) {
  return fastify().register(mercurius, {
    schema: typeDefs,
    resolvers,
    jit: 1,
    context: (request) => ({ load, forgetShop, viewer: viewerOf(request.headers) }),
    ...(process.env.PERSISTED_QUERIES && {
      persistedQueryProvider: mercurius.persistedQueryDefaults.automatic(),
    }),
  });
}

export const listen = (app) => app.listen({ host: '127.0.0.1', port: 0 });

const byParent = (column) => ({ key: ({ self }) => self[column] });

// Keys are custom strings, as its manual advises. Query.shops is left out: a list of ids never comes twice.
export const mercuriusCacheOptions = {
  ttl: TTL_SECONDS,
  storage: { type: 'memory', options: { size: CACHE_ENTRIES, invalidation: true } },
  policy: {
    Query: { shop: { key: ({ arg }) => arg.id, references: ({ arg }) => [`shop:${arg.id}`] } },
    Mutation: { updateShop: { invalidate: (_, { id }) => [`shop:${id}`] } },
    Shop: {
      type: byParent('typeId'),
      vouchers: byParent('id'),
      reviews: { key: ({ self, arg }) => `${self.id}:${arg.first}` },
    },
    Review: { author: byParent('userId') },
  },
};
