const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Redis } = require('ioredis');
const { freePort, launch, temporaryFolder } = require('./child.cjs');
const { program } = require('./programs.cjs');

/**
 * A throw-away Redis on a free loopback port; `config` holds redis.conf lines. It saves nothing unless it is
 * sent SAVE, and a restart then comes back with that snapshot.
 */
async function startRedis(config = [], { sentinel = false } = {}) {
  const folder = temporaryFolder('redis');
  const port = await freePort();
  const file = join(folder.path, 'redis.conf');
  const storage = sentinel ? [] : ['save ""', 'repl-diskless-sync-delay 0'];
  writeFileSync(file, [`port ${port}`, 'bind 127.0.0.1', ...storage, ...config, ''].join('\n'));
  let child;

  const server = {
    url: `redis://127.0.0.1:${port}`,
    port,
    /** One command on a connection of its own, which works the same before and after a restart. */
    async call(...command) {
      const client = new Redis(port, '127.0.0.1', { retryStrategy: null, enableReadyCheck: false });
      // The command's rejection reports the failure.
      client.on('error', () => {});
      try {
        return await client.call(...command);
      } finally {
        client.disconnect();
      }
    },
    async start() {
      child = await launch(program('redis'), sentinel ? [file, '--sentinel'] : [file], {
        cwd: folder.path,
        ready: sentinel ? /\+monitor/ : /Ready to accept connections/i,
      });
    },
    stop: () => child.stop(),
    async restart() {
      await server.stop();
      await server.start();
    },
    freeze: () => child.signal('SIGSTOP'),
    thaw: () => child.signal('SIGCONT'),
    async close() {
      await server.stop();
      folder.remove();
    },
  };
  await server.start();
  return server;
}

module.exports = { startRedis };
