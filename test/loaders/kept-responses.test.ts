import { AsyncLocalStorage } from 'node:async_hooks';
import { computed } from '../../src';
import { Author, blogDatabase, Post } from '../fixtures/blog';
import { serveHandler } from '../fixtures/http';
import { onCleanup } from '../support';
import { openApp } from '../typeorm/app';

const viewer = new AsyncLocalStorage<number>();
const typeDefs = `
  type Query { author(id: ID!): Author @cache, top: Post @cache }
  type Author { bio: String, posts: [Post!]! @cache }
  type Post { id: Int!, mine: Boolean }`;

let database;
beforeAll(async () => void (database = await blogDatabase()));

/** Sends the query as two viewers in turn, often enough for it to be compiled and kept. */
async function answersOf(app, query) {
  const top = computed((_root, _args, load) => load.entity(Post).load(1));
  const url = await serveHandler({
    cache: app.cache,
    schema: app.apply(typeDefs, { Query: { top } }),
    context({ req }) {
      viewer.enterWith(Number(req.headers.viewer));
      return { id: viewer.getStore() };
    },
  });
  const answers = [new Set(), new Set()];
  for (let turn = 0; turn < 12; turn++) {
    const headers = { 'content-type': 'application/json', viewer: String((turn % 2) + 1) };
    const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify({ query }) });
    answers[turn % 2].add(JSON.stringify((await response.json()).data));
  }
  return answers.map((texts) => [...texts].map((text: any) => JSON.parse(text)));
}

test('an answer that a visible rule shaped is never kept, though others are', async () => {
  const visible = (post, context) => Number(post.id) === context.id;
  const app = await openApp(database, [Author, Post], { cached: [Author, { entity: Post, visible }] });
  const apply = (sdl) => app.apply(sdl.replace(', top: Post @cache', ''));

  expect(await answersOf({ ...app, apply }, '{ author(id: 1) { posts { id } } }')).toEqual(
    [1, 2].map((id) => [{ author: { posts: [{ id }] } }]),
  );
  expect(app.cache.stats().responses.kept).toBe(0);
  await answersOf({ ...app, apply }, '{ author(id: 1) { bio } }');
  expect(app.cache.stats().responses.kept).toBeGreaterThan(0);
});

test('an answer that an afterLoad subscriber shaped is never kept', async () => {
  const app = await openApp(database, [Author, Post]);
  const afterLoad = (author) => void (author.bio = `for ${viewer.getStore()}`);
  app.dataSource.subscribers.push({ listenTo: () => Author, afterLoad });

  expect(await answersOf(app, '{ author(id: 1) { bio } }')).toEqual(
    [1, 2].map((id) => [{ author: { bio: `for ${id}` } }]),
  );
});

test('an answer from a getter of an entity in a computed result is never kept', async () => {
  Object.defineProperty(Post.prototype, 'mine', {
    configurable: true,
    get() {
      return this.authorId === viewer.getStore();
    },
  });
  onCleanup(() => Reflect.deleteProperty(Post.prototype, 'mine'));

  expect(await answersOf(await openApp(database, [Author, Post]), '{ top { mine } }')).toEqual(
    [true, false].map((mine) => [{ top: { mine } }]),
  );
});
