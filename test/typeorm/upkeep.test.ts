import { createDatabase, until } from '../support';
import { databaseOf, openApp, table, writeOutside } from './app';

const plain = (name, type = 'text') =>
  `CREATE TABLE ${name} (id int PRIMARY KEY, name ${type}); INSERT INTO ${name} VALUES (1, 'old');`;
const parted = (name) => `CREATE TABLE ${name} (id int PRIMARY KEY, name text) PARTITION BY LIST (id);`;
const partition = (name) =>
  `CREATE TABLE ${name}_1 PARTITION OF ${name} FOR VALUES IN (1); INSERT INTO ${name} VALUES (1, 'old');`;

const CASES: Record<string, { create: string; later?: string; change: string; to: string | null }> = {
  truncated: {
    create: parted('truncated') + partition('truncated'),
    change: 'TRUNCATE truncated_1',
    to: null,
  },
  young: { create: parted('young'), later: partition('young'), change: 'TRUNCATE young_1', to: null },
  detached: {
    create: parted('detached') + partition('detached'),
    change: 'ALTER TABLE detached DETACH PARTITION detached_1',
    to: null,
  },
  attached: {
    create: parted('attached') + plain('loose'),
    change: 'ALTER TABLE attached ATTACH PARTITION loose FOR VALUES IN (1)',
    to: 'old',
  },
  rewritten: {
    create: plain('rewritten'),
    change: "ALTER TABLE rewritten ALTER name TYPE text USING 'new'",
    to: 'new',
  },
  relabelled: {
    create: `CREATE TYPE label AS ENUM ('old'); ${plain('relabelled', 'label')}`,
    change: "ALTER TYPE label RENAME VALUE 'old' TO 'new'",
    to: 'new',
  },
  wrapped: {
    create: `CREATE TYPE core AS ENUM ('old'); CREATE DOMAIN shell AS core; ${plain('wrapped', 'shell')}`,
    change: "ALTER TYPE core RENAME VALUE 'old' TO 'new'",
    to: 'new',
  },
  paused: {
    create: plain('paused'),
    change: `ALTER TABLE paused DISABLE TRIGGER ALL; UPDATE paused SET name = 'new';
      ALTER TABLE paused ENABLE TRIGGER ALL`,
    to: 'new',
  },
  disabled: {
    create: plain('disabled'),
    later: 'ALTER TABLE disabled DISABLE TRIGGER ALL;',
    change: "UPDATE disabled SET name = 'new'",
    to: 'new',
  },
  recreated: {
    create: plain('recreated'),
    change: `DROP TABLE recreated; ${plain('recreated')} UPDATE recreated SET name = 'new'`,
    to: 'new',
  },
};

describe('changes that fire no trigger', () => {
  const cases = Object.values(CASES);
  const entities = Object.fromEntries(
    [...Object.keys(CASES), 'bystander'].map((name) => [name, table(name)]),
  );
  let database, app;
  const nameIn = async (name) => (await app.load.entity(entities[name]).load(1))?.name ?? null;
  const resets = (name) => app.events.filter((event) => event.message.includes(`public.${name} `));

  beforeAll(async () => {
    database = await createDatabase();
    await database.query(cases.map(({ create }) => create).join('') + plain('bystander'));
    app = await openApp(database, Object.values(entities));
    await database.query(cases.map(({ later }) => later ?? '').join(''));
    await until(() => resets('young').length > 0);
    for (const name of Object.keys(entities)) await nameIn(name);
    await app.cache.idle();
    for (const [name, { to }] of Object.entries(CASES)) expect(await nameIn(name)).not.toBe(to);
    for (const { change } of cases) await database.query(change);
  });

  test.each(Object.keys(CASES))('are noticed for a table that is %s', async (name) => {
    await until(async () => (await nameIn(name)) === CASES[name].to, { timeout: 10_000 });
  });

  test("capture: 'install' gives a recreated table its triggers back, and leaves disabled ones alone", async () => {
    const modes = (name) =>
      database.psql(`SELECT DISTINCT tgenabled FROM pg_trigger WHERE tgrelid = '${name}'::regclass`);
    await until(async () => (await modes('recreated')) === 'A');
    expect(await modes('disabled')).toBe('D');
    await nameIn('recreated');
    await writeOutside(database, app, "UPDATE recreated SET name = 'newer'");
    expect(await nameIn('recreated')).toBe('newer');
  });

  test('leave other tables cached, as do VACUUM, ANALYZE and a new index', async () => {
    for (const sql of ['VACUUM FULL bystander', 'ANALYZE', 'CREATE INDEX ON bystander (name)'])
      await database.query(sql);
    await writeOutside(database, app, "SELECT breakwater.upkeep('{}')");
    app.selects();
    expect(await nameIn('bystander')).toBe('old');
    expect([app.selects(), resets('bystander')]).toEqual([[], []]);
  });
});

test('a table rewritten while no process ran is not served from Redis by the next one', async () => {
  const Item = table('item');
  const database = await databaseOf([Item], "INSERT INTO item VALUES (1, 'old')");
  const before = await openApp(database, [Item]);
  await before.load.entity(Item).load(1);
  await before.cache.close();
  await database.query("ALTER TABLE item ALTER name TYPE text USING 'new'");
  const after = await openApp(database, [Item]);
  expect((await after.load.entity(Item).load(1)).name).toBe('new');
});
