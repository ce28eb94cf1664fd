// npm run bench: the six workloads, on the shop API and every rival.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chart } from './harness/chart.js';
import { compare } from './harness/compare.js';
import { comparisonFlags } from './harness/flags.js';
import { inLab } from './harness/lab.js';
import {
  number,
  progress,
  RESULTS,
  resultsOf,
  saveResults,
  section,
  standing,
  verdict,
  withSpread,
} from './harness/report.js';
import { SERVERS, shopServers } from './servers.js';
import { WORKLOADS } from './workloads.js';

const FIELD = [
  'breakwater',
  'dedupe',
  'mercurius-cache',
  'bentocache',
  'yoga',
  'setnx',
  'dataloader',
  'http',
  'http-gathered',
];

const flags = comparisonFlags('bench', {
  workloads: Object.keys(WORKLOADS),
  servers: Object.keys(SERVERS),
  seconds: 1.5,
});

function printStandings(results) {
  const rows = results.flatMap((result) => {
    const { ours, best, ratio } = standing(result);
    if (!ratio) return [];
    const [ourP99, rivalP99] = [ours.p99.median, best.p99.median];
    return [
      [
        result.name,
        withSpread(ours.rps),
        withSpread(best.rps),
        best.title,
        `${ratio.toFixed(2)}x`,
        `${result.target}x, ${verdict(ratio >= result.target)}`,
        `${number(ourP99)} against ${number(rivalP99)}, ${verdict(ourP99 <= rivalP99)}`,
      ],
    ];
  });
  const header = [
    'Workload',
    'Breakwater, req/s',
    'Best rival, req/s',
    'Which',
    'Ratio',
    'Target',
    'p99, ms',
  ];
  if (rows.length > 0) section('Against the best rival', header, rows);
}

function printDetail({ name, servers }) {
  const header = ['Server', 'Requests/s', 'p99, ms', 'CPU a request, µs', 'Memory, MB', 'SQL per 1,000'];
  const rows = servers
    .toSorted((a, b) => b.rps.median - a.rps.median)
    .map(({ title, rps, p99, cpu, memory, sql }) => [title, ...[rps, p99, cpu, memory, sql].map(withSpread)]);
  section(name, header, rows);
}

await inLab(async (lab) => {
  const servers = await (await shopServers(lab, flags)).use(flags.servers ?? FIELD);
  const results = [];
  for (const [name, workload] of Object.entries(WORKLOADS)) {
    if (flags.workloads && !flags.workloads.includes(name)) continue;
    const taking = servers.filter(({ role }) => role !== 'limit' || !(workload.cold || workload.writes));
    if (taking.length > 0)
      results.push(...(await resultsOf(name, () => compare(lab, { name, ...workload }, taking, flags))));
  }

  printStandings(results);
  results.forEach(printDetail);
  console.log(
    `Medians of ${flags.rounds} rounds of ${flags.seconds} s, ± half their range; ${number(flags.shops)} shops.`,
  );
  await saveResults(lab, 'main', flags, results);

  // A part of the field must not replace the chart in the docs.
  const isWhole = !flags.workloads && !flags.servers && !process.exitCode;
  const file = join(isWhole ? join(import.meta.dirname, '../docs') : RESULTS, 'performance.svg');
  writeFileSync(file, chart(results));
  progress(`Drew ${file}`);
});
