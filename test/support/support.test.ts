import { connect } from 'node:net';
import { Client } from 'pg';
import { createDatabase, isRowSelect, launch, onCleanup, startPostgres, startProxy, until } from '.';

const accepts = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });

async function clientBehindProxy() {
  const database = await createDatabase();
  await database.psql('CREATE TABLE numbers AS SELECT 1 AS n');
  const proxy = await startProxy(database.url);
  const client = new Client(proxy.url);
  await client.connect();
  onCleanup(() => client.end());
  return { database, proxy, client };
}

test('the proxy counts each run of a simple, an unnamed and a prepared statement, but no key scan', async () => {
  const { proxy, client } = await clientBehindProxy();
  const text = 'SELECT n FROM numbers WHERE n = $1';
  await client.query('SELECT n FROM numbers');
  await client.query('/* breakwater scan */ SELECT n FROM numbers');
  for (const name of [undefined, 'kept', 'kept']) await client.query({ name, text, values: [1] });

  expect(proxy.rowSelects()).toEqual(['SELECT n FROM numbers', text, text, text]);
});

test('a held statement has run on the server before its reply is let through', async () => {
  const { database, proxy, client } = await clientBehindProxy();
  const release = proxy.hold(isRowSelect);
  const answered = jest.fn();
  const reply = client.query('INSERT INTO numbers SELECT n + 1 FROM numbers').then(answered);

  await until(async () => (await database.psql('SELECT max(n) FROM numbers')) === '2');
  expect(answered).not.toHaveBeenCalled();
  release();
  await reply;
});

test('a private PostgreSQL keeps its rows through a freeze and a crash', async () => {
  const postgres = await startPostgres();
  const database = await createDatabase({ server: postgres.url });
  await database.query('CREATE TABLE numbers AS SELECT 1 AS n');
  await postgres.freeze();
  postgres.thaw();
  await postgres.restart({ crash: true });

  expect(await database.psql('SELECT n FROM numbers')).toBe('1');
});

test('servers end with the process that started them, even when it is killed', async () => {
  const script = `
    const { startPostgres, startRedis } = require('./scripts/servers/index.cjs');
    Promise.all([startPostgres(), startRedis()]).then(([a, b]) => console.log('ports %d %d', a.port, b.port));`;
  const parent = await launch(process.execPath, ['-e', script], { ready: /ports (\d+) (\d+)\n/ });
  const listening = () => Promise.all(parent.match.slice(1).map((port) => accepts(Number(port))));
  expect(await listening()).toEqual([true, true]);

  await parent.stop('SIGKILL');
  await until(async () => !(await listening()).includes(true));
});
