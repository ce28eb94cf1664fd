import { randomBytes } from 'node:crypto';
import { transformSync } from '@swc/core';
import * as breakwater from '../../src';
import { createDatabase, until } from '../support';
import { connect, databaseOf, messageOf, openApp, table, writeOutside } from './app';

const { captureSql, createCache, typeormSource } = breakwater;
const Shop = table('shop', { slug: { type: 'text', unique: true, nullable: true } });
const Tag = table('tag');
const shopDatabase = () => databaseOf([Shop, Tag], "INSERT INTO shop VALUES (1, 'old', 'first')");
const nameIn = async (app) => (await app.load.entity(Shop).load(1))?.name;

async function expectFollowed(database, app) {
  await nameIn(app);
  const name = randomBytes(4).toString('hex');
  await writeOutside(database, app, `UPDATE shop SET name = '${name}'`);
  expect(await nameIn(app)).toBe(name);
}

/** The same database, as a new role that may use `shop` and nothing else. */
async function asNewRole(database) {
  const url = new URL(database.url);
  url.username = `role_${randomBytes(6).toString('hex')}`;
  await database.query(`CREATE ROLE ${url.username} LOGIN; GRANT ALL ON shop TO ${url.username}`);
  return { url: url.href };
}

test("'verify' changes nothing and prints a migration that TypeORM can run and revert", async () => {
  const database = await shopDatabase();
  const verify = () => openApp(database, [Shop, Tag], { capture: 'verify' });
  const leftovers = () =>
    database.psql(`SELECT count(*) FROM (SELECT nspname FROM pg_namespace UNION SELECT tgname FROM pg_trigger) t
      WHERE nspname LIKE 'breakwater%'`);
  const message = await messageOf(verify);
  expect(await leftovers()).toBe('0');

  const exports = {};
  const { code } = transformSync(message.slice(message.indexOf('import ')), {
    jsc: { parser: { syntax: 'typescript' } },
    module: { type: 'commonjs' },
  });
  // oxlint-disable-next-line typescript/no-implied-eval
  new Function('require', 'exports', code)(() => breakwater, exports);
  const migrator = await connect(database.url, [], { migrations: Object.values(exports) });
  expect(await migrator.runMigrations()).toHaveLength(1);
  const app = await verify();
  await expectFollowed(database, app);

  await app.cache.close();
  await migrator.undoLastMigration();
  expect(await leftovers()).toBe('0');
  await database.query("UPDATE shop SET name = 'free'");
});

test("the default is 'verify', unless the DataSource synchronizes", async () => {
  const database = await shopDatabase();
  const open = async (orm) => {
    const source = typeormSource(await connect(database.url, [Shop], orm), { entities: [Shop] });
    await (await createCache({ source })).close();
  };
  await expect(open({})).rejects.toThrow('"shop": ["id","slug"]');
  await open({ synchronize: true });
  await open({});
});

test('down keeps the log while another table is captured, and up can be run twice', async () => {
  const database = await shopDatabase();
  const [shops, tags] = [captureSql({ shop: ['id', 'slug'] }), captureSql({ 'public.tag': ['id'] })];
  for (const sql of [...shops.up, ...shops.up, ...tags.up, ...tags.down, ...tags.down])
    await database.query(sql);
  await expectFollowed(database, await openApp(database, [Shop], { capture: 'verify' }));
  await expect(openApp(database, [Tag], { capture: 'verify' })).rejects.toThrow('"tag": ["id"]');
});

test('four processes install at once, and a later one changes nothing', async () => {
  const database = await shopDatabase();
  const apps = await Promise.all([1, 2, 3, 4].map(() => openApp(database, [Shop, Tag])));
  for (const app of apps) await expectFollowed(database, app);
  const later = await openApp(database, [Shop, Tag]);
  expect(later.proxy.statements.filter((sql) => /\bCREATE\b/.test(sql))).toEqual([]);
  expect(await nameIn(later)).toBe(await nameIn(apps[0]));
});

