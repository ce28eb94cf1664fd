import { get } from 'node:http';
import { onCleanup, startApi, temporaryFolder } from '../support';
import { startBrowser } from './chromium';

let open, api;

beforeAll(async () => {
  const folder = temporaryFolder('embedded');
  onCleanup(folder.remove);
  [open, api] = await Promise.all([
    startBrowser(),
    startApi({ JWT_SECRET: undefined }, { cwd: folder.path }),
  ]);
});

describe('in embedded mode', () => {
  it('GraphiQL runs an example query and shows its trace, with nothing from other hosts', async () => {
    const { page, shows, problems } = await open(api.url, { viewport: { width: 1280, height: 2400 } });
    const run = () => page.getByRole('button', { name: /Execute query/ }).click();

    await run();
    await shows('.result-window', /"vouchers".*"trace".*"Shop.id".*"database": 1/s);
    await run();
    await shows('.result-window', /"Shop.id":\s*\{\s*"keys":\s*\{\s*"near": 1/);

    expect(problems).toEqual([]);
  });

  it('the dashboard needs no token', async () => {
    const { page, shows, problems } = await open(`${api.url}/dashboard/`);

    await shows('#process', `Process ${api.pid}`);

    expect(await page.isVisible('#sign-in')).toBe(false);
    expect(problems).toEqual([]);
  });

  it.each([
    [200, { host: 'localhost:4000' }],
    [401, { host: 'shop.test' }],
    [401, { 'x-forwarded-for': '192.0.2.1' }],
  ])('/metrics answers %d to a request with %j', async (status, headers) => {
    const response: any = await new Promise((resolve) => get(`${api.url}/metrics`, { headers }, resolve));

    expect(response.resume().statusCode).toBe(status);
  });
});
