const { execFile, execFileSync } = require('node:child_process');
const { randomBytes } = require('node:crypto');
const { chownSync } = require('node:fs');
const { promisify } = require('node:util');
const { Client } = require('pg');
const { freePort, launch, temporaryFolder } = require('./child.cjs');
const { isRoot, postgresTool } = require('./programs.cjs');

const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  max_connections: 400,
  fsync: 'off',
  full_page_writes: 'off',
};

/** PostgreSQL refuses to run as root. */
function unprivilegedOwner(folder) {
  if (!isRoot) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  chownSync(folder, uid, gid);
  return { uid, gid };
}

async function withClient(url, use) {
  const client = new Client(url);
  await client.connect();
  try {
    return await use(client);
  } finally {
    await client.end();
  }
}

/** Makes a database, empty or a copy of the one at `templateUrl`, and resolves to its URL. */
async function createDatabase(serverUrl, templateUrl) {
  const name = `db_${randomBytes(6).toString('hex')}`;
  const template = templateUrl ? new URL(templateUrl).pathname.slice(1) : 'template0';
  await withClient(serverUrl, (client) => client.query(`CREATE DATABASE ${name} TEMPLATE ${template}`));
  return new URL(name, serverUrl).href;
}

/** A throw-away PostgreSQL on a free loopback port. `settings` are postgresql.conf entries. */
async function startPostgres(settings = {}) {
  const folder = temporaryFolder('postgres');
  const options = {
    ...unprivilegedOwner(folder.path),
    cwd: folder.path,
    env: { ...process.env, LC_ALL: 'C' },
  };
  const init = ['-D', 'data', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(postgresTool('initdb'), init, options);

  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const flags = Object.entries({ ...SETTINGS, ...settings, port }).map(([key, value]) => `--${key}=${value}`);
  let child;
  let frozen = [];

  const server = {
    url,
    port,
    createDatabase: (templateUrl) => createDatabase(url, templateUrl),
    async start() {
      child = await launch(postgresTool('postgres'), ['-D', 'data', ...flags], {
        ...options,
        ready: /ready to accept connections/,
        endSignal: 'SIGQUIT',
      });
    },
    /** A clean shutdown; with `crash`, one that needs recovery and so empties unlogged tables. */
    async stop({ crash = false } = {}) {
      server.thaw();
      await child.stop(crash ? 'SIGQUIT' : 'SIGINT');
    },
    async restart(how) {
      await server.stop(how);
      await server.start();
    },
    /** Every backend leads its own process group, so each is stopped by its id. */
    freeze: () =>
      withClient(url, async (client) => {
        child.signal('SIGSTOP');
        const { rows } = await client.query('SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()');
        frozen = [...rows.map((row) => row.pid), child.pid];
        signalAll(frozen, 'SIGSTOP');
      }),
    thaw: () => signalAll(frozen.splice(0), 'SIGCONT'),
    async close() {
      await server.stop({ crash: true });
      folder.remove();
    },
  };
  await server.start();
  return server;
}

function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

module.exports = { createDatabase, startPostgres };
