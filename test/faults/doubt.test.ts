import { setTimeout as sleep } from 'node:timers/promises';
import { pastWindow } from '../support';
import { itemTable } from './library';

test('with the database gone, LOGICAL serves a lapsed row but not a lapsed "no such row"', async () => {
  const { database, proxy, open } = await itemTable();
  const { nameOf } = await open({ defaults: { strategy: 'LOGICAL', ttl: 0.05 } });
  // The filter keeps a deleted id, so that its absence is held as a sentinel.
  await database.query('DELETE FROM items WHERE id = 2');
  await pastWindow();
  expect([await nameOf(1), await nameOf(2)]).toEqual(['item 1', undefined]);

  proxy.onConnect('refuse');
  proxy.drop();
  await sleep(100);

  expect(await nameOf(1)).toBe('item 1');
  await expect(nameOf(2)).rejects.toMatchObject({ code: 'SOURCE_UNAVAILABLE' });
});

test('a poll connection that is dropped in the middle of a poll costs LOGICAL no freshness', async () => {
  const { database, proxy, open } = await itemTable();
  const { nameOf } = await open({ defaults: { strategy: 'LOGICAL' } });
  await nameOf(1);

  const isPoll = (sql) => sql.includes('breakwater.sequence');
  const release = proxy.hold(isPoll);
  await database.query("UPDATE items SET name = 'renamed' WHERE id = 1");
  await pastWindow();
  const answer = nameOf(1);
  expect(proxy.drop(isPoll)).toBe(1);
  release();

  expect(await answer).toBe('renamed');
});
