import { AsyncLocalStorage } from 'node:async_hooks';
import { computed } from '../../src';
import { Author, blogDatabase, Post } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { connectRedis } from '../support';
import { databaseOf, ids, openApp, table, writeOutside } from '../typeorm/app';

const entities = [Author, Post];
let database;
beforeAll(async () => void (database = await blogDatabase({ authors: 9, postsEach: 6 })));

let opened = 0;
const open = (options = {}) => openApp(database, entities, { prefix: `app${++opened}`, ...options });

describe('keys', () => {
  test('ids 9, 404, 1, 9 each get their own row, with 1 warm and the database in another order', async () => {
    const { load, selects } = await open();
    await load.entity(Author).load(1);
    selects();
    const rows = await load.entity(Author).loadMany([9, 404, 1, 9, 2]);
    expect(ids(rows)).toEqual([9, null, 1, 9, 2]);
    expect(rows[0]).not.toBe(rows[3]);
    expect(selects()).toHaveLength(1);
  });

  test('every spelling of 1 is one key, which passes the filter and is refreshed by a write', async () => {
    const app = await open();
    const bios = async () =>
      (await app.load.entity(Author).loadMany(['01', ' 1', '+1', 1n, 1, '1'])).map((author) => author.bio);
    await bios();
    await writeOutside(database, app, "UPDATE authors SET bio = 'new' WHERE id = 1");
    expect(await bios()).toEqual(Array(6).fill('new'));
    expect(app.selects()).toHaveLength(2);
  });

  test.each(['on', 'off'])(
    'ids that no row can have do not fail their neighbours, in mode %s',
    async (mode) => {
      const { cache } = await open();
      cache.setMode(mode as any);
      const keys = ['abc', 1, '99999999999', '9'.repeat(30), 1.5, NaN, '', null, undefined, {}, '1\0', -0];
      const rows = await Promise.all(keys.map((key: any) => cache.loaders({}).entity(Author).load(key)));
      expect(ids(rows)).toEqual(keys.map((key) => (key === 1 ? 1 : null)));
    },
  );

  test('a null foreign key is null with no query, and one that was not selected is looked up', async () => {
    const app = await open();
    const posts = [{ id: 7, authorId: null }];
    const query = app.serve(
      'type Query { own: [Post] } type Post { author: Author @cache } type Author { id: Int }',
      { Query: { own: () => posts } },
    );
    expect(await query('{ own { author { id } } }')).toEqual({ own: [{ author: null }] });
    expect(app.selects()).toEqual([]);
    posts[0] = await app.dataSource.manager.findOne(Post, { where: { id: 7 }, select: { id: true } });
    expect(await query('{ own { author { id } } }')).toEqual({ own: [{ author: { id: 2 } }] });
    posts[0] = {} as any;
    await expect(query('{ own { author { id } } }')).rejects.toThrow(
      'Post.author needs Post.id on its parent',
    );
  });
});

