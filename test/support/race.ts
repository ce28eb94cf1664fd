// Writers raise versions while readers on every process check them. A read is stale if it shows less than a
// version whose mutation had been answered, or whose direct commit was a window old, when the read began.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../scripts/servers/index.cjs';
import { adminToken, type Api } from './api';
import { type Fleet, pastWindow, range } from './fleet';
import type { Database } from './postgres';

const READERS_PER_PROCESS = 3;
const WRITERS = 4;
const SHOPS = 12;

/** One thing that has a version. It has a single writer, so the version only rises. */
interface Cell {
  name: string;
  /** The version that every read must show from now on. */
  due: number;
  read(api: Api, due: number): Promise<number>;
  write(api: Api, version: number): Promise<unknown>;
}

// One sequence for all races, so that a later race on the same rows starts above an earlier one.
let lastVersion = 1_000_000;

const directly = (database: Database, sql: string) => async (_: Api, version: number) => {
  await database.query(sql, [version]);
  await pastWindow();
};

/** A row under LOGICAL. Odd shops are written by mutation, even ones by SQL. */
function rowCell(database: Database, id: number): Cell {
  const query = 'query ($id: ID!) { shop(id: $id) { avgPrice } }';
  const mutation = 'mutation ($id: ID!, $to: Int) { updateShop(id: $id, input: { avgPrice: $to }) { id } }';
  return {
    name: `shop ${id}`,
    due: 0,
    read: async (api) => (await api.data(query, { id })).shop.avgPrice ?? 0,
    write:
      id % 2
        ? (api, to) => api.data(mutation, { id, to }, adminToken)
        : directly(database, `UPDATE shops SET avg_price = $1 WHERE id = ${id}`),
  };
}

/** A list under MUTEX. */
function listCell(database: Database, id: number): Cell {
  const query = 'query ($id: ID!) { shop(id: $id) { vouchers { actualValue } } }';
  return {
    name: `vouchers of shop ${id}`,
    due: 0,
    read: async (api) => (await api.data(query, { id })).shop.vouchers[0].actualValue,
    write: directly(database, `UPDATE vouchers SET actual_value = $1 WHERE shop_id = ${id}`),
  };
}

/** New rows, whose ids are the versions. Readers also ask for ids to come, to have them cached as absent. */
function insertCell(database: Database): Cell {
  const query = 'query ($ids: [ID!]!) { shops(ids: $ids) { id } }';
  return {
    name: 'the newest shop',
    due: 0,
    async read(api, due) {
      const { shops } = await api.data(query, { ids: [due, ...range(lastVersion + 1, WRITERS)] });
      return Number(shops[0]?.id ?? 0);
    },
    write: directly(database, "INSERT INTO shops (id, type_id, name, address) VALUES ($1, 1, 'new', 'here')"),
  };
}

/**
 * Runs `fault` under racing load, with some load before and after it. `keepRacing(ms)` resolves when that
 * time has passed and both readers and writers have got somewhere.
 *
 * With RACE_REPORT set to a file, each race appends its figures to it. RACE_SECONDS lengthens every phase.
 */
export async function race(
  { apis, database }: Pick<Fleet, 'apis' | 'database'>,
  fault: (keepRacing: (ms?: number) => Promise<void>) => Promise<unknown>,
) {
  const cells = [
    ...range(1, SHOPS).flatMap((id) => [rowCell(database, id), listCell(database, id)]),
    insertCell(database),
  ];
  const stale: string[] = [];
  const failed: string[] = [];
  let [reads, writes, slowest] = [0, 0, 0];
  const ended = new AbortController();

  async function repeat(step: (turn: number) => Promise<void>) {
    for (let turn = 0; !ended.signal.aborted; turn++) {
      await step(turn).catch((error) => sleep(10, failed.push(String(error))));
    }
  }

  // Readers stride through the cells at different speeds, so that they meet on some and not on others.
  const reader = (index: number) =>
    repeat(async (turn) => {
      const cell = cells[(turn * [1, 2, 3, 4, 6, 7][index % 6] + index) % cells.length];
      const [due, began] = [cell.due, performance.now()];
      const seen = await cell.read(apis[index % apis.length], due).finally(() => {
        slowest = Math.max(slowest, performance.now() - began);
      });
      if (!(seen >= due)) stale.push(`${cell.name} showed ${seen} when ${due} was due`);
      reads++;
    });

  const writer = (index: number) => {
    const own = cells.filter((_, i) => i % WRITERS === index);
    return repeat(async (turn) => {
      const [cell, version] = [own[turn % own.length], ++lastVersion];
      await cell.write(apis[version % apis.length], version);
      cell.due = version;
      writes++;
    });
  };

  async function keepRacing(ms = 0) {
    const goal = { reads: reads + 4 * cells.length, writes: writes + cells.length };
    await sleep(Math.max(ms, 1000 * Number(process.env.RACE_SECONDS ?? 0)));
    await until(() => reads >= goal.reads && writes >= goal.writes).catch((cause) => {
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
    const figures = {
      reads,
      writes,
      stale: stale.length,
      failed: failed.length,
      slowestMs: Math.round(slowest),
    };
    const line = JSON.stringify({ test: expect.getState().currentTestName, ...figures });
    appendFileSync(process.env.RACE_REPORT, `${line}\n`);
  }
  return { stale, failed };
}

/** What a race must come to. */
export const FLAWLESS = { stale: [], failed: [] };