test.each([
  ['tag', 'shop'],
  ['shop', 'tag'],
])('installing does not deadlock with a transaction that writes %s, then %s', async (first, second) => {
  const database = await shopDatabase();
  for (const sql of captureSql({ shop: ['id'] }).up) await database.query(sql);
  const writer = (await connect(database.url, [])).createQueryRunner();
  await writer.query(`BEGIN; INSERT INTO ${first} (id) VALUES (7)`);
  const opening = openApp(database, [Shop, Tag]);
  await until(() =>
    database.psql(
      "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'relation' AND datname = current_database()",
    ),
  );
  const writing = writer.query(`INSERT INTO ${second} (id) VALUES (7); COMMIT`);
  const [app] = await Promise.all([opening, writing]);
  expect(await app.load.entity(Shop).load(7)).not.toBeNull();
});

test('an app that starts with dropSchema and synchronize gets no row of its last run', async () => {
  const database = await createDatabase();
  const orm = { dropSchema: true, synchronize: true };
  for (const name of ['first run', 'second run']) {
    const app = await openApp(database, [Shop], { orm });
    expect(await nameIn(app)).toBeUndefined();
    await app.dataSource.manager.save(Shop, { id: 1, name });
    expect(await nameIn(app)).toBe(name);
    await expectFollowed(database, app);
    await app.cache.close();
  }
});

test('a writer with no grant on the log succeeds, is followed, and can neither read nor feed it', async () => {
  const database = await shopDatabase();
  const app = await openApp(database, [Shop]);
  const writer = await connect((await asNewRole(database)).url, []);
  await expectFollowed(writer, app);
  await writeOutside(writer, app, 'TRUNCATE shop');
  expect(await nameIn(app)).toBeUndefined();
  for (const sql of ['TABLE breakwater.change', "SELECT breakwater.append('{x}')"])
    await expect(writer.query(sql)).rejects.toThrow('permission denied');
});

test('an app role with few rights is told what to run, and then everything works', async () => {
  const database = await shopDatabase();
  const role = await asNewRole(database);
  await expect(openApp(role, [Shop])).rejects.toThrow(/permission denied[^]*captureSql\(/);
  for (const sql of captureSql({ shop: ['id', 'slug'] }).up) await database.query(sql);

  const open = () => openApp(role, [Shop], { capture: 'verify' });
  const [usage, execute] = (await messageOf(open)).match(/GRANT .*/g);
  await database.query(`${usage} ${execute.replace(/, breakwater\.\w+ TO/, ' TO')}`);
  await expect(open()).rejects.toThrow(execute);
  await database.query(execute);
  const app = await open();
  await expectFollowed(database, app);
  await app.cache.invalidate(Shop);
  await database.query("ALTER TABLE shop ALTER name TYPE text USING 'altered'");
  await until(async () => (await nameIn(app)) === 'altered');
});

test('an old and a new version of an entity share Redis, and each sees the writes of both', async () => {
  const database = await shopDatabase();
  const old = await openApp(database, [Shop]);
  await database.query("ALTER TABLE shop ADD code int UNIQUE DEFAULT 5; SELECT breakwater.upkeep('{}')");
  const Wider = table('shop', { code: { type: 'int', unique: true } });
  const next = await openApp(database, [Wider]);
  for (const [writer, name] of [
    [old, 'by old'],
    [next, 'by new'],
  ] as const) {
    await writer.dataSource.manager.update('shop', 1, { name });
    await writer.cache.flush();
    expect(await old.load.entity(Shop).load(1)).toEqual({ id: 1, name, slug: 'first' });
    await old.cache.idle();
    expect(await next.load.entity(Wider).load(1)).toEqual({ id: 1, name, code: 5 });
    expect((await old.load.entity(Shop, 'slug').load('first')).name).toBe(name);
    expect((await next.load.entity(Wider, 'code').load(5)).name).toBe(name);
  }
});
