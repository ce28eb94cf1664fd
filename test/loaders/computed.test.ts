import { computed } from '../../src';
import { Author, blogDatabase, Post } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { gate } from '../support';
import { ids, openApp, writeOutside } from '../typeorm/app';

const { runtime, jump } = jumpingClock();
let database,
  apps,
  alone,
  fields = 0;
const open = (options = {}) => openApp(database, [Author, Post], { runtime, ...options });
const write = (sql) => writeOutside(database, apps[0], sql);
const idle = () => Promise.all([...apps, alone].map((app) => app.cache.idle()));

beforeAll(async () => {
  database = await blogDatabase();
  apps = [await open(), await open()];
  alone = await open({ redis: null });
});
beforeEach(() =>
  write(`DELETE FROM posts; UPDATE authors SET bio = NULL;
    INSERT INTO posts VALUES (1, 'one', 1, 1), (2, 'two', 2, 1), (3, 'three', 3, 2)`),
);

/** A new computed field of Author in each process. Each reader gives its value for author 1. */
function serve(compute, { sdl = ': Int @cache', on = apps, parent = { id: 1 } } = {}) {
  const name = `field${++fields}`;
  const calls = jest.fn(compute);
  const typeDefs = `type Query { author: Author } type Author { ${name}${sdl} }
    type Post { id: Int, title: String, isPost: Boolean, author: Author @cache } input Range { from: Int, to: Int }`;
  const [a, b] = on.map((app) => {
    const resolvers = {
      Query: { author: () => parent },
      Author: { [name]: computed(calls) },
      Post: { isPost: (post) => post instanceof Post },
    };
    const query = app.serve(typeDefs, resolvers);
    return async (rest = '', context = {}) =>
      (await query(`{ author { ${name}${rest} } }`, context)).author[name];
  });
  return { a, b, calls };
}

async function likes(author, _args, load) {
  await load.dependOn(Post, 'authorId', author.id);
  return (await database.query('SELECT sum(likes)::int FROM posts WHERE "authorId" = $1', [author.id]))[0]
    .sum;
}

/** `likes`, whose nth call stops after its query. */
function pausedLikes(nth) {
  const [reached, resume] = [gate(), gate()];
  let calls = 0;
  const compute = async (author, args, load) => {
    const call = ++calls;
    const sum = await likes(author, args, load);
    if (call === nth) await (reached.open(), resume.opened);
    return sum;
  };
  return { compute, reached: reached.opened, resume: resume.open };
}

test.each(['MUTEX', 'LOGICAL'])('%s computes a missing result once for all processes', async (strategy) => {
  const { a, b, calls } = serve(likes, { sdl: `: Int @cache(strategy: ${strategy})` });
  expect(await Promise.all([a(), b(), a(), b()])).toEqual([3, 3, 3, 3]);
  expect(calls).toHaveBeenCalledTimes(1);
  await write('UPDATE posts SET likes = 10 WHERE id = 1');
  expect(await Promise.all([a(), b(), a(), b()])).toEqual([12, 12, 12, 12]);
  expect(calls).toHaveBeenCalledTimes(2);
});

test('PASS_THROUGH does not wait for another process', async () => {
  const { compute, reached, resume } = pausedLikes(1);
  const { a, b, calls } = serve(compute, { sdl: ': Int @cache(strategy: PASS_THROUGH)' });
  const first = a();
  await reached;
  expect(await b()).toBe(3);
  resume();
  expect([await first, await a(), await b(), calls.mock.calls.length]).toEqual([3, 3, 3, 2]);
});

test.each(['with', 'without'])(
  'LOGICAL serves a lapsed result during its refresh, %s Redis',
  async (redis) => {
    const { compute, reached, resume } = pausedLikes(2);
    const on = redis === 'with' ? apps : [alone, alone];
    const { a, b, calls } = serve(compute, { sdl: ': Int @cache(strategy: LOGICAL, ttl: 100)', on });
    await a();
    await idle();
    jump(101);
    expect(await a()).toBe(3);
    await reached;
    expect([await a(), await b()]).toEqual([3, 3]);
    expect(calls).toHaveBeenCalledTimes(2);
    resume();
    await idle();
    expect([await a(), await b(), calls.mock.calls.length]).toEqual([3, 3, 2]);
  },
);

