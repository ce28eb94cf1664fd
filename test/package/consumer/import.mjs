// Prints what an ES module sees: named exports beside Apollo's own ES build, and an answer through both.
import { ApolloServer } from '@apollo/server';
import { cacheTypeDefs, createCache, typeormSource } from 'breakwater';
import * as library from 'breakwater';
import openApp from './app.cjs';

const app = await openApp({ cacheTypeDefs, createCache, typeormSource });
const server = new ApolloServer({ schema: app.schema, plugins: [app.cache.apolloPlugin()] });
await app.save('hello');
const { body } = await server.executeOperation({ query: '{ note(id: 1) { text } }' });
await server.stop();
await app.close();
console.log(JSON.stringify({ names: Object.keys(library), data: body.singleResult.data }));
