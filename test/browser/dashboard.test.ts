import { adminToken, freePort, seededDatabase, startApi, startRedis, userToken } from '../support';
import { startBrowser } from './chromium';

const MARKUP = '<img src=x onerror=document.title=1><b>bold</b>';

let open, database, redis, settings, api;

beforeAll(async () => {
  [open, database, redis] = await Promise.all([startBrowser(), seededDatabase({ shops: 20 }), startRedis()]);
  await database.query('UPDATE shops SET name = $1 WHERE id = 7', [MARKUP]);
  settings = { DATABASE_URL: database.url, REDIS_URL: redis.url, PORT: String(await freePort()) };
  api = await startApi(settings);
});

async function signIn(page, token) {
  await page.getByLabel('Admin token').fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

async function openSignedIn(options = {}) {
  const tab = await open(`${api.url}/dashboard`, options);
  await signIn(tab.page, adminToken);
  await tab.shows('#process', `Process ${api.pid}`);
  return tab;
}

describe('the dashboard', () => {
  it('lets only an admin sign in, and remembers that until they sign out', async () => {
    const { page, shows, problems } = await open(`${api.url}/dashboard`);

    await signIn(page, 'not a tøken…');
    await shows('#refusal', 'The token is not valid.');
    await signIn(page, userToken(2));
    await shows('#refusal', 'The token does not have the admin role.');
    expect(await page.isVisible('main')).toBe(false);

    await signIn(page, `Authorization: Bearer ${adminToken}`);
    await shows('#states', 'Database up');
    await page.reload();
    await shows('#process', `Process ${api.pid}`);

    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Admin token').waitFor();
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
    expect(problems).toEqual([]);
  });

  it('follows traffic live, and inspects a key, whose row stays text', async () => {
    const { page, shows, problems } = await openSignedIn();
    await api.data('{ shop(id: 1) { id } }');
    await shows('#keyspaces tr:has(.fill)', 'Shop.id');

    for (let i = 0; i < 12; i++) await api.data('{ shop(id: 7) { name } }');
    for (const id of [901, 902, 903]) await api.data(`{ shop(id: ${id}) { name } }`);

    await shows('#funnel-total', 'Where 16 reads were answered');
    const [kept, near, ...rest] = (await page.locator('#funnel .amount').allTextContents()).map(Number);
    expect(kept).toBeGreaterThan(0);
    expect([kept + near, ...rest]).toEqual([11, 3, 0, 0, 0, 0, 2]);
    expect(await page.getAttribute('.chart .line', 'd')).toMatch(/^M\d/);
    await page.locator('#hot-keys button').first().click();
    await shows('#inspection pre', MARKUP);
    expect(await page.locator('.facts b').allTextContents()).toEqual(['May exist', 'Held', 'Held', 'Free']);
    expect(await page.locator('main img').count()).toBe(0);

    await page.getByLabel('Key', { exact: true }).fill('901');
    await page.keyboard.press('Enter');
    await shows('.facts', /Absent.*Not held.*Not held/);

    await api.data('{ shop(id: 7) { rating { count } } }');
    await page.getByLabel('Keyspace').selectOption('Shop.rating()');
    await page.getByLabel('Key', { exact: true }).fill('7');
    await page.keyboard.press('Enter');
    await shows('#inspection pre', '"count":5');
    expect(await page.locator('.dependencies button').allTextContents()).toEqual([
      'Shop.id 7',
      'Review.shopId:mark 7',
    ]);
    expect(problems).toEqual([]);
  });

  it('fits a phone, follows the system into the dark, and can be switched back', async () => {
    const { page } = await openSignedIn({ viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
    const brightness = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));

    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(await brightness()).toBeLessThan(50);
    await page.getByRole('button', { name: 'Switch between light and dark' }).click();
    await page.reload();
    expect(await brightness()).toBeGreaterThan(200);
  });

  it('shows the loss of Redis, then of its process, and starts afresh with the next process', async () => {
    const { page, shows, problems } = await openSignedIn();

    await shows('#states', 'Redis up');
    const logged = api.output().length;

    await redis.stop();
    await shows('#states', 'Redis down');
    await shows('#events', 'Redis is not being used');
    expect(
      api
        .output()
        .slice(logged)
        .match(/"event":"redis-down"/g),
    ).toHaveLength(1);

    await api.stop();
    await shows('#notice', 'The process is not answering');
    await redis.start();
    api = await startApi(settings);
    await shows('#process', `Process ${api.pid}`);

    expect(await page.isVisible('#notice')).toBe(false);
    expect(await page.textContent('#funnel-total')).toBe('No reads in this range');
    expect(problems).toEqual([]);
  });
});
