import { systemRuntime } from '../../src/cache/runtime';
import { mayCommitWrite } from '../../src/typeorm/own-writes';
import { isHousekeeping } from '../support';
import { databaseOf, openApp, table } from './app';

const Shop = table('shop', {
  visits: { type: 'int', default: 0 },
  gone: { type: 'timestamptz', deleteDate: true, nullable: true },
});
const SET = "UPDATE shop SET name = 'new'";
const FUNCTIONS = `
  CREATE FUNCTION rename_all() RETURNS int LANGUAGE sql AS $$ ${SET} RETURNING 1 $$;
  CREATE FUNCTION "改名"() RETURNS int LANGUAGE sql AS $$ SELECT rename_all() $$;
  CREATE FUNCTION public.round(text, text) RETURNS int LANGUAGE sql AS $$ SELECT rename_all() $$;
  CREATE PROCEDURE rename_then_fail() LANGUAGE plpgsql AS $$ BEGIN ${SET}; COMMIT; RAISE 'late'; END $$`;

// With no timer and a window of a minute, only noticing the write itself can make the next load fresh.
async function openStill(database, options = {}) {
  const after = (ms, callback, background) =>
    ms === 1000 ? () => {} : systemRuntime.after(ms, callback, background);
  const runtime = { ...systemRuntime, now: () => 0, after };
  return openApp(database, [Shop], { window: 60_000, runtime, ...options });
}

let database, app, db, shops;
const shop = (id = 1) => app.load.entity(Shop).load(id);
const raw = (sql) => () => db.query(sql);
const onRunner = (use) => async () => {
  const runner = db.createQueryRunner();
  await use(runner).finally(() => runner.release());
};

describe('a load straight after a write through the DataSource', () => {
  beforeAll(async () => {
    database = await databaseOf([Shop], FUNCTIONS);
    app = await openStill(database);
    db = app.dataSource;
    shops = db.getRepository(Shop);
  });
  beforeEach(async () => {
    await db.query("DELETE FROM shop; INSERT INTO shop (id, name) VALUES (1, 'old')");
    expect((await shop()).name).toBe('old');
  });

  test('would be stale if the write came from elsewhere', async () => {
    await database.query(SET);
    expect((await shop()).name).toBe('old');
  });

  test.each(
    Object.entries({
      save: () => shops.save({ id: 1, name: 'new' }),
      'save without a transaction or listeners': () =>
        shops.save({ id: 1, name: 'new' }, { transaction: false, listeners: false }),
      update: () => shops.update({ name: 'old' }, { name: 'new' }),
      upsert: () => shops.upsert({ id: 1, name: 'new' }, ['id']),
      'a query builder': () => shops.createQueryBuilder().update().set({ name: 'new' }).execute(),
      'the sql tag': () => db.sql`UPDATE shop SET name = ${'new'}`,
      'a transaction': () => db.transaction((manager) => manager.query(SET)),
      'a nested transaction': () => db.transaction((outer) => outer.transaction((inner) => inner.query(SET))),
      'a hand-written transaction': onRunner(async (runner) => {
        for (const sql of ['BEGIN', SET]) await runner.query(sql);
        await shop();
        await runner.query('END');
      }),
      'a commented COMMIT': onRunner(async (runner) => {
        await runner.startTransaction();
        await runner.query(SET);
        await runner.query('-- done\n/* at last */ COMMIT');
      }),
      'a write after a COMMIT that TypeORM does not know of': onRunner(async (runner) => {
        await runner.startTransaction();
        await runner.query('COMMIT');
        await shop();
        await runner.query(SET);
      }),
      'a common table expression': raw(`WITH changed AS (${SET} RETURNING id) SELECT id FROM changed`),
      'a second statement': raw(`SELECT 1; ${SET}`),
      'a write between comments': raw(`/* a */ UPDATE shop SET name = n FROM ( /* b */ SELECT 'new' n) t`),
      'a function': raw('SELECT rename_all()'),
      'a function with a comment before its arguments': raw('SELECT rename_all /* none */ ()'),
      'a function with a name that is not ASCII': raw('SELECT 改名()'),
      'a function named like a built-in': raw("SELECT public.round('a', 'b')"),
      'a DO block': raw(`DO $$ BEGIN ${SET}; END $$`),
      'a procedure that commits and then fails': () => db.query('CALL rename_then_fail()').catch(() => {}),
      'ALTER ... USING': raw("ALTER TABLE shop ALTER name TYPE text USING 'new'"),
      'ALTER ... USING in a transaction': () =>
        db.transaction((manager) => manager.query("ALTER TABLE shop ALTER name TYPE text USING 'new'")),
      'synchronize(true) and save': async () => {
        await db.synchronize(true);
        await shop();
        await shops.save({ id: 1, name: 'new' });
      },
    }),
  )('sees %s', async (_, write) => {
    await write();
    expect((await shop()).name).toBe('new');
  });

  test.each(
    Object.entries({
      delete: () => shops.delete({ name: 'old' }),
      remove: async () => shops.remove(await shop()),
      clear: () => shops.clear(),
    }),
  )('finds nothing after %s', async (_, write) => {
    await write();
    expect(await shop()).toBeNull();
  });

  test('sees an insert, an increment, a soft delete and a restore', async () => {
    expect(await shop(2)).toBeNull();
    await shops.insert({ id: 2 });
    expect((await shop(2)).visits).toBe(0);
    await shops.increment({ id: 2 }, 'visits', 3);
    expect((await shop(2)).visits).toBe(3);
    await shops.softDelete(2);
    expect(await shop(2)).toBeNull();
    await shops.restore(2);
    expect((await shop(2)).visits).toBe(3);
  });

  test('sees the write from an afterTransactionCommit subscriber', async () => {
    let seen;
    db.subscribers.unshift({ afterTransactionCommit: async () => (seen = await shop()) });
    await shops.save({ id: 1, name: 'new' });
    db.subscribers.shift();
    expect(seen.name).toBe('new');
  });

  test("pays no poll for TypeORM's own reads", async () => {
    await app.cache.idle();
    const from = app.proxy.statements.length;
    await shops.findAndCount({ where: [{ id: 1 }, { name: 'x' }], take: 1 });
    await shops.existsBy({ id: 1 });
    await shop();
    expect(app.proxy.statements.slice(from).filter(isHousekeeping)).toEqual([]);
  });
});

test('a statement made of very many comments is judged without delay', () => {
  expect(mayCommitWrite(`${'/* a */ '.repeat(5000)}${SET}`)).toBe(true);
  expect(mayCommitWrite(`${'/* a */ '.repeat(5000)}SELECT 1`)).toBe(false);
});
