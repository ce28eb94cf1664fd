// npm run bench:soak: writes and reads through the API for minutes, and watches the tables of the `breakwater` schema.
import { setTimeout as sleep } from 'node:timers/promises';
import { command, positive } from './harness/flags.js';
import { ask } from './harness/http.js';
import { inLab, sql } from './harness/lab.js';
import { number, progress, resultsOf, saveResults, section } from './harness/report.js';
import { steadily } from './harness/steadily.js';
import { fill, updateShop, zipf } from './harness/traffic.js';
import { shopServers } from './servers.js';
import { WORKLOADS } from './workloads.js';

const SHOPS = 5000;
const SAMPLES = 120;
// Steady growth makes the last third's peak 1.5 times the middle third's.
const BOUNDED_GROWTH = 1.2;

const flags = command('bench:soak')
  .option(
    '--minutes <n>',
    'how long; the log keeps 2 minutes, so it takes about 8 to show that it levels off',
    positive,
    10,
  )
  .option('--rate <n>', 'writes a second, and as many reads', positive, 100)
  .parse()
  .opts();

// The log is trimmed once a second, so a sample may hold a second's writes more or less.
const SLACK = { rows: flags.rate, bytes: 64 * 1024 };

async function sizes(database) {
  const tables = await sql(
    database,
    `SELECT oid::regclass::text AS name, pg_total_relation_size(oid)::float8 AS bytes FROM pg_class
     WHERE relnamespace = 'breakwater'::regnamespace AND relkind = 'r' ORDER BY 1`,
  );
  const [counts] = await sql(
    database,
    `SELECT ${tables.map(({ name }) => `(SELECT count(*)::int FROM ${name}) AS "${name}"`)}`,
  );
  return Object.fromEntries(tables.map(({ name, bytes }) => [name, { rows: counts[name], bytes }]));
}

async function sample(database) {
  const samples = [];
  const began = performance.now();
  while (samples.length < SAMPLES) {
    await sleep(
      Math.max(0, began + ((samples.length + 1) * flags.minutes * 60_000) / SAMPLES - performance.now()),
    );
    samples.push(await sizes(database));
    if (samples.length % 12 === 0) progress(JSON.stringify(samples.at(-1)));
  }
  return samples;
}

function trend(samples, table, measure) {
  const third = (i) => samples.slice((i * SAMPLES) / 3, ((i + 1) * SAMPLES) / 3);
  const peaks = [0, 1, 2].map((i) => Math.max(...third(i).map((sizes) => sizes[table][measure])));
  return { table, measure, peaks, bounded: peaks[2] <= peaks[1] * BOUNDED_GROWTH + SLACK[measure] };
}

await inLab(async (lab) => {
  const [server] = await (await shopServers(lab, { shops: SHOPS })).use(['breakwater']);
  const ids = zipf(SHOPS);
  const writeAndRead = (n) =>
    Promise.all(
      [updateShop, WORKLOADS.page.request].map((request) => ask(server, fill(request, server, ids, n))),
    );
  let samples = [];
  // A failed request fails the run, but the samples are still worth printing.
  await resultsOf('The traffic', () =>
    steadily(flags.rate, writeAndRead, async () => (samples = await sample(server.database))),
  );
  if (samples.length === 0) return;

  const trends = Object.keys(samples[0]).flatMap((table) =>
    Object.keys(SLACK).map((measure) => trend(samples, table, measure)),
  );
  section(
    `${number(flags.rate)} writes a second for ${flags.minutes} minutes`,
    ['Table', 'Measure', 'Peak, first third', 'Middle third', 'Last third', 'Verdict'],
    trends.map(({ table, measure, peaks, bounded }) => [
      table,
      measure,
      ...peaks.map(number),
      bounded ? 'bounded' : '**growing**',
    ]),
  );
  await saveResults(lab, 'soak', flags, { trends, samples });
  if (!trends.every(({ bounded }) => bounded)) process.exitCode = 1;
});
