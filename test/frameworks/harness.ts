import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { DataSource } from 'typeorm';
import { computed, createCache, createHandler, typeormSource } from '../../src';
import { blogDatabase } from '../fixtures/blog';
import { closedAfterwards, connectRedis, isRowSelect, onCleanup, startProxy } from '../support';

/** The blog's tables, seen through a framework's own entity classes. */
export async function openCache(entities, cached = entities) {
  const database = await blogDatabase();
  const proxy = await startProxy(database.url);
  const dataSource = await new DataSource({ type: 'postgres', url: proxy.url, entities }).initialize();
  onCleanup(() => dataSource.destroy());
  const source = typeormSource(dataSource, { entities: cached, capture: 'install' });
  const cache = closedAfterwards(await createCache({ source, redis: connectRedis() }));
  let counted = proxy.statements.length;
  const selects = () =>
    proxy.statements.slice(counted, (counted = proxy.statements.length)).filter(isRowSelect);
  return { cache, database, selects };
}

/** The tests' stand-in for a login: a header that names the viewer's role. */
export const viewerContext = ({ req }) => ({ role: req.headers['x-role'] });

export async function post(url, query, { role = 'guest', variables = {} } = {}) {
  const headers = { 'content-type': 'application/json', 'x-role': role };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ query, variables }) });
  return { status: response.status, ...(await response.json()) };
}

/** Serves a request listener on loopback. */
export async function listen(listener?) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanup(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql` };
}

export async function serveWithApollo(cache, schema) {
  const server = new ApolloServer({ schema, plugins: [cache.apolloPlugin()] });
  const context = async (http) => viewerContext(http);
  const { url } = await startStandaloneServer(server, { listen: { host: '127.0.0.1', port: 0 }, context });
  onCleanup(() => server.stop());
  return url;
}

export async function serveWithHandler(cache, schema) {
  const handler = closedAfterwards(await createHandler({ cache, schema, context: viewerContext }));
  return (await listen(handler)).url;
}

export const SERVERS = [
  ['stock Apollo', serveWithApollo],
  ['createHandler', serveWithHandler],
] as const;

/** Enough for the handler to compile an operation and keep its response, if it ever would. */
export const REPEATS = 20;

/** The sum of an author's likes. */
export const likesOf = (Author) =>
  computed(async (author: { id: number }, _args, load) => {
    const posts = await load
      .relation<{ posts: { likes: number }[] }, 'posts'>(Author, 'posts')
      .load(author.id);
    return posts.reduce((sum, post) => sum + post.likes, 0);
  });
