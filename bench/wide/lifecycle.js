// How long a process takes to give its first answer, and how long seeding takes.
import { ask } from '../harness/http.js';
import { seed } from '../harness/lab.js';
import { progress } from '../harness/report.js';
import { alternate } from '../harness/rounds.js';
import { fill } from '../harness/traffic.js';
import { SERVERS } from '../servers.js';
import { WORKLOADS } from '../workloads.js';

async function timed(run) {
  const began = performance.now();
  const value = await run();
  return { value, ms: performance.now() - began };
}

async function startUp({ shopServers, flags }) {
  const servers = [];
  for (const name of ['breakwater', 'dedupe', 'bentocache'].filter(
    (name) => flags.servers?.includes(name) ?? true,
  )) {
    servers.push({ name, ...SERVERS[name], database: await shopServers.databaseFor(SERVERS[name]) });
  }
  const results = await alternate(servers, flags.rounds, async (server) => {
    const { value: child, ms } = await timed(async () => {
      const child = await shopServers.launch(server, server.database);
      await ask({ ...server, ...child }, fill(WORKLOADS.page.request, server, [1], 0));
      return child;
    });
    await child.stop();
    return { ms };
  });
  return [{ name: 'Start-up, to the first answer', measure: 'ms', servers: results }];
}

async function seeding({ lab }) {
  const results = [];
  for (const shops of [1000, 100_000]) {
    progress(`Seeding ${shops} shops`);
    const database = await lab.postgres.createDatabase();
    const servers = await alternate([{ name: 'breakwater', ...SERVERS.breakwater }], 1, () =>
      timed(() => seed(database, shops)).then(({ ms }) => ({ ms })),
    );
    results.push({ name: `Seeding ${shops.toLocaleString('en')} shops`, measure: 'ms', servers });
  }
  return results;
}

export const LIFECYCLE = { 'start-up': startUp, seeding };
