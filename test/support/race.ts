// Writers raise versions while readers on every process check them. A read is stale if it shows less than a
// version whose mutation had been answered, or whose direct commit was a window old, when the read began.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../scripts/servers/index.cjs';
import { cellsIn, nextVersion } from './cells';
import { type Fleet, range } from './fleet';

const READERS_PER_PROCESS = 3;
const WRITERS = 4;
/** Writers are held to this, however busy the machine is: a read that misses every tier tests nothing. */
const READS_PER_WRITE = 8;

/** What a race must come to. */
export const FLAWLESS = { stale: [], failed: [] };

/**
 * Runs `fault` under racing load, with some load before and after it. `keepRacing(ms)` resolves when that
 * time has passed and every cell has had its turn to be written.
 *
 * An answer that is marked as unverified promises no freshness. A busy machine can cause a few of those; more
 * are an error unless `databaseFails`.
 *
 * With RACE_REPORT set to a file, each race appends its figures to it. RACE_SECONDS lengthens every phase.
 */
export async function race(
  { apis, database }: Pick<Fleet, 'apis' | 'database'>,
  fault: (keepRacing: (ms?: number) => Promise<void>) => Promise<unknown>,
  { databaseFails = false } = {},
) {
  const cells = cellsIn(database);
  const stale: string[] = [];
  const failed: string[] = [];
  const tally = { reads: 0, writes: 0, unverified: 0, slowestMs: 0 };
  const ended = new AbortController();

  async function repeat(step: (turn: number) => Promise<void>) {
    for (let turn = 0; !ended.signal.aborted; turn++) {
      await step(turn).catch((error) => sleep(10, failed.push(String(error))));
    }
  }

  // Readers stride through the cells at different speeds, so that they meet on some and not on others.
  const reader = (index: number) =>
    repeat(async (turn) => {
      const cell = cells[(turn * (index + 1)) % cells.length];
      const [due, began] = [cell.due, performance.now()];
      const { data, errors, extensions } = await apis[index % apis.length].request(...cell.query(due));
      tally.slowestMs = Math.max(tally.slowestMs, Math.round(performance.now() - began));
      if (errors) throw new Error(`Reading ${cell.name}: ${errors[0].extensions?.code}`);

      const seen = cell.versionIn(data);
      tally.reads++;
      if (extensions?.cache?.unverified) tally.unverified++;
      else if (!(seen >= due)) stale.push(`${cell.name} showed ${seen} when ${due} was due`);
    });

  const writer = (index: number) => {
    const own = cells.filter((_, i) => i % WRITERS === index);
    return repeat(async (turn) => {
      const [cell, version] = [own[turn % own.length], nextVersion()];
      await cell.write(apis[version % apis.length], version);
      cell.due = version;
      tally.writes++;
      while (tally.reads < READS_PER_WRITE * tally.writes && !ended.signal.aborted) await sleep(5);
    });
  };

  async function keepRacing(ms = 0) {
    const goal = tally.writes + cells.length + WRITERS;
    await sleep(Math.max(ms, 1000 * Number(process.env.RACE_SECONDS ?? 0)));
    await until(() => tally.writes >= goal).catch((cause) => {
      throw new Error(`The load has stopped getting through. Last failure: ${failed.at(-1)}`, { cause });
    });
  }

  const workers = [
    ...range(0, READERS_PER_PROCESS * apis.length).map(reader),
    ...range(0, WRITERS).map(writer),
  ];
  try {
    await keepRacing();
    await fault(keepRacing);
    await keepRacing();
  } finally {
    ended.abort();
    await Promise.all(workers);
  }

  if (process.env.RACE_REPORT) {
    const line = {
      test: expect.getState().currentTestName,
      ...tally,
      stale: stale.length,
      failed: failed.length,
    };
    appendFileSync(process.env.RACE_REPORT, `${JSON.stringify(line)}\n`);
  }
  if (!databaseFails) expect(tally.unverified).toBeLessThan(tally.reads / 10);
  return { stale, failed };
}
