import { localVisitors } from '../../src/api/dashboard/access';
import { activityBetween } from '../../src/api/dashboard/activity';
import { readSettings } from '../../src/api/settings';
import { adminToken, seededDatabase, startApi, token, until, userToken } from '../support';
import { seriesOf } from './watched-blog';

const SHOP = '{ shop(id: 1) { name } }';
const bearer = (text) => (text ? { authorization: `Bearer ${text}` } : {});

describe('the API on a database of its own', () => {
  let api;
  const get = (path, as = adminToken) => fetch(api.url + path, { headers: bearer(as) });

  beforeAll(async () => {
    const { url } = await seededDatabase({ shops: 10 });
    api = await startApi({ DATABASE_URL: url, CACHE_MODE: 'shadow' });
  });

  it.each(['/metrics', '/dashboard', '/dashboard/data', '/dashboard/inspect?keyspace=Shop.id&key=1'])(
    'gives %s to an admin only, on loopback too',
    async (path) => {
      const expired = token({ sub: '1', role: 'admin', exp: 1 });

      const responses = await Promise.all(['', expired, userToken(1), adminToken].map((as) => get(path, as)));

      expect(responses.map(({ status }) => status)).toEqual([401, 401, 403, 200]);
      expect(responses[0].headers.get('www-authenticate')).toBe('Bearer');
      expect(responses[3].headers.get('cache-control')).toBe('no-store');
    },
  );

  it('gives a trace to an admin who asks for one, and to nobody else', async () => {
    const extensionsFor = async (as, asks) => {
      const headers = {
        'content-type': 'application/json',
        ...bearer(as),
        ...(asks && { 'x-breakwater-trace': '1' }),
      };
      const body = JSON.stringify({ query: SHOP });
      return (await (await fetch(`${api.url}/graphql`, { method: 'POST', headers, body })).json()).extensions;
    };

    expect((await extensionsFor(adminToken, true)).cache.trace['Shop.id'].keys).toEqual({ database: 1 });
    expect(await extensionsFor(adminToken, false)).toBeUndefined();
    expect(await extensionsFor(userToken(1), true)).toBeUndefined();
    expect(await extensionsFor('', true)).toBeUndefined();
  });

  it('runs in the mode that CACHE_MODE names, and reports the consistency at /metrics', async () => {
    const response = await until(async () => {
      await api.data(SHOP);
      const scrape = await get('/metrics');
      return (await scrape.clone().text()).includes('\nbreakwater_consistency_ratio ') && scrape;
    });

    expect(response.headers.get('content-type')).toBe('text/plain; version=0.0.4; charset=utf-8');
    expect(seriesOf(await response.text())).toMatchObject({
      'breakwater_mode{mode="shadow"}': 1,
      breakwater_consistency_ratio: 1,
    });
  });

  it.each(['keyspace=Nope&key=1', 'keyspace=constructor&key=1', 'keyspace=Shop.id'])(
    'names the keyspaces when the inspector is given %s',
    async (search) => {
      const response = await get(`/dashboard/inspect?${search}`);

      expect(response.status).toBe(400);
      expect((await response.json()).errors[0].message).toContain('Shop.id');
    },
  );
});

describe('settings', () => {
  it('refuse a mode or a share that makes no sense', () => {
    expect(readSettings({ CACHE_SAMPLE: '0.01' })).toMatchObject({ CACHE_MODE: 'on', CACHE_SAMPLE: 0.01 });
    expect(() => readSettings({ CACHE_MODE: 'dark', CACHE_SAMPLE: '5' })).toThrow(
      'CACHE_MODE must be one of on, shadow, off\nCACHE_SAMPLE must be a share from 0 to 1',
    );
  });

  it.each([
    [true, '127.0.0.1', '127.0.0.1:4000'],
    [true, '::1', '[::1]:4000'],
    [true, 'localhost', 'LOCALHOST'],
    [false, '0.0.0.0', 'localhost:4000'],
    [false, '127.0.0.1', 'localhost.shop.test:4000'],
    [false, '127.0.0.1', '127.0.0.1.shop.test'],
    [false, '127.0.0.1', undefined],
  ])('waive the token (%s) in embedded mode on HOST %s, for the Host header %s', (waived, HOST, host) => {
    expect(localVisitors(readSettings({ HOST }))({ headers: { host } } as any)).toBe(waived);
  });
});

describe("the dashboard's figures", () => {
  const reading = {
    at: 0,
    reads: { near: 5, database: 5 },
    latencies: [7, 0, 0],
    boundsMs: [1, 11],
    loads: 5,
    polls: 1,
  };

  it('are those of the time between two readings', () => {
    const reads = { kept: 50, near: 45, waited: 4, database: 11 };
    const later = { ...reading, at: 2000, reads, latencies: [87, 20, 0], loads: 11, polls: 201 };

    expect(activityBetween(reading, later)).toMatchObject({
      hitRate: 0.9,
      p50Ms: 0.625,
      p99Ms: 10.5,
      responsesPerSecond: 50,
      loadsPerSecond: 3,
      pollsPerSecond: 100,
    });
  });

  it('have no hit rate or latency when nothing was asked', () => {
    const idle = activityBetween(reading, { ...reading, at: 1000 });

    expect(idle).toMatchObject({ hitRate: null, p50Ms: null, responsesPerSecond: 0 });
  });
});
