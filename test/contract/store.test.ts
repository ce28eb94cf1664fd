import { randomUUID } from 'node:crypto';
import type { Space } from '../../src/cache/ports';
import { NO_CURSOR, type Store } from '../../src/changes/ports';
import { redisStores } from '../../src/redis/redis-store';
import { Random } from '../simulation/random';
import { SimulatedStore, StoreData, type Condition } from '../simulation/store';
import { connectRedis, freePort, startRedis, until } from '../support';

interface Subject {
  readonly store: Store;
  become(condition: Condition): Promise<void>;
  flush(): Promise<unknown>;
}

const LONG = 600_000;
const shops: Space = { table: 'shops', column: 'id', view: 'rows', shape: 'a' };
const users: Space = { ...shops, table: 'users' };
const fillOf = (body, version = 1, keepMs = LONG) => ({ body, version, keepMs });
const batch = (n, keys: string[] = [], resets: string[] = []) => ({ n, keys, resets });

function simulated(): Subject {
  const data = new StoreData(Date.now);
  return {
    store: new SimulatedStore(0, async (script) => data.run(script)),
    become: async (condition) => void (data.condition = condition),
    flush: async () => data.evict(() => true),
  };
}

let real: Subject;

beforeAll(async () => {
  const client = connectRedis((await startRedis()).url);
  const nobody = await freePort();
  real = {
    store: redisStores(client, 'contract')[0]!,
    async become(condition) {
      await client.config('SET', 'maxmemory', condition === 'full' ? 1 : 0);
      await (condition === 'read-only'
        ? client.replicaof('127.0.0.1', nobody)
        : client.replicaof('NO', 'ONE'));
    },
    flush: () => client.flushall(),
  };
});

describe.each([
  ['Redis', () => real],
  ['the simulated store', simulated],
])('%s', (_, open) => {
  let subject: Subject;
  let store: Store;
  let log: string;

  beforeEach(async () => {
    ({ store } = subject = open());
    log = randomUUID();
    await subject.become('well');
    await store.restart({ log, cursor: 5 }, 'first');
  });

  async function claim(keys, { space = shops, cursor = 0, lockMs = LONG, rejected = undefined as any } = {}) {
    const locks = { space, keys, token: randomUUID() };
    const wants = keys.map((key) => ({ key, rejected }));
    const reply = await store.claim({ log, cursor }, { ...locks, wants, lockMs });
    return { ...reply, locks, fill: (...fills) => store.fill(log, locks, reply.stamp, fills) };
  }
  const put = async (key, space = shops) => (await claim([key], { space })).fill(fillOf(`row ${key}`));
  const bodies = async (keys, space = shops) =>
    (await store.mget(log, space, keys)).found.map((it) => it?.body);
  const isLocked = async (key) => (await store.peekLock(log, shops, key)).locked;

  it('has no cursor for another log, or after a flush, and takes no batch then', async () => {
    expect(await store.apply('other', [batch(0)])).toBe(NO_CURSOR);
    await subject.flush();
    expect(await store.mget(log, shops, ['1'])).toEqual({ cursor: NO_CURSOR, found: [undefined] });
    expect(await claim(['1'])).toMatchObject({ cursor: NO_CURSOR, claims: [] });
  });

  it('answers each key of a claim with its copy, its lock or busy', async () => {
    await put('1');
    await claim(['2']);
    expect((await claim(['1', '2', '3'])).claims).toEqual([{ body: 'row 1', version: 1 }, 'busy', 'won']);
  });

  it('does not hand back a rejected copy, or one of another shape', async () => {
    for (const key of ['1', '2', '3']) await put(key);
    expect((await claim(['1'], { rejected: 1 })).claims).toEqual(['won']);
    expect((await claim(['2'], { rejected: 'any' })).claims).toEqual(['won']);
    expect((await claim(['3'], { rejected: 2 })).claims).toEqual([{ body: 'row 3', version: 1 }]);
    expect(await bodies(['3'], { ...shops, shape: 'b' })).toEqual([undefined]);
  });

  it('takes no lock for a claimant that is ahead of it', async () => {
    expect(await claim(['1'], { cursor: 6 })).toMatchObject({ cursor: 5, claims: [] });
    expect(await isLocked('1')).toBe(false);
  });

  it('fences the fill of a key that changed, and leaves the next holder its lock', async () => {
    const slow = await claim(['1', '2', '3']);
    await store.apply(log, [batch(6, ['shops:id:1'])]);
    await claim(['1']);
    await slow.fill(fillOf('old'), fillOf('good'), undefined);
    expect(await bodies(['1', '2', '3'])).toEqual([undefined, 'good', undefined]);
    expect(await Promise.all(['1', '2', '3'].map(isLocked))).toEqual([true, false, false]);
  });

  it('takes only the next batch, and deletes every view of its keys', async () => {
    const last: Space = { ...shops, view: 'last' };
    await Promise.all([put('1'), put('1', last), put('2')]);
    expect(await store.apply(log, [batch(5, ['shops:id:2']), batch(7, ['shops:id:2'])])).toBe(5);
    expect(await store.apply(log, [batch(5, ['shops:id:2']), batch(6, ['shops:id:1']), batch(7)])).toBe(7);
    expect([await bodies(['1', '2']), await bodies(['1'], last)]).toEqual([
      [undefined, 'row 2'],
      [undefined],
    ]);
  });

  it("voids a reset table's entries, and fills that were claimed before, but no other table's", async () => {
    await Promise.all([put('1'), put('1', users)]);
    const slow = await claim(['2']);
    await store.apply(log, [batch(6, [], ['shops'])]);
    await slow.fill(fillOf('old'));
    expect([await bodies(['1', '2']), await bodies(['1'], users)]).toEqual([
      [undefined, undefined],
      ['row 1'],
    ]);
  });

  it('restarts only forwards, and then voids everything', async () => {
    await put('1');
    const slow = await claim(['2']);
    expect(await store.restart({ log, cursor: 4 }, 'second')).toBe(5);
    expect(await bodies(['1'])).toEqual(['row 1']);
    expect(await store.restart({ log, cursor: 9 }, 'third')).toBe(9);
    await slow.fill(fillOf('old'));
    expect(await bodies(['1', '2'])).toEqual([undefined, undefined]);
  });

  it('lets locks and entries expire, and renews a lock only for its holder', async () => {
    const [lapsing, renewed] = [await claim(['1']), await claim(['2'])];
    await store.renew(log, { ...renewed.locks, token: 'another' }, 1);
    await store.renew(log, lapsing.locks, 20);
    await (await claim(['3'])).fill(fillOf('brief', 1, 20));
    await claim(['4'], { lockMs: 20 });
    await until(async () => !(await isLocked('4')));
    await lapsing.fill(fillOf('late'));
    expect([await isLocked('1'), await isLocked('2')]).toEqual([false, true]);
    expect(await bodies(['1', '3'])).toEqual([undefined, undefined]);
  });

  it('serves reads but refuses locks and batches while it is read-only', async () => {
    await put('1');
    await subject.become('read-only');
    expect(await bodies(['1'])).toEqual(['row 1']);
    await expect(claim(['2'])).rejects.toThrow('READONLY');
    await expect(store.apply(log, [])).rejects.toThrow('READONLY');
  });

  it('still deletes while it is full', async () => {
    await put('1');
    await subject.become('full');
    await expect(claim(['2'])).rejects.toThrow('OOM');
    expect(await store.apply(log, [batch(6, ['shops:id:1'])])).toBe(6);
    expect(await bodies(['1'])).toEqual([undefined]);
  });
});

