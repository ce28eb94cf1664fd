// PostgreSQL, Redis and the processes under test. They all end with this process.
import { join } from 'node:path';
import { send } from './http.js';
import { fromProject, launchers } from './project.js';

const { Client } = fromProject('pg');

export const JWT_SECRET = 'a secret for benchmarks on loopback only';

const POSTGRES = { shared_preload_libraries: 'pg_stat_statements', shared_buffers: '512MB', fsync: 'on' };
const LONGEST_COMMAND_MS = 180_000;
const PROBE = join(import.meta.dirname, 'probe.cjs');

export async function sql(url, text, values) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export const seed = (DATABASE_URL, shops) =>
  launchers.runCli(['seed', '--shops', `${shops}`], { DATABASE_URL });

/** Counts of what PostgreSQL has run in one database: every statement, so a poll's BEGIN and COMMIT too. */
async function statementsRun(serverUrl, databaseUrl, like = '%') {
  const [totals] = await sql(
    serverUrl,
    `SELECT coalesce(sum(calls), 0)::float8 AS calls, coalesce(sum(rows), 0)::float8 AS rows
     FROM pg_stat_statements JOIN pg_database ON oid = dbid WHERE datname = $1 AND query LIKE $2`,
    [new URL(databaseUrl).pathname.slice(1), like],
  );
  return totals;
}

async function openLab() {
  const [postgres, redis] = await Promise.all([launchers.startPostgres(POSTGRES), launchers.startRedis()]);
  await sql(postgres.url, 'CREATE EXTENSION pg_stat_statements');
  const folder = launchers.temporaryFolder('bench');
  const closers = [postgres.close, redis.close, folder.remove];
  let cluster;
  let started = 0;

  /** `start(env, nodeArgs)` launches the process; `call` then reaches its probe. */
  async function probed(settings, start) {
    const socketPath = join(folder.path, `${started++}.sock`);
    const env = {
      NODE_ENV: 'production',
      JWT_SECRET,
      REDIS_URL: redis.url,
      ...settings,
      BENCH_PROBE: socketPath,
    };
    const child = await start(env, ['--require', PROBE]);
    closers.unshift(child.stop);
    async function call(name, argument) {
      const reply = await send(
        { socketPath, method: 'POST', agent: false, signal: AbortSignal.timeout(LONGEST_COMMAND_MS) },
        JSON.stringify({ name, argument }),
      ).catch((cause) => {
        throw new Error(`A process under test did not answer "${name}":\n${child.output()}`, { cause });
      });
      const { value, error } = JSON.parse(reply.body);
      if (error) throw new Error(error);
      return value;
    }
    const copies = await call('graphqlCopies');
    if (copies.length > 1) throw new Error(`One process loaded graphql twice: ${copies.join(', ')}`);
    return { ...child, call, database: env.DATABASE_URL };
  }

  return {
    postgres,
    redis,
    folder: folder.path,
    statements: (database, like) => statementsRun(postgres.url, database, like),

    async cluster() {
      if (!cluster) closers.push((cluster = await launchers.startRedisCluster()).close);
      return cluster;
    },

    startApi: (settings) => probed(settings, (env, nodeArgs) => launchers.startApi(env, { nodeArgs })),

    /** Runs a file under bench/, which is ready when it prints a JSON line with "listening" or "ready" as `msg`. */
    startScript: ([file, ...args], settings, flags = []) =>
      probed(settings, async (env, nodeArgs) => {
        const argv = [...flags, ...nodeArgs, join(import.meta.dirname, '..', file), ...args];
        const child = await launchers.launch(process.execPath, argv, {
          env,
          ready: /^(\{"msg":"(listening|ready)".*)\n/m,
        });
        return { ...child, url: JSON.parse(child.match[1]).url };
      }),

    async close() {
      for (const close of closers) await close();
    },
  };
}

export async function inLab(run) {
  const lab = await openLab();
  try {
    return await run(lab);
  } finally {
    await lab.close();
  }
}
