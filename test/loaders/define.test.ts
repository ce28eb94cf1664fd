import { blogDatabase } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { gate, until } from '../support';
import { openApp } from '../typeorm/app';

const { runtime, jump } = jumpingClock();
let apps,
  defined = 0;
beforeAll(async () => {
  const database = await blogDatabase();
  apps = [await openApp(database, [], { runtime }), await openApp(database, [], { runtime })];
});

const idle = () => Promise.all(apps.map((app) => app.cache.idle()));

/** The same loader in two processes, and the batches that reached its source. */
function defineInBoth(fetch, policy = {}) {
  const name = `loader${++defined}`;
  const batches: unknown[][] = [];
  const [a, b] = apps.map((app) =>
    app.cache.define(name, async (keys) => (batches.push([...keys]), fetch(keys)), policy),
  );
  return { a, b, batches };
}

test('two processes that want the same keys at once read the source once, in one batch', async () => {
  const answer = gate<string[]>();
  const { a, b, batches } = defineInBoth(() => answer.opened);
  const loads = Promise.all([a.loadMany(['x', 'y', 'x']), b.loadMany(['x', 'y'])]);
  await until(() => batches.length);
  answer.open(['X', 'Y']);
  expect(await loads).toEqual([
    ['X', 'Y', 'X'],
    ['X', 'Y'],
  ]);
  expect(batches).toEqual([['x', 'y']]);
});

test('an absent key is remembered for nullTtl, in every process', async () => {
  const { a, b, batches } = defineInBoth(() => new Map(), { nullTtl: 100 });
  expect([await a.load(1), await b.load(1), await a.load(1)]).toEqual([null, null, null]);
  expect(batches).toHaveLength(1);
  jump(101);
  await b.load(1);
  expect(batches).toHaveLength(2);
});

test('an error for one key fails only that key, and is not stored', async () => {
  const results = { good: 0, bad: new Error('refused'), odd: new URL('http://localhost') };
  const { a, b, batches } = defineInBoth((keys) => keys.map((key) => results[key]));
  expect(await Promise.allSettled(Object.keys(results).map((key) => a.load(key)))).toMatchObject([
    { value: 0 },
    { reason: results.bad },
    { reason: { message: expect.stringContaining('an instance of URL') } },
  ]);
  Object.assign(results, { bad: false });
  expect(await b.loadMany(['good', 'bad'])).toEqual([0, false]);
  expect(batches.slice(1)).toEqual([['bad']]);
});

test('a batch function that throws, or loses a key, fails its batch and stores nothing', async () => {
  const fetch = jest
    .fn()
    .mockRejectedValueOnce(new Error('down'))
    .mockReturnValueOnce([])
    .mockReturnValue([1]);
  const { a } = defineInBoth(fetch);
  await expect(a.load('k')).rejects.toThrow('down');
  await expect(a.load('k')).rejects.toThrow('a result for each of its 1 keys');
  expect(await a.load('k')).toBe(1);
});

test('LOGICAL serves a lapsed value while one process refreshes it', async () => {
  const next = gate<string[]>();
  const fetch = jest.fn().mockReturnValueOnce(['old']).mockReturnValue(next.opened);
  const { a, b, batches } = defineInBoth(fetch, { strategy: 'LOGICAL', ttl: 100 });
  await a.load('k');
  await idle();
  jump(101);
  expect(await a.load('k')).toBe('old');
  await until(() => batches.length === 2);
  expect([await b.load('k'), await a.load('k')]).toEqual(['old', 'old']);
  next.open(['new']);
  await idle();
  expect([await a.load('k'), await b.load('k'), batches.length]).toEqual(['new', 'new', 2]);
});

test('invalidate drops one key or all, in every process', async () => {
  let version = 1;
  const { a, b } = defineInBoth((keys) => keys.map(() => version), { strategy: 'LOGICAL' });
  const keys = [{ from: 'a:b', to: 'c' }, 'other'];
  expect(await b.loadMany(keys)).toEqual([1, 1]);
  version = 2;
  await a.invalidate({ to: 'c', from: 'a:b' });
  expect(await b.loadMany(keys)).toEqual([2, 1]);
  version = 3;
  await a.invalidate();
  expect(await b.loadMany(keys)).toEqual([3, 3]);
});

test('a load that began before invalidate is neither joined nor stored', async () => {
  const slow = gate<string[]>();
  const { a, b, batches } = defineInBoth(jest.fn().mockReturnValueOnce(slow.opened).mockReturnValue(['new']));
  const early = a.load('k');
  await until(() => batches.length);
  await b.invalidate('k');
  expect(await a.load('k')).toBe('new');
  slow.open(['old']);
  expect(await early).toBe('old');
  await idle();
  expect([await a.load('k'), await b.load('k')]).toEqual(['new', 'new']);
});

test("values keep their types in every tier, and each is the caller's own", async () => {
  const make = () => ({
    at: new Date(5),
    numbers: [2n ** 70n, NaN, -Infinity, -0],
    bytes: Buffer.from([0, 255]),
    map: new Map([[1, new Set(['a'])]]),
    lookalike: { $: ['date', 1] },
    text: '{"$":\0\ud800',
  });
  const { a, b, batches } = defineInBoth(() => [make()]);
  for (const loader of [a, b, a]) {
    const value = await loader.load(1);
    expect(value).toEqual(make());
    value.at.setTime(0);
  }
  expect(batches).toHaveLength(1);
});

test('a bad name, a name in use and a missing function are refused at once', () => {
  const { cache } = apps[0];
  const fetch = async () => [];
  cache.define('taken', fetch);
  expect(() => cache.define('taken', fetch)).toThrow('already defined');
  expect(() => cache.define('a:b', fetch)).toThrow("A loader's name");
  expect(() => cache.define(undefined, fetch)).toThrow("A loader's name");
  expect(() => cache.define('empty', { ttl: 1 })).toThrow('batch function');
});
