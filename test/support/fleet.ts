import { deepEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../scripts/servers/index.cjs';
import { type Api, seededDatabase, startApi } from './api';
import { startProxy } from './proxy';

/** The default freshness window, W. */
const WINDOW_MS = 20;

export const range = (from: number, count: number) => Array.from({ length: count }, (_, i) => from + i);

/** Waits until a commit that has just been made must show everywhere. Timers can fire early, hence the loop. */
export async function pastWindow(ms = WINDOW_MS) {
  const end = performance.now() + ms;
  while (performance.now() < end) await sleep(end - performance.now());
}

export const shopName = async (api: Api, id: number) =>
  (await api.data('query ($id: ID!) { shop(id: $id) { name } }', { id })).shop?.name;

export const shopNames = async (api: Api, ids: number[]) =>
  (await api.data('query ($ids: [ID!]!) { shops(ids: $ids) { name } }', { ids })).shops.map(
    (shop) => shop?.name,
  );

/**
 * Several API processes on one new database of 400 shops, which they reach through `proxy`.
 * Shops 1 to 50 belong to `race`, and 351 to 400 to `untilSharing`.
 */
export async function startFleet(size: number, settings = {}, server?: string) {
  const database = await seededDatabase({ shops: 400, server });
  const proxy = await startProxy(database.url);
  const addApi = (own = {}) => startApi({ DATABASE_URL: proxy.url, ...settings, ...own });
  const apis = await Promise.all(range(0, size).map(() => addApi()));

  /** How many row SELECTs reach the database while `action` runs. */
  async function selectsDuring(action: () => Promise<unknown>) {
    proxy.forget();
    await action();
    return proxy.rowSelects().length;
  }

  /** The shops' names as the database has them. */
  async function storedNames(ids: number[]) {
    const rows = await database.query('SELECT name FROM shops WHERE id = ANY($1) ORDER BY id', [ids]);
    return rows.map((row) => row.name);
  }

  /** Renames shops behind the API's back, and waits out the window. */
  async function rename(ids: number[], name: string) {
    await database.query('UPDATE shops SET name = $1 WHERE id = ANY($2)', [name, ids]);
    await pastWindow();
  }

  /** Resolves once Redis is doing its job: what one process has loaded, the others get without a query. */
  async function untilSharing(members = apis) {
    const ids = range(351, 50);
    await until(async () => {
      const name = `renamed at ${performance.now()}`;
      await rename(ids, name);
      const selects = await selectsDuring(async () => {
        for (const api of members) deepEqual(await shopNames(api, ids), Array(ids.length).fill(name));
      });
      return selects === 1;
    });
  }

  return { database, proxy, apis, addApi, selectsDuring, storedNames, rename, untilSharing };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
