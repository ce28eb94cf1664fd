import { Author, blogDatabase, Post } from '../fixtures/blog';
import { ids, openApp } from '../typeorm/app';

let database;
beforeAll(async () => void (database = await blogDatabase({ authors: 3, postsEach: 1700 })));

const openPair = async (prefix) => [
  await openApp(database, [Author, Post], { prefix }),
  await openApp(database, [Author, Post], { prefix }),
];

/** Writes, and takes the write out of the log before anybody can see it there. */
const writeUnseen = (sql) =>
  database.query(`${sql}; DELETE FROM breakwater.change WHERE xid = pg_current_xact_id()`);

test('warm loads the given ids into both tiers, and counts those that exist', async () => {
  const [a, b] = await openPair('ids');
  expect(await a.cache.warm(Author, [])).toBe(0);
  expect(await a.cache.warm(Author, [1, '2', 404, 'abc'])).toBe(2);
  expect(a.selects()).toHaveLength(1);
  await a.cache.idle();
  for (const app of [a, b]) {
    expect(ids(await app.load.entity(Author).loadMany([1, 2]))).toEqual([1, 2]);
    expect(app.selects()).toEqual([]);
  }
});

test('warm loads a whole table, and reports its progress', async () => {
  const [a] = await openPair('whole');
  const onProgress = jest.fn();
  expect(await a.cache.warm(Post, undefined, { onProgress })).toBe(5100);
  expect(onProgress.mock.calls).toEqual([1000, 2000, 3000, 4000, 5000, 5100].map((done) => [done, 5100]));
  a.selects();
  expect(ids(await a.load.entity(Post).loadMany([1, 5100]))).toEqual(['1', '5100']);
  expect(a.selects()).toEqual([]);
});

test('invalidate drops a row, under its old and new keys, in every process, and no other row', async () => {
  const [a, b] = await openPair('row');
  const read = async () => ids(await b.load.entity(Author, 'handle').loadMany(['author1', 'renamed']));
  await b.load.entity(Author).loadMany([1, 2]);
  await read();
  await b.cache.idle();
  await writeUnseen("UPDATE authors SET handle = 'renamed' WHERE id = 1");
  await a.cache.flush();
  expect(await read()).toEqual([1, null]);

  await a.cache.invalidate(Author, '01');
  expect(await read()).toEqual([null, 1]);
  expect((await b.load.entity(Author).load(1)).handle).toBe('renamed');
  b.selects();
  await b.load.entity(Author).load(2);
  expect(b.selects()).toEqual([]);
});

test('invalidate with no id drops the table, and lets an unseen insert through the filter', async () => {
  const [a, b] = await openPair('table');
  const read = async () => (await b.load.entity(Author).loadMany([2, 50])).map((author) => author?.bio);
  await read();
  await b.cache.idle();
  await writeUnseen("INSERT INTO authors (id, handle) VALUES (50, 'late'); UPDATE authors SET bio = 'new'");
  await a.cache.flush();
  expect(await read()).toEqual([null, undefined]);
  await a.cache.invalidate(Author);
  expect(await read()).toEqual(['new', 'new']);
});
