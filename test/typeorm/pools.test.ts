import { createDatabase, gate } from '../support';
import { databaseOf, openApp, table } from './app';

const Shop = table('shop');
const shopDatabase = () => databaseOf([Shop], "INSERT INTO shop VALUES (1, 'old'), (2, 'old')");

test('fills, lists and the filter come from the primary, though TypeORM reads from a lagging replica', async () => {
  const [primary, replica] = [await shopDatabase(), await createDatabase()];
  await replica.query("CREATE TABLE shop AS SELECT 1 AS id, 'old' AS name");
  await primary.query("UPDATE shop SET name = 'new'");
  const replication = { master: { url: primary.url }, slaves: [{ url: replica.url }] };
  const app = await openApp(primary, [Shop], { orm: { url: undefined, replication } });
  const query = app.serve(
    'type Query { all: [shop] @cache, one(id: ID): shop @cache } type shop { name: String }',
  );
  const read = () => query('{ all { name } one(id: 2) { name } }');
  const all = (name) => ({ all: [{ name }, { name }], one: { name } });

  expect(await app.dataSource.manager.find(Shop)).toEqual([{ id: 1, name: 'old' }]);
  expect(await read()).toEqual(all('new'));
  await app.dataSource.manager.updateAll(Shop, { name: 'newer' });
  expect(await read()).toEqual(all('newer'));
});

test('two transactions that fill a pool of 2 and each load a cold id end within the deadline', async () => {
  const orm = { poolSize: 2 };
  const app = await openApp(await shopDatabase(), [Shop], { orm, loadTimeout: 1000 });
  const shops = app.load.entity(Shop);
  const full = gate();
  let open = 0;
  const outcomes = await Promise.allSettled(
    [1, 2].map((id) =>
      app.dataSource.transaction(async () => {
        if (++open === 2) full.open();
        await full.opened;
        return shops.load(id);
      }),
    ),
  );

  expect(outcomes).toMatchObject([1, 2].map(() => ({ reason: { code: 'SOURCE_UNAVAILABLE' } })));
  expect(await shops.loadMany([1, 2])).toMatchObject([{ id: 1 }, { id: 2 }]);
});
