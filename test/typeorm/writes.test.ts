import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Author, blogDatabase, Post } from '../fixtures/blog';
import { onCleanup, temporaryFolder } from '../support';
import { ids, openApp, writeOutside } from './app';

let database, a, b;
const write = (sql) => writeOutside(database, a, sql);
const inBoth = async (read, expected) => {
  for (const app of [a, b]) expect(await read(app.load)).toEqual(expected);
};
const title = (id) => async (load) => (await load.entity(Post).load(id))?.title ?? null;
const postsOf = (id) => async (load) => ids(await load.relation(Author, 'posts').load(id));

async function session() {
  const client = await database.pool.connect();
  onCleanup(() => client.release(true));
  return async (sql) => {
    await client.query(sql);
    await a.cache.flush();
  };
}

beforeAll(async () => {
  database = await blogDatabase();
  a = await openApp(database, [Author, Post]);
  b = await openApp(database, [Author, Post]);
});
beforeEach(async () => {
  await write(`DELETE FROM posts; DELETE FROM authors;
    INSERT INTO authors (id, handle) VALUES (1, 'one'), (2, 'two');
    INSERT INTO posts (id, title, "authorId") VALUES (1, 'old', 1), (2, 'old', 1), (3, 'old', 2)`);
  await inBoth(title(1), 'old');
  await inBoth(postsOf(1), ['1', '2']);
});

test.each([
  ['COMMIT', 'new'],
  ['ROLLBACK', 'old'],
])('an open transaction shows nowhere, and %s decides', async (end, expected) => {
  const run = await session();
  await run("BEGIN; UPDATE posts SET title = 'new'");
  await inBoth(title(1), 'old');
  await inBoth(title(2), 'old');
  await run(end);
  await inBoth(title(1), expected);
  await inBoth(title(2), expected);
});

test("a load inside the app's transaction neither sees nor stores what is not committed", async () => {
  const rolledBack = a.dataSource.transaction(async (manager) => {
    await manager.update(Post, 2, { title: 'new' });
    throw new Error(await title(2)(a.load));
  });
  await expect(rolledBack).rejects.toThrow('old');
  await inBoth(title(2), 'old');
});

test('only the outermost commit counts, for savepoints released and rolled back', async () => {
  const run = await session();
  await run(`BEGIN; SAVEPOINT s; UPDATE posts SET title = 'kept' WHERE id = 1; RELEASE s;
    SAVEPOINT s; UPDATE posts SET title = 'undone' WHERE id = 2; ROLLBACK TO s`);
  await inBoth(title(1), 'old');
  await run('COMMIT');
  await inBoth(title(1), 'kept');
  await inBoth(title(2), 'old');
});

test('a transaction that commits after later ones were followed is not skipped', async () => {
  const run = await session();
  await run("BEGIN; UPDATE posts SET title = 'late' WHERE id = 1");
  for (const name of ['x', 'y']) {
    await write(`UPDATE posts SET title = '${name}' WHERE id = 3`);
    await inBoth(title(3), name);
    await database.query('SELECT breakwater.trim()');
  }
  await run('COMMIT');
  await inBoth(title(1), 'late');
});

test.each([
  ['a changed primary key', 'UPDATE posts SET id = 9 WHERE id = 1', null, ['2', '9']],
  ['a moved child', 'UPDATE posts SET "authorId" = 2 WHERE id = 1', 'old', ['2']],
  ['TRUNCATE', 'TRUNCATE posts', null, []],
  ['a TRUNCATE that cascades', 'TRUNCATE authors CASCADE', null, []],
  ['a delete that cascades', 'DELETE FROM authors WHERE id = 1', null, []],
  [
    'ON CONFLICT',
    "INSERT INTO posts VALUES (1, 'new'), (7, 'new') ON CONFLICT (id) DO UPDATE SET title = 'new'",
    'new',
    ['1', '2'],
  ],
  [
    'a session that replicates',
    "SET session_replication_role = replica; UPDATE posts SET title = 'new'",
    'new',
    ['1', '2'],
  ],
])('%s from psql shows in both processes', async (_, sql, expectedTitle, expectedList) => {
  await database.psql(sql);
  await a.cache.flush();
  await inBoth(title(1), expectedTitle);
  await inBoth(postsOf(1), expectedList);
});

