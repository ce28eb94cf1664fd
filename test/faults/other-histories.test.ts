import { execFileSync } from 'node:child_process';
import { postgresTool } from '../../scripts/servers/index.cjs';
import { createDatabase, pastWindow, runCli, shopName, startApi, startFleet, until } from '../support';

let fleet;
beforeAll(async () => {
  fleet = await startFleet(2);
});
beforeEach(() => fleet.untilSharing());

const dump = (...flags) => execFileSync(postgresTool('pg_dump'), [...flags, fleet.database.url]);
const restore = (sql, url) =>
  execFileSync(postgresTool('psql'), ['-Xq1', '-v', 'ON_ERROR_STOP=1', url], { input: sql, stdio: 'pipe' });

/** Drops the fleet's database and makes an empty one of the same name, with the processes cut off meanwhile. */
async function recreate(fill) {
  const name = new URL(fleet.database.url).pathname.slice(1);
  const other = await createDatabase();
  fleet.proxy.onConnect('refuse');
  await other.query(`DROP DATABASE ${name} WITH (FORCE)`);
  await other.query(`CREATE DATABASE ${name}`);
  await fill();
  fleet.proxy.onConnect('pass');
}

/** The first process holds the row itself; the second would find it in Redis. */
async function expectOnlyTheNewHistory(id, replaceDatabase) {
  await fleet.rename([id], 'from the lost history');
  expect(await shopName(fleet.apis[0], id)).toBe('from the lost history');

  await replaceDatabase();
  await fleet.untilSharing();

  const [name] = await fleet.storedNames([id]);
  expect(name).not.toBe('from the lost history');
  expect(await Promise.all(fleet.apis.map((api) => shopName(api, id)))).toEqual([name, name]);
}

test('a database restored from a dump shows no row that Redis or a process kept from later', async () => {
  const backup = dump();
  await expectOnlyTheNewHistory(101, () => recreate(() => restore(backup, fleet.database.url)));
});

test('nor does one that is restored in place', async () => {
  const backup = dump('--clean');
  await expectOnlyTheNewHistory(102, () => until(() => restore(backup, fleet.database.url)));
});

test('nor does one that is made anew', async () => {
  const seed = () => runCli(['seed', '--shops', '400'], { DATABASE_URL: fleet.database.url });
  await expectOnlyTheNewHistory(103, () => recreate(seed));
});

test('a database and its copy share one Redis without seeing the rows of the other', async () => {
  const copy = await createDatabase();
  restore(dump(), copy.url);
  const apiOfCopy = await startApi({ DATABASE_URL: copy.url });

  await fleet.rename([104], 'in the original');
  await copy.query("UPDATE shops SET name = 'in the copy' WHERE id = 104");
  await pastWindow();

  expect(await shopName(fleet.apis[0], 104)).toBe('in the original');
  expect(await shopName(apiOfCopy, 104)).toBe('in the copy');
  expect(await shopName(fleet.apis[1], 104)).toBe('in the original');
});

test('a write made with the triggers off, while no process ran, is seen by the first read after a start', async () => {
  const { database, apis, addApi, untilSharing } = await startFleet(1);
  await untilSharing();
  await shopName(apis[0], 105);
  await apis[0].stop('SIGTERM');
  await database.query(`ALTER TABLE shops DISABLE TRIGGER breakwater_row;
    UPDATE shops SET name = 'in maintenance' WHERE id = 105;
    ALTER TABLE shops ENABLE ALWAYS TRIGGER breakwater_row`);

  expect(await shopName(await addApi(), 105)).toBe('in maintenance');
});
