import { setTimeout as sleep } from 'node:timers/promises';
import { FLAWLESS, pastWindow, race, range, shopName, startFleet, startPostgres, until } from '../support';

let postgres, fleet;
beforeAll(async () => {
  postgres = await startPostgres();
  fleet = await startFleet(2, {}, postgres.url);
});
beforeEach(() => fleet.untilSharing());

const codesOf = (response) => response.errors?.map((error) => error.extensions.code);

test.each([
  ['a clean restart', { crash: false }],
  ['a crash', { crash: true }],
])('after %s of PostgreSQL, a write that no process had heard of is seen', async (_, how) => {
  const { apis, proxy } = fleet;
  const name = `written before crash=${how.crash}`;
  await shopName(apis[0], 101);

  proxy.onConnect('refuse');
  proxy.drop();
  await fleet.rename([101], name);
  await postgres.restart(how);
  proxy.onConnect('pass');
  await fleet.untilSharing();

  expect(await Promise.all(apis.map((api) => shopName(api, 101)))).toEqual([name, name]);
});

test('under racing load, a crash of PostgreSQL causes no stale read, and no read fails without its code', async () => {
  const { stale, failed } = await race(fleet, () => postgres.restart({ crash: true }), {
    databaseFails: true,
  });

  expect(stale).toEqual([]);
  expect(failed.filter((failure) => /Reading/.test(failure) && !/SOURCE_UNAVAILABLE/.test(failure))).toEqual(
    [],
  );
  await fleet.untilSharing();
});

test.each(['drop', 'silence'])('a poll connection that is hit by a %s is replaced', async (fault) => {
  const isPoll = (sql) => sql.includes('breakwater.sequence');
  const hitPolls = async () => expect(fleet.proxy[fault](isPoll)).toBeGreaterThanOrEqual(2);

  expect(await race(fleet, hitPolls, { databaseFails: true })).toEqual(FLAWLESS);
  await fleet.untilSharing();
});

test.each([
  ['stopped', () => postgres.stop(), () => postgres.start()],
  ['frozen', () => postgres.freeze(), () => postgres.thaw()],
])(
  'with PostgreSQL %s, LOGICAL answers and says so, the rest fail, and all recover',
  async (_, fail, mend) => {
    const [api] = fleet.apis;
    const queries = {
      held: '{ shop(id: 110) { name } }',
      heldUnderMutex: '{ voucher(id: 110) { title } }',
      cold: '{ shop(id: 111) { name } }',
    };
    const askAll = (...more) =>
      Promise.all([...Object.values(queries), ...more].map((query) => api.request(query)));
    for (const _ of range(0, 5)) await askAll();
    const before = await askAll();
    await fleet.rename([111], `no longer cached at ${performance.now()}`);
    await api.data(queries.held);

    await fail();
    await pastWindow();
    const [held, ...others] = await askAll('{ shop(id: 99999) { name } }').finally(mend);

    expect(held).toMatchObject({
      status: 200,
      data: before[0].data,
      extensions: { cache: { unverified: true } },
    });
    expect(held.errors).toBeUndefined();
    expect(others.map(codesOf)).toEqual(Array(3).fill(['SOURCE_UNAVAILABLE']));

    await until(async () => (await askAll()).every(({ errors, extensions }) => !errors && !extensions));
    expect([await shopName(api, 111)]).toEqual(await fleet.storedNames([111]));
  },
);

test('a database that is slow for 2 s gets no pile of queries, then or afterwards', async () => {
  const { apis, proxy, database } = fleet;
  const ids = range(120, 200);
  const names = await fleet.storedNames(ids);
  const locker = await database.pool.connect();
  await locker.query('BEGIN; LOCK TABLE shops');

  // Each request comes alone and wants a row of its own, so without a cap each would be a query.
  const answers = [];
  const selects = await fleet.selectsDuring(async () => {
    for (const id of ids) {
      answers.push(shopName(apis[id % 2], id).catch(String));
      await sleep(10);
    }
    await locker.query('COMMIT').finally(() => locker.release());
    expect(await Promise.all(answers)).toEqual(names);
  });

  expect(selects).toBeLessThan(ids.length / 4);
  proxy.forget();
  for (const id of ids) await shopName(apis[(id + 1) % 2], id);
  expect(proxy.rowSelects()).toEqual([]);
});
