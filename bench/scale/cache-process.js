// One process of the library on two narrow tables, driven by the scale benchmark. It runs with --expose-gc.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { entity, openCache } from '../ours/library.js';

const BATCH = 1000;

const entities = {
  items: entity('Item', 'items', { value: { type: 'int' } }),
  others: entity('Other', 'others', { value: { type: 'int' } }),
};
let cache;
let loads = 0;

function memory() {
  // The first collection only queues the freeing of buffers.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { heapUsed, arrayBuffers };
}

async function open({ withRedis = true, memory } = {}) {
  const admit = (_, { kind }) => void (loads += kind === 'load' ? 1 : 0);
  const env = withRedis ? process.env : { DATABASE_URL: process.env.DATABASE_URL };
  ({ cache } = await openCache(Object.values(entities), { env, admit, memory }));
}

/** Loads `count` ids from `first` on. `loads` says how many of them had to go to the database. */
async function read({ table = 'items', first, count }) {
  const result = { found: 0, sum: 0, loads: -loads };
  for (let done = 0; done < count; done += BATCH) {
    const ids = Array.from({ length: Math.min(BATCH, count - done) }, (_, i) => `${first + done + i}`);
    for (const row of await cache.loaders({}).entity(entities[table]).loadMany(ids)) {
      if (row instanceof Error) throw row;
      result.found += row ? 1 : 0;
      result.sum += row?.value ?? 0;
    }
  }
  result.loads += loads;
  return result;
}

/** Opens the cache and reads one cold row after another until the filter is built. */
async function serveWhileBuilding({ rows }) {
  const began = performance.now();
  await open();
  const openMs = performance.now() - began;
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const times = [];
  while (!cache.stats().keyspaces['Item.id']?.filter) {
    const asked = performance.now();
    const { found } = await read({ first: 1 + ((times.length * 7919) % rows), count: 1 });
    if (found !== 1) throw new Error('A row was hidden while the filter was being built');
    times.push(performance.now() - asked);
    await sleep(5);
  }
  await cache.idle();
  delay.disable();
  return { openMs, buildMs: performance.now() - began, times, longestBlockMs: delay.max / 1e6 };
}

Object.assign(globalThis.benchCommands, {
  open,
  read,
  memory,
  serveWhileBuilding,
  invalidate: (table) => cache.invalidate(entities[table]),
  stats: () => cache.stats(),
  flush: () => cache.flush(),
  /** Applies every write made so far, and waits for the filter, whose build starts with a table's first read. */
  async settle() {
    await cache.flush();
    await read({ first: 1, count: 1 });
    await cache.idle();
  },
});
console.log(JSON.stringify({ msg: 'ready' }));
