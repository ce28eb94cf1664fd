import { DataSource, EntitySchema } from 'typeorm';
import { createCache, typeormSource } from '../../src';
import { closedAfterwards, createDatabase, onCleanup, startProxy } from '../support';

const Item = new EntitySchema<{ id: number; name: string }>({
  name: 'Item',
  tableName: 'items',
  columns: { id: { type: 'int', primary: true }, name: { type: 'text' } },
});

/** A table of 5,000 items, for what the API has no setting for. `open` makes another cache on it. */
export async function itemTable() {
  const database = await createDatabase();
  await database.query(`CREATE TABLE items (id int PRIMARY KEY, name text NOT NULL);
    INSERT INTO items SELECT n, 'item ' || n FROM generate_series(1, 5000) n`);
  const proxy = await startProxy(database.url);

  async function open(options) {
    const dataSource = await new DataSource({
      type: 'postgres',
      url: proxy.url,
      entities: [Item],
    }).initialize();
    onCleanup(() => dataSource.destroy());
    const source = typeormSource(dataSource, { entities: [Item], capture: 'install' });
    const cache = closedAfterwards(await createCache({ source, ...options }));
    const nameOf = async (id) => (await cache.loaders({}).entity(Item).load(id))?.name;
    await nameOf(5000);
    const loadMany = (ids) => cache.loaders({}).entity(Item).loadMany(ids);
    return { cache, nameOf, loadMany };
  }

  return { database, proxy, open };
}
