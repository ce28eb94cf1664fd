// The shop API's memory, with its default budget, while it serves every one of `shops` shops.
import { seed, sql } from '../harness/lab.js';
import { megabytes, number } from '../harness/report.js';
import { range, zipf } from '../harness/traffic.js';
import { load } from '../harness/wrk.js';
import { ROOMY_LIMITS } from '../servers.js';
import { WORKLOADS } from '../workloads.js';

const PAGES_READ = 30_000;
const MOST_RSS = 400e6;

export async function apiMemory(lab, shops) {
  const DATABASE_URL = await lab.postgres.createDatabase();
  await seed(DATABASE_URL, shops);
  await sql(DATABASE_URL, 'VACUUM ANALYZE');

  const server = { name: 'breakwater', ...(await lab.startApi({ DATABASE_URL, ...ROOMY_LIMITS })) };
  const { page, batch, point } = WORKLOADS;
  const everyShop = { inOrder: true, seconds: 3600, seed: 1 };
  await load(lab, server, { request: page.request, ids: range(Math.min(shops, PAGES_READ)), ...everyShop });
  const pass = await load(lab, server, { request: batch.request, ids: range(shops), ...everyShop });
  const mixed = await load(lab, server, { request: point.request, ids: zipf(shops), seconds: 3, seed: 1 });
  const { rss, peakRss } = await server.call('usage');
  await server.stop();
  return [
    [
      `The API reads each of ${number(shops)} shops once, 20 a request`,
      `${number(20 * pass.rps)} shops a second`,
    ],
    ['Then point, Zipf over them all', `${number(mixed.rps)} requests a second`],
    ['Its RSS at the end', megabytes(rss)],
    ['Its peak RSS', megabytes(peakRss), 'under 400 MB', peakRss < MOST_RSS],
  ];
}