describe('viewers', () => {
  const typeDefs = `
    type Query {
      post(id: ID!): Post @cache
      slots(ids: [ID!]!): [Post]! @cache
      found(ids: [ID!]!): [Post!]! @cache
      author(id: ID!): Author @cache
      feed(first: Int, after: String): Feed! @cache
    }
    type Author { posts: [Post!]! @cache }
    type Post { id: Int! }
    type Feed { nodes: [Post!]!, pageInfo: PageInfo! }
    type PageInfo { hasNextPage: Boolean!, endCursor: String }`;
  const sameParity = (post, { parity }) => post.likes % 2 === parity;

  test.each([
    ['a rule', sameParity],
    ['an async rule', async (post, context) => sameParity(post, context)],
  ])('%s decides for each viewer on every read, list members included', async (_, visible) => {
    const app = await open({ cached: [Author, { entity: Post, visible }] });
    const query = app.serve(typeDefs);
    const read = async (parity) => {
      const { post, slots, found, author, feed } = await query(
        `{ post(id: 1) { id } slots(ids: [1, 2]) { id } found(ids: [1, 2]) { id }
          author(id: 1) { posts { id } } feed(first: 3) { nodes { id } } }`,
        { parity },
      );
      const loaded = await app.cache.loaders({ parity }).relation<any, any>(Author, 'posts').load(1);
      return [[post], slots, found, author.posts, feed.nodes, loaded].map((rows) => ids(rows).join());
    };
    for (const selects of [3, 0]) {
      expect(await Promise.all([read(0), read(1)])).toEqual([
        ['', ',2', '2', '2,4,6', '2,4,6', '2,4,6'],
        ['1', '1,', '1', '1,3,5', '1,3,5', '1,3,5'],
      ]);
      expect(app.selects().length > 0).toBe(selects > 0);
    }
    const last = await query('{ feed(first: 27) { pageInfo { hasNextPage } } }', { parity: 1 });
    expect(last.feed.pageInfo.hasNextPage).toBe(false);
  });

  test('a rule that throws fails the read, and a hidden parent gives no children', async () => {
    const visible = (author, context) => author.id === context.id;
    const { cache } = await open({ cached: [{ entity: Author, visible }, Post] });
    await expect(cache.loaders().entity(Author).load(1)).rejects.toThrow('undefined');
    const lists = await cache.loaders({ id: 2 }).relation<any, any>(Author, 'posts').loadMany([1, 2]);
    expect(lists.map((list: any) => list.length)).toEqual([0, 6]);
  });

  test('two tenants in AsyncLocalStorage share a batch that runs as neither, and each gets only its own', async () => {
    const tenant = new AsyncLocalStorage<number>();
    const ranAs: unknown[] = [];
    const note = () => void ranAs.push(tenant.getStore());
    const app = await open({
      cached: [Author, { entity: Post, visible: (p) => p.authorId === tenant.getStore() }],
    });
    jest.spyOn(app.dataSource.logger, 'logQuery').mockImplementation(note);
    const defined = app.cache.define('echo', async (keys) => (note(), keys));
    const query = app.serve('type Query { n: Int @cache(ttl: 9) }', { Query: { n: computed(note) } });

    const answers = await Promise.all(
      [1, 2].map((id) =>
        tenant.run(id, () => Promise.all([app.load.entity(Post).load(1), defined.load(id), query('{ n }')])),
      ),
    );
    expect(ids(answers.map(([post]) => post))).toEqual(['1', null]);
    expect(ranAs).toEqual([undefined, undefined, undefined]);
  });

  test('an omitted column is not in entities, Redis, key names or the log, even if it was a key before', async () => {
    const User = table('member', { email: { type: 'text', unique: true } });
    const members = await databaseOf([User]);
    await (await openApp(members, [User])).cache.close();
    const redis = connectRedis();
    const app = await openApp(members, [User], {
      redis,
      prefix: 'omit',
      cached: [{ entity: User, omit: ['email'] }],
    });
    await writeOutside(members, app, "INSERT INTO member VALUES (1, 'shown', 'secret@example.com')");

    expect(await app.load.entity(User).load(1)).toEqual({ id: 1, name: 'shown' });
    expect(() => app.load.entity(User, 'email')).toThrow('it is in `omit`');
    await app.cache.idle();
    const names = await redis.keys('omit:*');
    const log = await members.psql(
      'SELECT names FROM breakwater.change UNION SELECT names FROM breakwater.batch',
    );
    const everything = [names, await redis.mget(names), log, app.proxy.statements].join();
    expect(everything).toMatch(/shown[^]*member:id:1/);
    expect(everything).not.toContain('secret');
  });
});

describe('the age of an entry', () => {
  test('counts from its load, even for a process that first reads it just before it expires', async () => {
    const { runtime, jump } = jumpingClock();
    const options = { runtime, prefix: 'aged', defaults: { ttl: 1000 } };
    const [a, b] = [await open(options), await open(options)];
    const selectsOf = async (app) => (
      await app.load.entity(Author).load(1),
      await app.cache.idle(),
      app.selects()
    );
    expect(await selectsOf(a)).toHaveLength(1);
    jump(850);
    expect(await selectsOf(b)).toHaveLength(0);
    jump(151);
    expect(await selectsOf(b)).toHaveLength(1);
    expect(await selectsOf(a)).toHaveLength(0);
  });

  test('can reach 60 days, with no timer that overflows', async () => {
    const day = 86_400;
    const { runtime, jump } = jumpingClock();
    const after = jest.spyOn(runtime, 'after');
    const redis = connectRedis();
    const app = await open({ runtime, redis, prefix: 'old', defaults: { ttl: 60 * day } });
    for (const [days, selects] of [
      [0, 1],
      [53, 0],
      [8, 1],
    ]) {
      jump(days * day);
      await app.load.entity(Author).load(1);
      await app.cache.idle();
      expect(app.selects()).toHaveLength(selects);
    }
    const [key] = await redis.keys('old:*authors:id:1');
    expect(await redis.ttl(key)).toBeGreaterThan(59 * day);
    expect(Math.max(...after.mock.calls.map(([ms]) => ms))).toBeLessThan(2 ** 31);
  });
});
