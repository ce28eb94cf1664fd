import { signedIds } from '../../src';
import {
  isRowSelect,
  runCli,
  seededDatabase,
  sharedRedisUrl,
  startApi,
  startProxy,
  startRedis,
} from '../support';

const NAMES = 'query ($ids: [ID!]!) { shops(ids: $ids) { name } }';

let database;
let settings;
beforeAll(async () => {
  database = await seededDatabase({ shops: 50 });
  settings = { DATABASE_URL: database.url, REDIS_URL: sharedRedisUrl };
});

const run = (line, more = {}) => runCli(line.split(' '), { ...settings, ...more });

describe('warm and inspect', () => {
  it('warm a whole table, with progress, so that a new server loads none of it', async () => {
    const { stdout, stderr } = await run('warm shops');
    expect(stdout).toMatch(/^Warmed 50 Shop rows/);
    expect(stderr).toContain('Shop: 50 of 50 (100%)');

    const proxy = await startProxy(database.url);
    const api = await startApi({ DATABASE_URL: proxy.url });
    const { shops } = await api.data(NAMES, { ids: [1, 25, 50] });
    expect(shops).toEqual(await database.query('SELECT name FROM shops WHERE id IN (1, 25, 50) ORDER BY id'));
    expect(proxy.statements.filter((sql) => isRowSelect(sql) && sql.includes('public.shops'))).toEqual([]);
    await api.data('{ review(id: 1) { id } }');
    expect(proxy.statements.filter((sql) => isRowSelect(sql) && sql.includes('public.reviews'))).toHaveLength(
      1,
    );
  });

  it('warm only the ids given, signed or plain, and show what Redis then holds', async () => {
    const ID_SECRET = 'a secret for signing ids';
    const signed = signedIds(ID_SECRET).encode('Voucher', '3');
    const { stdout } = await run(`warm Voucher -- ${signed} 4 04 9999`, { ID_SECRET });
    expect(stdout).toMatch(/^Warmed 2 Voucher rows .* Ids with no row: 1\./);

    const [held, cold] = await Promise.all([run('inspect Voucher 3'), run('inspect Voucher 5 --json')]);
    expect(held.stdout).toMatch(/Redis: +holds the row.*\nLock: +free\nValue: .*Pay 40 and get 50/);
    expect(JSON.parse(cold.stdout)).toMatchObject({ keyspace: 'Voucher.id', key: '5', redis: null });
  });

  it('fail when Redis takes no entries, or is down', async () => {
    const redis = await startRedis(['maxmemory 1', 'maxmemory-policy noeviction']);
    const failure = (cause) => ({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });
    const full = run('warm Shop', { REDIS_URL: redis.url });
    await expect(full).rejects.toMatchObject(failure(/Cannot use Redis at .*OOM/));

    await redis.stop();
    for (const line of ['warm Shop', 'inspect Shop 1']) {
      const down = run(line, { REDIS_URL: redis.url });
      await expect(down).rejects.toMatchObject(failure(/Cannot use Redis at .*ECONNREFUSED/));
    }
  });
});

describe('invalidate', () => {
  it('drops the rows named, or the whole table, from a running server, and needs no Redis', async () => {
    const api = await startApi(settings);
    const names = async () => (await api.data(NAMES, { ids: [11, 12] })).shops.map(({ name }) => name);
    const before = await names();
    // A transaction that the trigger believes to have logged a reset already is a write that nothing captures.
    await database.query(`
      SELECT set_config(tgfoid::regproc::text, '1000000', true) FROM pg_trigger WHERE tgrelid = 'shops'::regclass
        AND tgname = 'breakwater_row';
      UPDATE shops SET name = 'Unseen' WHERE id IN (11, 12)`);
    expect(await names()).toEqual(before);

    expect((await run('invalidate Shop 11')).stdout).toBe('Invalidated Shop 11.\n');
    expect(await names()).toEqual(['Unseen', before[1]]);
    expect((await run('invalidate Shop', { REDIS_URL: '' })).stdout).toBe('Invalidated every Shop.\n');
    expect(await names()).toEqual(['Unseen', 'Unseen']);
  });
});
