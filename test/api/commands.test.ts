import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import {
  adminToken,
  createDatabase,
  freePort,
  onCleanup,
  runCli,
  seededDatabase,
  startApi,
  startRedisCluster,
  startRedisSentinel,
  temporaryFolder,
  until,
} from '../support';
import { mutations, range, SHOP_IDS, SHOP_NAME, startShop } from './shop';

const COUNTS = `SELECT ${['shop_types', 'users', 'shops', 'vouchers', 'reviews'].map(
  (table) => `(SELECT count(*)::int FROM ${table}) ${table}`,
)}`;

test('embedded mode seeds, refuses a second start, and keeps data and tokens through kill -9', async () => {
  const folder = temporaryFolder('embedded');
  onCleanup(folder.remove);
  const settings = { REDIS_URL: undefined, JWT_SECRET: undefined, TMPDIR: folder.path };
  const redisFolders = () => readdirSync(folder.path).filter((name) => name.startsWith('breakwater-redis-'));

  const first = await startApi(settings, { cwd: folder.path });
  const [, token] = await until(() => /Bearer (\S+)\n/.exec(first.output()));
  expect(first.output()).toMatch(/embedded PGlite.*\n.*a private (redis|valkey)-server/);
  const rename = (api, name) => api.data(mutations.updateShop, { id: 1, input: { name } }, token);
  await first.data(SHOP_NAME, { id: 1 });
  await rename(first, 'Kept');
  expect(await first.data(SHOP_NAME, { id: 1 })).toEqual({ shop: { name: 'Kept' } });

  const refusal = { code: 1, stderr: expect.stringContaining('in use by another Breakwater process') };
  await expect(runCli(['serve'], { PORT: '0' }, { cwd: folder.path })).rejects.toMatchObject(refusal);

  // The folder is removed only after its Redis has ended.
  expect(redisFolders()).toHaveLength(1);
  await first.stop('SIGKILL');
  await until(() => redisFolders().length === 0);

  const second = await startApi({ ...settings, PATH: '' }, { cwd: folder.path });
  expect(second.output()).toContain('no Redis tier');
  expect(await second.data(SHOP_NAME, { id: 1 })).toEqual({ shop: { name: 'Kept' } });
  expect(await rename(second, 'Again')).toMatchObject({ updateShop: { name: 'Again' } });
  expect(await second.stop('SIGTERM')).toBe(0);
  expect(readdirSync(join(folder.path, '.data'))).toEqual(['jwt-secret', 'postgres']);
}, 180_000);

test('processes that start together migrate and seed once, and the server sees the rows', async () => {
  const database = await createDatabase();
  const settings = { DATABASE_URL: database.url };
  const seed = () => runCli(['seed', '--shops', '100'], settings);
  const [api, ...seeds] = await Promise.all([startApi(settings), seed(), seed()]);

  expect(seeds.filter(({ stdout }) => stdout.includes('nothing was added'))).toHaveLength(1);
  expect(await database.query(COUNTS)).toEqual([
    { shop_types: 10, users: 20, shops: 100, vouchers: 200, reviews: 500 },
  ]);
  await until(async () => (await api.data(SHOP_NAME, { id: 100 })).shop);
  const next = await database.query(
    `INSERT INTO users (nickname, email) VALUES ('new', 'new@example.com') RETURNING id`,
  );
  expect(next).toEqual([{ id: '21' }]);
});

test('SIGTERM lets a running request finish, takes no new one, and exits with 0', async () => {
  const shop = await startShop();
  const release = shop.proxy.hold((sql) => sql.startsWith('UPDATE'));
  const running = shop.data(mutations.updateShop, { id: 1, input: { name: 'Last' } }, adminToken);
  await until(() => shop.proxy.statements.some((sql) => sql.startsWith('UPDATE')));

  const exited = shop.stop('SIGTERM');
  await until(() =>
    fetch(`${shop.url}/readyz`).then(
      () => false,
      () => true,
    ),
  );
  release();
  expect(await running).toMatchObject({ updateShop: { name: 'Last' } });
  expect(await exited).toBe(0);
  const lines = shop.output().trim().split('\n');
  // On a busy machine the cache may also report a slow Redis.
  const logged = lines.map((line) => JSON.parse(line)).filter(({ event }) => !event);
  expect(logged.map(({ msg }) => msg)).toEqual(['listening', 'stopping']);
});

test.each([
  ['cluster', startRedisCluster],
  ['sentinel', () => startRedisSentinel({ name: 'shop' })],
])('REDIS_MODE=%s signs in and stores entries on every master', async (REDIS_MODE, start) => {
  const [group, database] = await Promise.all([start(), seededDatabase()]);
  const masters = group.masters ?? [group.master];
  for (const node of masters) await node.call('ACL', 'SETUSER', 'shop', 'on', '>p@ss', '~*', '+@all');
  const settings = {
    DATABASE_URL: database.url,
    REDIS_URL: group.url.replace('//', '//shop:p%40ss@'),
    REDIS_MODE,
    REDIS_SENTINEL_MASTER: 'shop',
  };
  const api = await startApi(settings);
  let first = 1;
  await until(
    async () => {
      expect((await api.data(SHOP_IDS, { ids: range(first, 40) })).shops[0]).toEqual({ id: String(first) });
      first += 40;
      const keys = await Promise.all(masters.map((node) => node.call('KEYS', '*shops*')));
      return keys.every((held) => held.length > 0);
    },
    { interval: 500 },
  );
  for (const node of masters) expect(await node.call('CLIENT', 'LIST')).toContain('user=shop');
});

test('a database that is out of reach stops start-up, naming the setting and not the password', async () => {
  const DATABASE_URL = `postgres://app:hunter2@127.0.0.1:${await freePort()}/shop`;
  const { code, stderr } = await runCli(['serve'], { DATABASE_URL }).catch((error) => error);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^breakwater: .*DATABASE_URL.*ECONNREFUSED.*\n$/),
  ]);
  expect(stderr).not.toContain('hunter2');
});
