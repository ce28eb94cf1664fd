import cluster, { type Worker } from 'node:cluster';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { migrate } from './database/migrate';
import { openDatabase } from './database/open-database';
import { createLog } from './log';
import { startPrivateRedis } from './redis/start-private-redis';
import { type Resources, withResources } from './resources';
import { readSettings } from './settings';
import { stopSignal } from './stop-signal';

/** Doubles for each worker in a row that does not last, so that a fault at start-up is no crash loop. */
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
const STEADY_MS = 30_000;
/** Longer than a worker gives its requests. */
const STOP_DEADLINE_MS = 15_000;

/** The primary of `serve --workers`. It serves nothing, and holds no connection once it has migrated. */
export async function serveWithWorkers(count: number, resources: Resources): Promise<void> {
  const settings = readSettings();
  const log = createLog(settings);
  if (!settings.DATABASE_URL) {
    throw new Error('--workers needs DATABASE_URL: only one process can open the embedded PGlite database.');
  }
  await withResources(async (briefly) => {
    const { dataSource } = await openDatabase(settings, briefly);
    for (const migration of await migrate(dataSource)) log.info({ migration }, 'migrated');
  });

  // With a private Redis each, the workers would share neither entries nor locks nor rate limits.
  const needsRedis = settings.REDIS_MODE !== 'off' && !settings.REDIS_URL && !settings.REDIS_SOCKET;
  const redis = needsRedis ? await startPrivateRedis(resources) : undefined;
  const failed = new AbortController();
  const stopping = AbortSignal.any([stopSignal(), failed.signal]);
  const start = () => startWorker(redis ? { REDIS_SOCKET: redis.path } : {}, stopping);
  // A fleet may have more workers than Node expects listeners.
  setMaxListeners(0, stopping);

  const places: Promise<void>[] = [];
  resources.add(() => {
    failed.abort();
    return Promise.all(places);
  });
  // The first goes alone, so that a port in use is reported once and not by every worker.
  for (const size of [1, count - 1]) {
    if (stopping.aborted) return;
    await Promise.all(
      Array.from({ length: size }, async () => {
        const life = start();
        const ending = Promise.race([life.listening, life.ended]);
        places.push(ending.then((early) => (early ? undefined : keepFilled(life, start, stopping, log))));
        const early = await ending;
        if (early && !stopping.aborted) throw new Error(`A worker ended at start-up (${early}).`);
      }),
    );
  }
  if (!stopping.aborted) log.info({ workers: count }, 'workers ready');
  await Promise.all(places);
  log.info({ reason: stopping.reason }, 'workers stopped');
}

interface Life {
  pid: number | undefined;
  listening: Promise<undefined>;
  /** Resolves to how it ended. */
  ended: Promise<string>;
}

function startWorker(environment: object, stopping: AbortSignal): Life {
  const worker = cluster.fork(environment);
  const stop = () => stopWorker(worker);
  stopping.addEventListener('abort', stop);
  const ended = new Promise<string>((resolve) => {
    worker.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
    // A message to a dying worker fails too, but only a worker that never began has no exit to follow.
    worker.on('error', (error) => worker.process.pid ?? resolve(error.message));
  });
  return {
    pid: worker.process.pid,
    listening: new Promise((resolve) => worker.once('listening', () => resolve(undefined))),
    ended: ended.finally(() => stopping.removeEventListener('abort', stop)),
  };
}

/** Replaces one worker for as long as the server runs. It never gives up: the cause may be an outage that passes. */
async function keepFilled(first: Life, start: () => Life, stopping: AbortSignal, log: Logger): Promise<void> {
  for (let life = first, pauseMs = 0; ; life = start()) {
    const bornAt = performance.now();
    const ending = await life.ended;
    if (stopping.aborted) return;
    const lasted = performance.now() - bornAt >= STEADY_MS;
    pauseMs = lasted || pauseMs === 0 ? FIRST_PAUSE_MS : Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
    log.error({ worker: life.pid, ending, pauseMs }, 'worker ended; replacing it');
    await sleep(pauseMs, undefined, { signal: stopping }).catch(() => {});
    if (stopping.aborted) return;
  }
}

function stopWorker({ process: child }: Worker): void {
  child.kill('SIGTERM');
  setTimeout(() => child.kill('SIGKILL'), STOP_DEADLINE_MS).unref();
}
