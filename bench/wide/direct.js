// `load`, `loadMany` and `warm`, called directly, beside bentocache and async-cache-dedupe. The unit is keys a second.
import assert from 'node:assert/strict';
import { sql } from '../harness/lab.js';
import { number, progress, resultsOf } from '../harness/report.js';
import { alternate, profile } from '../harness/rounds.js';
import { createTables, HOT_ROWS, SHELVES, WIDE_ROWS } from './direct-tables.js';

const UNSEEN_ROWS_A_RUN = 20_000;

const CALLERS = {
  breakwater: { title: 'Breakwater', role: 'ours', kind: 'breakwater' },
  bentocache: { title: 'bentocache', role: 'rival', kind: 'bentoCache' },
  dedupe: { title: 'async-cache-dedupe', role: 'rival', kind: 'dedupeCache' },
};

const items = (size) => ({ source: 'item', method: size === 1 ? 'load' : 'loadMany', size, count: HOT_ROWS });
const bySize = { '1 id': items(1), '100 ids': items(100), '10,000 ids': items(10_000) };
const wide = { source: 'wide', method: 'loadMany', size: 100, count: WIDE_ROWS };
const list = (source) => ({ source, method: 'load', size: 1, count: SHELVES });
const warming = (size) => ({ source: 'item', method: 'warm', size, tier: 'database' });
const from = (tier, cases) =>
  Object.fromEntries(
    Object.entries(cases).map(([name, call]) => [`${name}, from ${tier}`, { ...call, tier }]),
  );
const lists = { '10 rows': list('short'), '1,000 rows': list('long') };

export const DIRECT = {
  load: {
    title: '`load` and `loadMany`',
    cases: { ...from('memory', bySize), ...from('redis', bySize), ...from('database', bySize) },
  },
  'wide-rows': {
    title: 'Rows of 60 columns',
    cases: { ...from('memory', { '100 ids': wide }), ...from('redis', { '100 ids': wide }) },
  },
  'long-lists': { title: 'A relation', cases: { ...from('memory', lists), ...from('redis', lists) } },
  warming: { title: 'Warming', cases: { '100 ids': warming(100), '10,000 ids': warming(10_000) } },
};

export async function compareDirect(lab, calls, flags) {
  const database = await lab.postgres.createDatabase();
  const runsOnUnseen = calls.filter(({ tier }) => tier === 'database').length * (flags.rounds + 2);
  await sql(database, createTables(HOT_ROWS + (runsOnUnseen + 1) * UNSEEN_ROWS_A_RUN));
  const rowsRead = async () => (await lab.statements(database, '%items%')).rows;

  const names = Object.keys(CALLERS).filter((name) => flags.servers?.includes(name) ?? true);
  const start = (tier) =>
    Promise.all(
      names.map(async (name) => ({
        name,
        ...CALLERS[name],
        ...(await lab.startScript(['wide/direct-caller.js', CALLERS[name].kind, tier], {
          DATABASE_URL: database,
        })),
        unseen: HOT_ROWS + 1,
        filled: new Map(),
      })),
    );
  const callers = { memory: await start('memory'), redis: await start('redis') };

  async function compare({ name, tier, ...call }) {
    const once = tier === 'database';
    const servers = callers[once ? 'memory' : tier];
    const hot = { source: call.source, first: 1, count: call.count ?? HOT_ROWS };
    for (const { name: who, filled, call: command } of servers) {
      if (!filled.has(call.source)) filled.set(call.source, await command('fill', hot));
      assert(filled.get(call.source).every(Boolean), `${name}: ${who} lost a row`);
      assert.deepEqual(
        filled.get(call.source),
        servers[0].filled.get(call.source),
        `${name}: ${who} disagrees`,
      );
    }

    async function measure(server) {
      const ids = once ? { first: server.unseen, count: UNSEEN_ROWS_A_RUN } : hot;
      if (once) server.unseen += UNSEEN_ROWS_A_RUN;
      const before = await rowsRead();
      const { keys, rps } = await server.call('time', { ...call, ...ids, once, seconds: flags.seconds / 3 });
      assert.equal(
        (await rowsRead()) - before,
        once ? keys : 0,
        `${name}: rows that ${server.name} read from the database`,
      );
      return { rps };
    }

    for (const server of servers) await server.call('time', { ...call, ...hot, seconds: 0.1 });
    if (once) await alternate(servers, 1, measure);
    const results = await alternate(servers, flags.rounds, measure);
    progress(`${name}: ${results.map(({ name, rps }) => `${name} ${number(rps.median)}/s`).join(', ')}`);
    if (flags.profile && servers[0].role === 'ours')
      await profile(servers[0], name, () => measure(servers[0]));
    return { name, unit: 'keys/s', servers: results };
  }

  const results = [];
  for (const call of calls) results.push(...(await resultsOf(call.name, () => compare(call))));
  await Promise.all(Object.values(callers).flatMap((servers) => servers.map((server) => server.stop())));
  return results;
}
