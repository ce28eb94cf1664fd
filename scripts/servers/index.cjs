// Real servers on loopback for tests, benchmarks and demos. All of them end with the process that starts them.
module.exports = {
  ...require('./api.cjs'),
  ...require('./child.cjs'),
  ...require('./postgres.cjs'),
  ...require('./programs.cjs'),
  ...require('./redis.cjs'),
  ...require('./redis-groups.cjs'),
  ...require('./until.cjs'),
};
