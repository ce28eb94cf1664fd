import { readSettings } from '../../src/api/settings';

const DATABASE_URL = 'postgres://app:hunter2@localhost/shop';

test('spaces, empty values and upper case are read as they were meant', () => {
  const settings = readSettings({
    PORT: ' 8080\r',
    HOST: '',
    DATABASE_URL: '  ',
    RATE_LIMIT: 'OFF ',
    CACHE_TTL: '0.5',
    REDIS_MODE: 'Cluster',
    REDIS_URL: 'rediss://me:p%40ss@one:7000 , two:7001, [::1],',
  });
  expect(settings).toMatchObject({
    PORT: 8080,
    HOST: '127.0.0.1',
    DATABASE_URL: undefined,
    RATE_LIMIT: false,
    CACHE_TTL: 0.5,
    REDIS_MODE: 'cluster',
    REDIS_URL: [
      { host: 'one', port: 7000, access: { username: 'me', password: 'p@ss', tls: {} } },
      { host: 'two', port: 7001 },
      { host: '::1', port: undefined },
    ],
  });
});

test.each([
  [{ PORT: '70000' }, 'PORT must be a whole number from 0 to 65535'],
  [{ CACHE_TTL: '5m' }, 'CACHE_TTL must be a number of seconds'],
  [{ CACHE_MEMORY_MB: '0' }, 'CACHE_MEMORY_MB must be a whole number from 1'],
  [{ RATE_LIMIT: 'maybe' }, 'RATE_LIMIT must be on or off'],
  [{ DATABASE_URL: 'mysql://app:hunter2@localhost' }, 'DATABASE_URL must be a URL such as postgres://'],
  [{ REDIS_URL: 'http://:hunter2@localhost' }, 'REDIS_URL must be'],
  [{ REDIS_URL: 'one,two' }, 'REDIS_MODE must be cluster or sentinel'],
  [{ REDIS_MODE: 'ring' }, 'REDIS_MODE must be one of standalone, cluster, sentinel, off'],
  [{ REDIS_MODE: 'sentinel' }, 'REDIS_URL must list the seed nodes'],
  [{ DATABASE_URL, JWT_SECRET: 'hunter2' }, 'JWT_SECRET must be at least 32 bytes'],
  [{ ID_SECRET: 'hunter2' }, 'ID_SECRET must be at least 16 characters'],
  [{ CORS_ORIGINS: 'example.com' }, 'CORS_ORIGINS must be'],
  [{ TRUSTED_PROXIES: 'true' }, 'TRUSTED_PROXIES must be'],
])('%j is refused with its name and what is allowed, and no secret is repeated', (environment, message) => {
  expect(() => readSettings(environment)).toThrow(message);
  expect(() => readSettings(environment)).not.toThrow('hunter2');
});

test('DATABASE_URL may name a socket folder', () => {
  const settings = readSettings({ DATABASE_URL: 'postgresql://app@/shop?host=/run/postgresql&port=5433' });
  expect(settings.DATABASE_URL.place).toBe('/run/postgresql:5433/shop');
});

test('every bad setting is reported at once', () => {
  expect(() => readSettings({ PORT: 'x', LOG_LEVEL: 'loud' })).toThrow(/PORT.*\nLOG_LEVEL/);
});
