import { adminToken, isRowSelect, pastWindow, shopName, startFleet, until } from '../support';

let fleet;
beforeAll(async () => {
  fleet = await startFleet(2);
});

test('when a lock holder is killed, one of its waiters loads the row for all of them', async () => {
  const { apis, proxy } = fleet;
  const holder = await fleet.addApi();
  await fleet.untilSharing([holder, ...apis]);
  const [name] = await fleet.storedNames([101]);

  proxy.forget();
  const release = proxy.hold(isRowSelect);
  const lost = shopName(holder, 101).catch(() => 'lost');
  await until(() => proxy.rowSelects().length === 1);
  const waiting = Promise.all(apis.map((api) => shopName(api, 101)));
  await holder.stop('SIGKILL');
  release();

  expect(await lost).toBe('lost');
  expect(await waiting).toEqual([name, name]);
  expect(proxy.rowSelects()).toHaveLength(2);
});

test('a write shows everywhere though its process is killed before it hears that COMMIT worked', async () => {
  const { apis, proxy } = fleet;
  const writer = await fleet.addApi();
  await fleet.untilSharing([writer, ...apis]);
  await shopName(apis[0], 102);

  // Whether the write is one statement or a transaction, the reply that says it is committed never arrives.
  const inTransaction = () => proxy.statements.some((sql) => /^(START TRANSACTION|BEGIN)$/.test(sql));
  proxy.forget();
  const release = proxy.hold((sql) => (inTransaction() ? sql === 'COMMIT' : /^UPDATE "?shops/.test(sql)));
  const mutation = 'mutation { updateShop(id: 102, input: { name: "last words" }) { id } }';
  const lost = writer.data(mutation, {}, adminToken).catch(() => 'lost');
  await until(async () => (await fleet.storedNames([102]))[0] === 'last words');
  await writer.stop('SIGKILL');
  release();
  await pastWindow();

  expect(await lost).toBe('lost');
  // The second process has no copy of its own, so it shows what Redis is worth; the first has one.
  expect(await shopName(apis[1], 102)).toBe('last words');
  expect(await shopName(apis[0], 102)).toBe('last words');
});

test('a process that was frozen through a write does not serve its old copy when it wakes', async () => {
  const [api] = fleet.apis;
  for (let i = 0; i < 5; i++) await shopName(api, 103);

  api.signal('SIGSTOP');
  await fleet.rename([103], 'while it slept');
  const answer = shopName(api, 103);
  api.signal('SIGCONT');

  expect(await answer).toBe('while it slept');
});