test('arguments are part of the key, in whatever order they are written', async () => {
  const { a, b, calls } = serve((_, { n, range }) => n + range.to, {
    sdl: '(n: Int, range: Range): Int @cache(ttl: 60)',
  });
  expect(await a('(n: 1, range: { from: 0, to: 10 })')).toBe(11);
  expect(await b('(range: { to: 10, from: 0 }, n: 1)')).toBe(11);
  expect(await a('(n: 2, range: { from: 0, to: 10 })')).toBe(12);
  expect(calls).toHaveBeenCalledTimes(2);
});

const count = async (where) =>
  (await database.query(`SELECT count(*)::int FROM posts WHERE ${where}`))[0].count;

test.each([
  ['a row', (load) => load.entity(Post).load(1), 'UPDATE posts SET likes = 5 WHERE id = 1'],
  ['an absent row', (load) => load.entity(Post).load(9), "INSERT INTO posts VALUES (9, '')"],
  ['a list', (load) => load.relation(Author, 'posts').load(1), 'DELETE FROM posts WHERE id = 2'],
  ['named rows', (load) => load.dependOn(Post, 'author', 1), 'UPDATE posts SET "authorId" = 1 WHERE id = 3'],
  ['named rows, truncated', (load) => load.dependOn(Post, 'authorId', 1), 'TRUNCATE posts'],
  ['a table', (load) => load.dependOn(Post), "INSERT INTO posts VALUES (9, '')"],
  ['its parent', (load) => load.dependOn(Post, 'id', 7), "UPDATE authors SET bio = 'new' WHERE id = 1"],
])('a result that rests on %s is dropped by a write to that, and by no other', async (_, read, change) => {
  let version = 0;
  const { a, b } = serve(async (_author, _args, load) => (await read(load), ++version));
  expect([await a(), await b()]).toEqual([1, 1]);
  await write("UPDATE authors SET bio = 'other' WHERE id = 2");
  expect([await a(), await b()]).toEqual([1, 1]);
  await write(change);
  expect([await b(), await a()]).toEqual([2, 2]);
});

test('a result follows a list beyond its cap', async () => {
  await write("INSERT INTO posts SELECT n, '', 0, 1 FROM generate_series(10, 1100) n");
  const { a, b } = serve(
    async (author, _, load) => (await load.relation(Author, 'posts').load(author.id)).length,
  );
  expect(await a()).toBe(await count('"authorId" = 1'));
  await write('DELETE FROM posts WHERE id = 1100');
  expect([await b(), await a()]).toEqual(Array(2).fill(await count('"authorId" = 1')));
});

test("a defined loader's invalidate reaches the results that read it", async () => {
  let rate = 2;
  const rates = apps.map((app) => app.cache.define('rates', async () => [rate]));
  const { a } = serve((_author, _args, load) => load.defined(rates[0]).load('EUR'), { on: [apps[0]] });
  expect(await a()).toBe(2);
  rate = 3;
  await rates[1].invalidate('EUR');
  expect(await a()).toBe(3);
});

test.each(['MUTEX', 'LOGICAL', 'PASS_THROUGH'])(
  'a %s result that is invalidated while it runs is not kept, nor given to those who came after the write',
  async (strategy) => {
    const { compute, reached, resume } = pausedLikes(1);
    const { a, b } = serve(compute, { sdl: `: Int @cache(strategy: ${strategy})` });
    const early = a();
    await reached;
    await write('UPDATE posts SET likes = 10 WHERE id = 1');
    const late = Promise.all([a(), b()]);
    // Once these are answered, the late readers are past the window too.
    await Promise.all(apps.map((app) => app.load.entity(Post).load(2)));
    resume();
    expect([3, 12]).toContain(await early);
    expect(await late).toEqual([12, 12]);
    await idle();
    expect([await a(), await b()]).toEqual([12, 12]);
  },
);

