import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { closedAfterwards } from './cleanup';
import { gate } from './gate';
import { isRowSelect, statementReader } from './statements';

/** Picks connections by the last statement sent on them. Redis connections have none, and give ''. */
type Match = (sql: string) => boolean;
type Link = { client: Socket; server: Socket; sql: string; silent: boolean };

const all: Match = () => true;

/** A loopback TCP proxy in front of the PostgreSQL or Redis at `target`. Connect to its `url` instead. */
export async function startProxy(target: string) {
  const url = new URL(target);
  const targetPort = Number(url.port);
  const links = new Set<Link>();
  const brakes = new Set<{ match: Match; wait: () => Promise<unknown> }>();
  const statements: string[] = [];
  let newConnections: 'pass' | 'ignore' | 'refuse' = 'pass';

  function accept(client: Socket) {
    if (newConnections === 'refuse') return void client.destroy();
    const server = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
    const link = { client, server, sql: '', silent: newConnections === 'ignore' };
    const record = statementReader((sql) => statements.push((link.sql = sql)));
    let replies: Promise<unknown> = Promise.resolve();
    links.add(link);

    client.on('data', (chunk) => {
      if (link.silent) return;
      if (url.protocol.startsWith('postgres')) record(chunk);
      server.write(chunk);
    });
    server.on('data', (chunk) => {
      const waits = [...brakes].filter(({ match }) => match(link.sql)).map(({ wait }) => wait());
      replies = Promise.all([replies, ...waits]).then(() => link.silent || client.write(chunk));
    });
    client.on('error', () => {}).on('close', () => cut(link));
    server.on('error', () => {}).on('close', () => replies.then(() => link.silent || client.end()));
  }

  function cut(link: Link) {
    link.client.destroy();
    link.server.destroy();
    links.delete(link);
  }

  function brake(match: Match, wait: () => Promise<unknown>) {
    const entry = { match, wait };
    brakes.add(entry);
    return () => void brakes.delete(entry);
  }

  const matching = (match: Match) => [...links].filter((link) => match(link.sql));
  const listener = createServer({ noDelay: true }, accept).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  url.port = String((listener.address() as AddressInfo).port);

  return closedAfterwards({
    url: url.href,
    /** Every statement since the start, or since `forget`. */
    statements,
    rowSelects: () => statements.filter(isRowSelect),
    forget: () => void statements.splice(0),

    /** Makes replies late, until the returned function is called. */
    delay: (ms: number | (() => number), match = all) =>
      brake(match, () => sleep(typeof ms === 'number' ? ms : ms())),

    /** The server runs what it is sent, but its replies are kept back until the returned function is called. */
    hold(match = all) {
      const { opened, open } = gate();
      const remove = brake(match, () => opened);
      return () => {
        remove();
        open();
      };
    },

    /** Open connections stay open and never carry another byte. Returns how many that hit. */
    silence: (match = all) => matching(match).map((link) => (link.silent = true)).length,

    /** Closes open connections. Returns how many that hit. */
    drop: (match = all) => matching(match).map(cut).length,

    /** What happens to connections from now on: passed on, accepted and never answered, or closed at once. */
    onConnect: (action: typeof newConnections) => void (newConnections = action),

    close() {
      links.forEach(cut);
      return new Promise((resolve) => listener.close(resolve));
    },
  });
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