/** Gives every reply to a seeded run of calls. */
async function transcript(subject: Subject, seed: number): Promise<unknown[]> {
  const { store } = subject;
  const random = new Random(seed);
  const log = `log${seed}`;
  const held = [{ space: shops, keys: ['1'], token: 'none', stamp: '' }];
  let cursor = 1;
  const space = () =>
    random.pick([shops, shops, users, { ...shops, shape: 'b' }, { ...shops, view: 'mark' }] as Space[]);
  const keys = () => ['1', '2', 'a:b|c'].filter(() => random.chance(0.6));
  const near = () => Math.max(0, cursor + random.pick([-1, 0, 0, 1]));
  const anyBatch = () =>
    batch(
      near() + 1,
      keys().map((key) => `shops:id:${key}`),
      random.chance(0.2) ? ['users'] : [],
    );
  const claim = async () => {
    const locks = { space: space(), keys: keys(), token: `token${held.length}` };
    const wants = locks.keys.map((key) => ({ key, rejected: random.pick([undefined, 1, 'any'] as const) }));
    const reply = await store.claim({ log, cursor: near() }, { ...locks, wants, lockMs: LONG });
    held.push({ ...locks, stamp: reply.stamp });
    return reply;
  };
  const fill = () => {
    const locks = random.pick(held.slice(-2));
    const fills = locks.keys.map(() =>
      random.chance(0.8) ? fillOf(locks.token, random.upTo(2)) : undefined,
    );
    return store.fill(log, locks, locks.stamp, fills);
  };
  const calls = [
    claim,
    claim,
    fill,
    fill,
    () => store.mget(log, space(), keys()),
    () => store.peekLock(log, space(), '1'),
    () => store.renew(log, random.pick(held), LONG),
    async () => (cursor = await store.apply(log, [anyBatch(), anyBatch()].slice(random.upTo(3) - 1))),
    async () => (cursor = await store.restart({ log, cursor: near() }, `stamp${held.length}`)),
  ];
  const replies: unknown[] = [];
  await subject.become('well');
  for (let step = 0; step < 300; step++) {
    if (random.chance(0.05)) await subject.become(random.pick(['well', 'well', 'full', 'read-only']));
    replies.push(
      await random
        .pick<() => Promise<unknown>>(calls)()
        .catch(({ message }) => /OOM|READONLY/.exec(message)![0]),
    );
  }
  return replies;
}

it.each([1, 2, 3, 4, 5])(
  'gives the same replies from both stores to the random calls of seed %i',
  async (seed) => {
    expect(await transcript(simulated(), seed)).toEqual(await transcript(real, seed));
  },
);
