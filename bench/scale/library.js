// Measurements of the library on a table of `rows` rows. Each resolves to table rows: [measure, result, target, met].
import assert from 'node:assert/strict';
import { sql } from '../harness/lab.js';
import { megabytes, number } from '../harness/report.js';
import { median } from '../harness/rounds.js';

const MILLION = 1_000_000;
const FEW_ROWS = 1000;
const ABSENT_PROBES = 500_000;
// Well under the 10,000 keys at which a batch of the log becomes a reset.
const ROWS_A_COMMIT = 5000;
const NEAR_BUDGET = 64 * 2 ** 20;

const insert = (table, first, last) =>
  `INSERT INTO ${table} SELECT i, i % 1000 FROM generate_series(${first}, ${last}) i`;
const percent = (share) => `${number(100 * share)}%`;

export async function createTables(database, rows) {
  for (const [table, count] of Object.entries({ items: rows, others: FEW_ROWS })) {
    await sql(database, `CREATE TABLE ${table} (id bigint, value int NOT NULL); ${insert(table, 1, count)}`);
    await sql(database, `ALTER TABLE ${table} ADD PRIMARY KEY (id)`);
  }
  await sql(database, 'VACUUM ANALYZE');
}

async function fleet({ lab, database, start }) {
  const processes = await Promise.all([start(), start(), start(), start()]);
  // Each scan begins by counting the keys.
  const scanned = async () => (await lab.statements(database, '%breakwater scan%count(%items%')).calls;
  const before = await scanned();
  await Promise.all(processes.map(({ call }) => call('open').then(() => call('settle'))));
  const scans = (await scanned()) - before;
  assert(scans >= 1, 'No key scan was seen');
  for (const [i, { call }] of processes.entries()) {
    const { loads } = await call('read', { first: 1e9 + i * FEW_ROWS, count: FEW_ROWS });
    assert(loads < FEW_ROWS / 10, 'A process has no filter');
  }
  return [['Key scans when 4 processes start together', number(scans), '1', scans === 1]];
}

/** With no Redis, every miss of the near tier shows as a load. */
async function near({ rows, start }) {
  const { call } = await start();
  await call('open', { withRedis: false, memory: NEAR_BUDGET });
  await call('settle');
  const hot = { first: 1, count: Math.min(10_000, Math.floor(rows / 10)) };
  const onceOnly = Math.min(rows - hot.count, MILLION);
  const before = await call('memory');
  for (let i = 0; i < 3; i++) await call('read', hot);
  await call('read', { first: 1e9, count: MILLION });
  await call('read', { first: hot.count + 1, count: onceOnly });
  const after = await call('memory');
  const hitRate = 1 - (await call('read', hot)).loads / hot.count;
  const used = after.heapUsed + after.arrayBuffers - before.heapUsed - before.arrayBuffers;
  const flood = `${number(MILLION)} absent and ${number(onceOnly)} once-only ids`;
  return [
    [`Heap growth after ${flood}`, megabytes(used), `at most ${megabytes(NEAR_BUDGET)}`, used <= NEAR_BUDGET],
    [
      `Hit rate of ${number(hot.count)} hot rows after that`,
      percent(hitRate),
      'at least 99%',
      hitRate >= 0.99,
    ],
  ];
}

async function filter({ database, rows, start }) {
  const { call } = await start();
  const { openMs, buildMs, times, longestBlockMs } = await call('serveWhileBuilding', { rows });
  let absent = 1e9;

  async function quality(when, keys) {
    const stats = async () => (await call('stats')).keyspaces['Item.id'];
    await call('settle');
    const before = await stats();
    const passed = await call('read', { first: (absent += ABSENT_PROBES), count: ABSENT_PROBES });
    const after = await stats();
    // Within seconds the library notices that triggers were off, and resets the table again. An open filter is no sample.
    if (!before.filter || !after.filter || after.batches.scan !== before.batches.scan)
      return quality(when, keys);
    const bytes = after.filter.bytes / keys;
    const { found } = await call('read', { first: keys - FEW_ROWS + 1, count: FEW_ROWS });
    assert.equal(found, FEW_ROWS, 'The filter hides new rows');
    const rate = passed.loads / ABSENT_PROBES;
    return [
      [`Filter bytes a key, ${when}`, number(bytes), 'about 2', bytes < 2.5],
      [`False positives, ${when}`, percent(rate), 'at most 0.1%', rate <= 0.001],
    ];
  }

  const results = [
    ['`createCache` returns after', `${number(openMs)} ms`],
    ['The filter is built after', `${number(buildMs)} ms`],
    [
      'Cold reads answered meanwhile',
      `${times.length}, median ${number(median(times))} ms, slowest ${number(Math.max(...times))} ms`,
    ],
    [
      'Longest event-loop block meanwhile',
      `${number(longestBlockMs)} ms`,
      'at most 20 ms',
      longestBlockMs <= 20,
    ],
    ...(await quality('as built', rows)),
  ];

  let keys = rows;
  while (keys < rows + Math.min(rows / 5, 200_000)) {
    await sql(database, insert('items', keys + 1, (keys += ROWS_A_COMMIT)));
    await call('settle');
  }
  results.push(...(await quality(`after ${number(keys - rows)} inserts through the log`, keys)));

  // A bulk load as the manual advises one: triggers off, then `invalidate`. With them on it ends in the same reset.
  const triggers = await sql(database, "SELECT tgname FROM pg_trigger WHERE tgrelid = 'items'::regclass");
  const set = (state) =>
    triggers.map(({ tgname }) => `ALTER TABLE items ${state} TRIGGER "${tgname}";`).join('');
  await sql(database, `${set('DISABLE')} ${insert('items', keys + 1, 2 * rows)}; ${set('ENABLE ALWAYS')}`);
  await call('invalidate', 'items');
  return [...results, ...(await quality('after a bulk load doubles the table', 2 * rows))];
}

async function update({ database, rows, start }) {
  const { call } = await start();
  await call('open');
  const readBoth = async () => ({
    items: await call('read', { first: 1, count: FEW_ROWS }),
    others: await call('read', { table: 'others', first: 1, count: FEW_ROWS }),
  });
  const before = await readBoth();
  const updated = Math.min(rows, MILLION);
  const began = performance.now();
  await sql(database, `UPDATE items SET value = value + 1 WHERE id <= ${updated}`);
  const committed = performance.now();
  await call('flush');
  const { items, others } = await readBoth();
  const seenMs = performance.now() - committed;
  const fresh = items.sum - before.items.sum;
  return [
    [`An UPDATE of ${number(updated)} rows takes`, `${number(committed - began)} ms`],
    ['The next read is answered after', `${number(seenMs)} ms`],
    ['Cached rows of that table that read fresh', `${fresh} of ${FEW_ROWS}`, 'all', fresh === FEW_ROWS],
    [
      'Cached rows of another table that were loaded again',
      `${others.loads} of ${FEW_ROWS}`,
      'none',
      others.loads === 0,
    ],
  ];
}

// `filter` doubles the table, so what counts its rows runs first.
export const ON_LIBRARY = { fleet, near, filter, update };