test('a result with no dependency is an error, unless it has a ttl, which then ends it', async () => {
  await expect(serve(() => 1).a()).rejects.toThrow('Call load.dependOn, or give it a ttl');
  const { a, b, calls } = serve(() => null, { sdl: ': Int @cache(ttl: 100)' });
  expect([await a(), await b(), calls.mock.calls.length]).toEqual([null, null, 1]);
  jump(101);
  expect([await b(), await a(), calls.mock.calls.length]).toEqual([null, null, 2]);
});

test('a dependOn that is not awaited is an error, since it might miss a write', async () => {
  const { a } = serve((_author, _args, load) => (void load.dependOn(Post), 1));
  await expect(a()).rejects.toThrow('await load.dependOn');
});

test('a failure is not stored, and does not hold up another process', async () => {
  const { a, b } = serve(jest.fn(likes).mockRejectedValueOnce(new Error('failed')));
  await expect(a()).rejects.toThrow('failed');
  expect([await b(), await a()]).toEqual([3, 3]);
});

test("the function gets the stored parent, not the caller's edited copy, unless there is none", async () => {
  const options = (id) => ({ sdl: ': String @cache(ttl: 60)', parent: { id, handle: 'edited' } });
  expect(await serve((author) => author.handle, options(1)).a()).toBe('author1');
  const { a, calls } = serve((author) => author.handle, options(404));
  expect([await a(), await a(), calls.mock.calls.length]).toEqual(['edited', 'edited', 2]);
});

test('it cannot load an entity that has a visible rule', async () => {
  const guarded = await open({ cached: [Author, { entity: Post, visible: () => true }] });
  const { a } = serve((_author, _args, load) => load.entity(Post).load(1), { on: [guarded] });
  await expect(a()).rejects.toThrow('cannot load Post, which has a `visible` rule');
});

describe('a result that holds entities', () => {
  const popular = async (author, _args, load) => {
    await load.dependOn(Post, 'authorId', author.id);
    return apps[0].dataSource.manager.find(Post, {
      where: { authorId: author.id },
      order: { likes: 'DESC' },
    });
  };
  const sdl = ': [Post!]! @cache';

  test('keeps their class in every tier, so that their own cached fields work', async () => {
    const { a, b, calls } = serve(popular, { sdl });
    const expected = ['two', 'one'].map((title) => ({
      title,
      isPost: true,
      author: { __typename: 'Author' },
    }));
    for (const read of [a, b, a])
      expect(await read('{ title isPost author { __typename } }')).toEqual(expected);
    expect(calls).toHaveBeenCalledTimes(1);
    await write('UPDATE posts SET likes = 9 WHERE id = 1');
    expect(ids(await b('{ id }'))).toEqual([1, 2]);
  });

  test('leaves out their omitted columns, and refuses those with a visible rule', async () => {
    const app = await open({
      cached: [
        { entity: Author, omit: ['bio'] },
        { entity: Post, visible: () => true },
      ],
    });
    await write("UPDATE authors SET bio = 'secret'");
    const first = (entity) =>
      computed(async () => ({ row: await app.dataSource.manager.findOneBy(entity, { id: 1 }) }));
    const query = app.serve(
      `type Query { author: Box @cache(ttl: 9), post: Box @cache(ttl: 9) }
      type Box { row: Row } type Row { id: Int, bio: String }`,
      { Query: { author: first(Author), post: first(Post) } },
    );
    expect(await query('{ author { row { id bio } } }')).toEqual({ author: { row: { id: 1, bio: null } } });
    await expect(query('{ post { row { id } } }')).rejects.toThrow(
      'cannot hold Post, which has a `visible` rule',
    );
  });
});
