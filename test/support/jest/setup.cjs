const { program, startPostgres, startRedis } = require('../../../scripts/servers/index.cjs');

module.exports = async () => {
  for (const name of ['postgres', 'redis', 'chromium']) program(name);

  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  globalThis.sharedServers = [postgres, redis];
  process.env.TEST_POSTGRES_URL = postgres.url;
  process.env.TEST_REDIS_URL = redis.url;
};
