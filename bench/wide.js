// npm run bench:wide: the other paths that users call, each beside the rival that fits it, the worst gap first.
import { compare } from './harness/compare.js';
import { comparisonFlags } from './harness/flags.js';
import { inLab } from './harness/lab.js';
import { number, resultsOf, saveResults, section, standing, verdict, withSpread } from './harness/report.js';
import { shopServers } from './servers.js';
import { compareDirect, DIRECT } from './wide/direct.js';
import { LIFECYCLE } from './wide/lifecycle.js';
import { OVER_HTTP, wideServers } from './wide/over-http.js';

const LONGEST_MUTATION_MS = 30;
const LEAST_GAIN_FROM_64_WRITERS = 25;

const flags = comparisonFlags('bench:wide', {
  workloads: Object.keys({ ...OVER_HTTP, ...DIRECT, ...LIFECYCLE }),
  servers: Object.keys(wideServers(0)),
  seconds: 1,
});

const chosen = (groups) => Object.entries(groups).filter(([name]) => flags.workloads?.includes(name) ?? true);

const casesOf = (groups) =>
  chosen(groups).flatMap(([group, { title, servers, cases }]) =>
    Object.entries(cases).map(([size, workload]) => ({
      ...workload,
      name: `${title}: ${size}`,
      group,
      servers,
    })),
  );

async function overHttp(lab, servers) {
  const workloads = casesOf(OVER_HTTP);
  const results = [];
  for (const [i, workload] of workloads.entries()) {
    await servers.keepOnly(workloads.slice(i).flatMap((later) => later.servers));
    const taking = await servers.use(
      workload.servers.filter((name) => flags.servers?.includes(name) ?? true),
    );
    if (taking.length === 0) continue;
    const measured = await resultsOf(workload.name, () => compare(lab, workload, taking, flags));
    results.push(...measured.map((result) => ({ group: workload.group, ...result })));
  }
  await servers.keepOnly([]);
  return results;
}

function printByGap(results) {
  const rows = results
    .map((result) => ({ ...result, ...standing(result) }))
    .filter(({ ours }) => ours)
    .sort((a, b) => (a.ratio ?? Number.MAX_VALUE) - (b.ratio ?? Number.MAX_VALUE))
    .map(({ name, measure = 'rps', unit, target, ours, best, ratio }) => [
      name,
      unit ?? (measure === 'rps' ? 'req/s' : 'ms'),
      withSpread(ours[measure]),
      best ? withSpread(best[measure]) : '',
      best?.title ?? '',
      ratio ? `${ratio.toFixed(2)}x${target ? ` (target ${target}x, ${verdict(ratio >= target)})` : ''}` : '',
    ]);
  section(
    'By gap, the worst first',
    ['Path', 'Unit', 'Breakwater', 'Best rival', 'Which', 'Times as fast'],
    rows,
  );
}

function printLimits(results) {
  const rows = results.flatMap(({ name, servers }) =>
    servers.filter(({ role }) => role === 'limit').map(({ title, rps }) => [name, title, withSpread(rps)]),
  );
  if (rows.length > 0) section('With nothing to load', ['Path', 'Server', 'Requests/s'], rows);
}

function printMutations(results) {
  const [one, many] = results
    .filter(({ group }) => group === 'mutations')
    .map((result) => standing(result).ours);
  if (!one || !many) return;
  const gain = many.rps.median / one.rps.median;
  const latency = (name, { median }) => [
    `1 writer, ${name}`,
    `${number(median)} ms`,
    `at most ${LONGEST_MUTATION_MS} ms, ${verdict(median <= LONGEST_MUTATION_MS)}`,
  ];
  section(
    'Mutations',
    ['Measure', 'Result', 'Target'],
    [
      latency('median', one.p50),
      latency('p99', one.p99),
      [
        '64 writers against 1',
        `${number(many.rps.median)} against ${number(one.rps.median)} a second, ${number(gain)}x`,
        `at least ${LEAST_GAIN_FROM_64_WRITERS}x, ${verdict(gain >= LEAST_GAIN_FROM_64_WRITERS)}`,
      ],
    ],
  );
}

function printGuards(results) {
  const rows = results
    .filter(({ group, servers }) => group === 'guards' && servers.length === 2)
    .map(({ name, servers: [on, off] }) => [name, ...[on.rps, off.rps, on.cpu, off.cpu].map(withSpread)]);
  const header = ['Workload', 'On, req/s', 'Off, req/s', 'On, CPU µs', 'Off, CPU µs'];
  if (rows.length > 0) section('The cost of the guards', header, rows);
}

await inLab(async (lab) => {
  const servers = await shopServers(lab, flags, wideServers(flags.shops));
  const results = await overHttp(lab, servers);
  const calls = casesOf(DIRECT);
  if (calls.length > 0) results.push(...(await compareDirect(lab, calls, flags)));
  for (const [name, run] of chosen(LIFECYCLE)) {
    results.push(...(await resultsOf(name, () => run({ lab, shopServers: servers, flags }))));
  }

  printByGap(results);
  printLimits(results);
  printMutations(results);
  printGuards(results);
  console.log(`Medians of ${flags.rounds} rounds, ± half their range; ${number(flags.shops)} shops.`);
  await saveResults(lab, 'wide', flags, results);
});
