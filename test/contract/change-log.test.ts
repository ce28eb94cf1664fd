import { Client } from 'pg';
import { DataSource, EntitySchema } from 'typeorm';
import { typeormSource } from '../../src';
import type { Position } from '../../src/cache/ports';
import { NO_CURSOR, type ChangeLog } from '../../src/changes/ports';
import { Database, type Edit, type Table } from '../simulation/database';
import { SimulatedLog } from '../simulation/log';
import { createDatabase, onCleanup, startPostgres, until } from '../support';

interface Subject {
  readonly log: ChangeLog;
  /** Makes the edits in a transaction, and gives the function that commits it. */
  begin(edits: Edit[]): Promise<() => Promise<unknown>>;
  truncate(table: Table): Promise<unknown>;
  /** Lets the retention of every batch pass. */
  age(): Promise<unknown>;
  restart(): Promise<unknown>;
}

async function simulated(): Promise<Subject> {
  const database = new Database(Date.now);
  const deletions = (table: Table) => [...database.state[table].keys()].map((id) => ({ table, id }));
  return {
    log: new SimulatedLog(database.log, async (statement) => statement()),
    begin: async (edits) => async () => database.commit(edits),
    truncate: async (table) => database.commit(deletions(table), [table]),
    age: async () => database.log.trim(),
    restart: async () => database.log.restart(),
  };
}

const OTHER_COLUMN = { shops: 'slug', reviews: 'shop' };
const id = { type: 'text', primary: true } as const;
const Shop = new EntitySchema({ name: 'shops', columns: { id, slug: { type: 'text', unique: true } } });
const Review = new EntitySchema({ name: 'reviews', columns: { id, shop: { type: 'text' } } });

async function real(): Promise<Subject> {
  const server = await startPostgres();
  const { url, query } = await createDatabase({ server: server.url });
  const dataSource = new DataSource({ type: 'postgres', url, entities: [Shop, Review], synchronize: true });
  await dataSource.initialize();
  onCleanup(() => dataSource.destroy());
  const source = typeormSource(dataSource, { entities: [Shop, { entity: Review, keys: ['shop'] }] });
  const { log } = await source.open(10_000);
  onCleanup(() => log.close());
  return {
    log,
    async begin(edits) {
      const client = new Client(url);
      await client.connect();
      onCleanup(() => client.end());
      await client.query('BEGIN');
      for (const { table, id, other } of edits) {
        const upsert = `INSERT INTO ${table} VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET ${OTHER_COLUMN[table]} = $2`;
        await (other
          ? client.query(upsert, [id, other])
          : client.query(`DELETE FROM ${table} WHERE id = $1`, [id]));
      }
      return () => client.query('COMMIT').finally(() => client.end());
    },
    truncate: (table) => query(`TRUNCATE ${table}`),
    async age() {
      await query("UPDATE breakwater.batch SET written_at = now() - interval '1 hour'");
      await log.upkeep();
    },
    restart: () => server.restart(),
  };
}

const START: Position = { log: '', cursor: NO_CURSOR };
const shop = (id, other?): Edit => ({ table: 'shops', id, other });
const review = (id, other?): Edit => ({ table: 'reviews', id, other });

describe.each([
  ["PostgreSQL's log", real],
  ['the simulated log', simulated],
])('%s', (_, open) => {
  let subject: Subject;
  let at: Position;

  beforeAll(async () => {
    subject = await open();
  });
  beforeEach(async () => {
    at = (await poll(START)).head;
  });

  const poll = (after: Position) => subject.log.poll(after, 10_000);
  const write = async (...edits: Edit[]) => (await subject.begin(edits))();
  /** Polls, moves on, and gives the one batch that there must be, with no schema in its names. */
  async function nextBatch() {
    const { head, batches } = await poll(at);
    expect([head, batches?.map(({ n }) => n)]).toEqual([{ ...at, cursor: at.cursor + 1 }, [at.cursor + 1]]);
    at = head;
    const bare = (names: readonly string[]) => names.map((name) => name.replace('public.', '')).sort();
    return { keys: bare(batches![0]!.keys), resets: bare(batches![0]!.resets) };
  }

  it('gives no batch while nothing is written, and a gap for a place that it never had', async () => {
    expect(await poll(at)).toEqual({ head: at, batches: [] });
    for (const place of [START, { ...at, log: 'other' }, { ...at, cursor: at.cursor + 1 }]) {
      expect(await poll(place)).toEqual({ head: at, batches: undefined });
    }
  });

  it('names the old and the new value of each key once, and the table as a whole', async () => {
    await write(shop('1', 'a'), review('1', '1'));
    const keys = ['reviews:*:', 'reviews:id:1', 'reviews:shop:1', 'shops:*:', 'shops:id:1', 'shops:slug:a'];
    expect(await nextBatch()).toEqual({ keys, resets: [] });
    await write(shop('1', 'b'));
    await write(shop('1'));
    expect((await nextBatch()).keys).toEqual(['shops:*:', 'shops:id:1', 'shops:slug:a', 'shops:slug:b']);
  });

  it('puts a late commit in a later batch than the commits that overtook it', async () => {
    const commit = await subject.begin([shop('2', 'late')]);
    await write(shop('3', 'early'));
    expect((await nextBatch()).keys).toEqual(['shops:*:', 'shops:id:3', 'shops:slug:early']);
    await subject.age();
    await commit();
    expect((await nextBatch()).keys).toEqual(['shops:*:', 'shops:id:2', 'shops:slug:late']);
  });

  it('makes batches only when it is polled, and gives every reader the same ones', async () => {
    await write(shop('4', 'c'));
    expect((await subject.log.read(at)).batches).toEqual([]);
    const first = await poll(at);
    await write(shop('4'));
    const second = await poll(first.head);
    expect(await subject.log.read(at)).toEqual({
      head: second.head,
      batches: [first.batches![0], second.batches![0]],
    });
  });

  it('resets a truncated table in place of its keys, and no other', async () => {
    await write(shop('5', 'd'), review('5', '5'));
    await subject.truncate('reviews');
    expect(await nextBatch()).toEqual({
      keys: ['shops:*:', 'shops:id:5', 'shops:slug:d'],
      resets: ['reviews'],
    });
  });

  it('carries what is announced, and turns too many keys into a reset', async () => {
    const many = Array.from({ length: 10_001 }, (_, n) => `shops:id:${n}`);
    await subject.log.append({ keys: ['@rates:key:a:b'], resets: ['@other'] });
    expect(await nextBatch()).toEqual({ keys: ['@rates:*:', '@rates:key:a:b'], resets: ['@other'] });
    await subject.log.append({ keys: many, resets: [] });
    expect(await nextBatch()).toEqual({ keys: [], resets: ['shops'] });
  });

  it('gives a gap to a reader that has missed a trimmed batch, and keeps the newest', async () => {
    const behind = at;
    for (const slug of ['e', 'f']) await write(shop('6', slug)).then(nextBatch);
    await subject.age();
    expect(await poll(behind)).toEqual({ head: at, batches: undefined });
    expect((await poll({ ...at, cursor: at.cursor - 1 })).batches).toHaveLength(1);
  });

  it('starts a new log after a restart', async () => {
    await write(shop('7', 'g'));
    await subject.restart();
    await until(() => poll(at).catch(() => false));
    const { head, batches } = await poll(at);
    expect([head.log === at.log, head.cursor, batches]).toEqual([false, 0, undefined]);
  });
});