test('rows from COPY are found, though the filter had turned their ids away', async () => {
  await inBoth(title(50), null);
  const file = join(temporaryFolder('copy').path, 'posts.csv');
  onCleanup(() => rmSync(dirname(file), { recursive: true }));
  writeFileSync(file, '50,copied,1');
  await database.psql(`\\copy posts (id, title, "authorId") FROM '${file}' CSV`);
  await a.cache.flush();
  await inBoth(title(50), 'copied');
  await inBoth(postsOf(1), ['1', '2', '50']);
});

test('ON DELETE SET NULL changes the cached children', async () => {
  await write(`ALTER TABLE posts ADD CONSTRAINT "A" FOREIGN KEY ("authorId") REFERENCES authors ON DELETE SET NULL;
    DO $$ BEGIN EXECUTE (SELECT format('ALTER TABLE posts DROP CONSTRAINT %I', conname)
      FROM pg_constraint WHERE conname LIKE 'FK%'); END $$`);
  const authorId = async (load) => (await load.entity(Post).load(1)).authorId;
  await inBoth(authorId, 1);
  await write('DELETE FROM authors WHERE id = 1');
  await inBoth(authorId, null);
  await inBoth((load) => load.relation(Post, 'author').load(1), null);
});

test('a script that is killed straight after its commit is seen', async () => {
  const script = `const client = new (require('pg').Client)(process.argv[1]);
    client.connect().then(() => client.query("UPDATE posts SET title = 'new'"))
      .then(() => process.kill(process.pid, 'SIGKILL'))`;
  const exit = promisify(execFile)(process.execPath, ['-e', script, database.url]);
  await expect(exit).rejects.toMatchObject({ signal: 'SIGKILL' });
  await a.cache.flush();
  await inBoth(title(1), 'new');
});

test('a write to one row leaves the others cached', async () => {
  await inBoth(title(3), 'old');
  await write("UPDATE posts SET title = 'new' WHERE id = 1");
  a.selects();
  expect(await title(3)(a.load)).toBe('old');
  expect(a.selects()).toEqual([]);
});

test('a bulk write resets its own table and no other, and writes a bounded log', async () => {
  a.events.length = 0;
  const run = await session();
  await run(`BEGIN; INSERT INTO posts (id, title) SELECT n, 'bulk' FROM generate_series(100, 8000) n;
    UPDATE posts SET title = 'new' WHERE id = 1;
    DO $$ BEGIN ASSERT (SELECT count(*) FROM breakwater.change WHERE xid = pg_current_xact_id()) = 5001; END $$;
    COMMIT`);
  await inBoth(title(1), 'new');
  await inBoth(title(8000), 'bulk');
  expect(a.events.map((event) => event.message)).toEqual(['Everything cached from public.posts was dropped']);
  a.selects();
  expect((await a.load.entity(Author).load(1)).handle).toBe('one');
  expect(a.selects()).toEqual([]);
  await run("UPDATE posts SET title = 'newer' WHERE id = 1");
  await inBoth(title(1), 'newer');
});

test('a bulk write that is rolled back to a savepoint does not silence later writes', async () => {
  await write(`BEGIN; SAVEPOINT s; INSERT INTO posts (id, title) SELECT n, '' FROM generate_series(100, 5200) n;
    ROLLBACK TO s; UPDATE posts SET title = 'new'; COMMIT`);
  await inBoth(title(1), 'new');
});

test('writes succeed after a key column is renamed or dropped, and nothing stale is served', async () => {
  const run = await session();
  await run("UPDATE posts SET title = 'old'; UPDATE authors SET bio = NULL");
  await inBoth(title(1), 'old');
  await run(`ALTER TABLE posts RENAME "authorId" TO writer; UPDATE posts SET title = 'new'`);
  await expect(title(1)(a.load)).rejects.toMatchObject({ code: 'SOURCE_UNAVAILABLE' });
  await run('ALTER TABLE posts RENAME writer TO "authorId"');
  await inBoth(title(1), 'new');

  await b.load.entity(Author).load(1);
  await run("ALTER TABLE authors DROP handle; UPDATE authors SET bio = 'new'");
  await expect(b.load.entity(Author).load(1)).rejects.toMatchObject({ code: 'SOURCE_UNAVAILABLE' });
  expect(await database.psql('SELECT DISTINCT bio FROM authors')).toBe('new');
});
