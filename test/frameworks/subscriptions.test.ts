import { EventEmitter, on } from 'node:events';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { createClient } from 'graphql-ws';
import { useServer } from 'graphql-ws/use/ws';
import { WebSocket, WebSocketServer } from 'ws';
import { cacheTypeDefs } from '../../src';
import { Author, Post } from '../fixtures/blog';
import { onCleanup, until } from '../support';
import { listen, openCache } from './harness';

const typeDefs = /* GraphQL */ `
  type Query {
    author(id: ID!): Author @cache
  }
  type Subscription {
    watched: Author
  }
  type Author {
    bio: String
    posts: [Post!]! @cache
  }
  type Post {
    title: String!
  }
`;

/** One graphql-ws subscription to author 1. Its context, and the loader in it, are made once for its whole life. */
async function subscribe() {
  const viewer = { role: 'editor' };
  const drafts = {
    entity: Post,
    visible: (post, context) => post.likes > 1 || context.viewer.role === 'editor',
  };
  const blog = await openCache([Author, Post], [Author, drafts]);
  const events = new EventEmitter();
  const watched = {
    subscribe: () => on(events, 'event'),
    resolve: ([id], _args, context) => context.authors.load(id),
  };
  const resolvers = { Subscription: { watched } };
  const schema = blog.cache.applyTo(makeExecutableSchema({ typeDefs: [cacheTypeDefs, typeDefs], resolvers }));
  const newContext = () => {
    const context = { viewer };
    return Object.assign(context, { authors: blog.cache.loaders(context).entity(Author) });
  };

  const { server, url } = await listen();
  const sockets = useServer({ schema, context: newContext }, new WebSocketServer({ server }));
  onCleanup(() => sockets.dispose());
  const client = createClient({ url: url.replace('http', 'ws'), webSocketImpl: WebSocket, retryAttempts: 0 });
  onCleanup(() => client.dispose());
  const results = client.iterate({ query: 'subscription { watched { bio posts { title } } }' });
  await until(() => events.listenerCount('event') > 0);
  async function nextEvent() {
    events.emit('event', 1);
    return (await results.next()).value;
  }
  return { ...blog, viewer, nextEvent };
}

const event = (bio, ...titles) => ({ data: { watched: { bio, posts: titles.map((title) => ({ title })) } } });

describe('a subscription whose context lives on', () => {
  it('reads each event from the cache, and sees the writes made since it began', async () => {
    const { nextEvent, selects, database, cache } = await subscribe();
    expect(await nextEvent()).toEqual(event(null, 'post1', 'post2'));
    expect(selects()).toHaveLength(2);
    expect(await nextEvent()).toEqual(event(null, 'post1', 'post2'));
    expect(selects()).toEqual([]);

    for (const bio of ['one', 'two', 'three']) {
      await database.query(
        `UPDATE authors SET bio = '${bio}'; UPDATE posts SET title = '${bio}' WHERE id = 2`,
      );
      await cache.flush();
      expect(await nextEvent()).toEqual(event(bio, 'post1', bio));
    }
  });

  it('hides a cached row as soon as the viewer loses the right to it', async () => {
    const { nextEvent, selects, viewer } = await subscribe();
    expect(await nextEvent()).toEqual(event(null, 'post1', 'post2'));
    selects();

    viewer.role = 'guest';

    expect(await nextEvent()).toEqual(event(null, 'post2'));
    expect(selects()).toEqual([]);
  });
});
