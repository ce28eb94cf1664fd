// Everything that serves the shop workloads. Each process gets its own copy of one seeded database.
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from './harness/http.js';
import { seed, sql } from './harness/lab.js';
import { progress } from './harness/report.js';
import { post } from './harness/traffic.js';
import { invalidateShops } from './ours/library.js';

// The limits stay on and are charged as ever. One client sends everything here, so it needs the largest budgets.
export const ROOMY_LIMITS = Object.fromEntries(
  ['ABSENT', 'LOADS', 'MUTATIONS', 'KEY_LOADS'].map((budget) => [`RATE_LIMIT_${budget}`, `${1e9}`]),
);

const FILTER_REBUILD_MS = 300;

export const api = (title, settings) => ({ title, role: 'ours', settings: { ...ROOMY_LIMITS, ...settings } });
export const rival = (title, name, settings) => ({
  title,
  role: 'rival',
  script: ['rivals/serve.js', name],
  settings,
});

export const SERVERS = {
  breakwater: api('Breakwater'),
  dedupe: rival('Mercurius + async-cache-dedupe', 'dedupe'),
  'mercurius-cache': rival('Mercurius + mercurius-cache', 'mercurius-cache'),
  bentocache: rival('Apollo + bentocache', 'bentocache'),
  yoga: rival('Yoga + response cache', 'yoga'),
  setnx: rival('Apollo + GET/SETNX', 'setnx'),
  dataloader: rival('Apollo + DataLoader', 'dataloader'),
  http: { ...rival('node:http, a constant', 'http'), role: 'limit' },
  'http-gathered': { ...rival('node:http, writes gathered', 'http-gathered'), role: 'limit' },
  'dedupe-batched': rival('Dedupe, batched across requests', 'dedupe', {
    BATCH_ACROSS_REQUESTS: '1',
  }),
};

export async function shopServers(lab, { shops }, definitions = SERVERS) {
  progress(`Seeding ${shops} shops`);
  const template = await lab.postgres.createDatabase();
  await seed(template, shops);
  await sql(template, 'VACUUM ANALYZE');
  const running = new Map();

  async function databaseFor({ script, role }) {
    const database = await lab.postgres.createDatabase(template);
    // Rivals do not pay for our triggers.
    if (script && role !== 'ours') await sql(database, 'DROP SCHEMA breakwater CASCADE');
    return database;
  }

  async function launch({ script, settings, cluster }, DATABASE_URL) {
    const redis = cluster && { REDIS_MODE: 'cluster', REDIS_URL: (await lab.cluster()).url };
    const env = { DATABASE_URL, ...redis, ...settings };
    return script ? lab.startScript(script, env) : lab.startApi(env);
  }

  async function start(name) {
    const definition = definitions[name];
    const child = await launch(definition, await databaseFor(definition));
    const holds = new Set();
    async function empty() {
      for (const server of running.values()) server.holds.clear();
      await lab.redis.call('FLUSHALL');
      if (definition.role !== 'ours') return child.call('empty');
      await invalidateShops(child.database);
      // A read makes it poll. It then has the key filters that it would have after start-up, and nothing else.
      await ask({ name, ...child }, post({ query: '{ shop(id: "999999999") { id } }' }));
      await sleep(FILTER_REBUILD_MS);
    }
    return { name, ...definition, ...child, holds, empty };
  }

  return {
    databaseFor,
    launch,

    /** The named servers, started if they are not running. */
    async use(names) {
      const missing = names.filter((name) => !running.has(name));
      for (const server of await Promise.all(missing.map(start))) running.set(server.name, server);
      return names.map((name) => running.get(name));
    },

    async keepOnly(names) {
      for (const [name, server] of running) {
        if (!names.includes(name) && running.delete(name)) await server.stop();
      }
    },
  };
}
