import { lockFolder } from '../../src/api/database/lock-folder';
import { createDatabase, freePort, onCleanup, runCli, sharedRedisUrl, temporaryFolder } from '../support';

const COMMANDS = ['serve', 'migrate', 'seed', 'warm', 'inspect', 'invalidate', 'token'];

let DATA_DIR;
let nowhere;
beforeAll(async () => {
  const folder = temporaryFolder('cli');
  onCleanup(folder.remove);
  DATA_DIR = folder.path;
  onCleanup(await lockFolder(DATA_DIR));
  nowhere = { DATABASE_URL: `postgres://user:hunter2@127.0.0.1:${await freePort()}/shop` };
});

async function expectFailure(line, settings, cause) {
  const { code, stderr } = await runCli(line.split(' '), { DATA_DIR, ...settings }).catch((error) => error);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) });
  expect(stderr).not.toMatch(/hunter2|\n\s+at /);
}

it('lists every command in --help', async () => {
  const { stdout } = await runCli(['--help'], {});
  for (const command of COMMANDS) expect(stdout).toMatch(new RegExp(`^  ${command} `, 'm'));
});

it('shows the progress of a seed', async () => {
  const { url } = await createDatabase();
  const { stderr } = await runCli(['seed', '--shops', '20'], { DATABASE_URL: url });
  expect(stderr).toMatch(/shops: 20 of 20 \(100%\)[^]*reviews: 100 of 100/);
});

describe('a command exits with 1, and names the cause without a stack or a password', () => {
  it.each([
    ['serve --workers 0', /--workers.*whole number from 1/],
    ['serve --workers 2', /--workers needs DATABASE_URL.*PGlite/],
    ['invalidate Shoe 1', /'Shoe'.*one of ShopType, User, Shop/],
    ['warm Shop', /no Redis to warm: REDIS_URL is unset/],
    ['inspect Shop 1', /data folder .* is in use/],
  ])('%s, beside a running embedded server', (line, cause) => expectFailure(line, {}, cause));

  it.each([
    ['serve --workers 2', /Cannot open PostgreSQL at .*ECONNREFUSED/],
    ['token', /JWT_SECRET must be set/],
  ])('%s, with no database behind DATABASE_URL', (line, cause) => expectFailure(line, nowhere, cause));

  it('warm, on the embedded database', () =>
    expectFailure('warm Shop', { REDIS_URL: sharedRedisUrl }, /DATABASE_URL must be set/));

  it('invalidate, before the migrations and then with an impossible id', async () => {
    const settings = { DATABASE_URL: (await createDatabase()).url };
    await expectFailure('invalidate Shop 1', settings, /not migrated. Run `breakwater migrate`/);
    await runCli(['migrate'], settings);
    await expectFailure('invalidate Shop 1 abc', settings, /"abc" cannot be the id of a Shop/);
  });
});
