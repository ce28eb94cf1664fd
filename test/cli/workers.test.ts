import { execFileSync } from 'node:child_process';
import { adminToken, createDatabase, onCleanup, runCli, seededDatabase, startApi, until } from '../support';

const RENAME = 'mutation { updateShop(id: 1, input: { name: "Drained" }) { name } }';

async function startWorkers(settings) {
  const api = await startApi(settings, { args: ['--workers', '2'] });
  const logged = (message) =>
    (api.output().match(/^\{.*\}$/gm) ?? [])
      .map((line) => JSON.parse(line))
      .filter(({ msg }) => msg === message);
  await until(() => logged('workers ready').length === 1 && logged('listening').length === 2);
  return { ...api, logged, workers: () => logged('listening').map(({ pid }) => pid) };
}

/** An orphan that has ended stays a zombie where nothing reaps it. */
function isRunning(pid) {
  const states = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  return new RegExp(`^ *${pid} +[^Z ]`, 'm').test(states);
}

describe('serve --workers', () => {
  it('migrates once, shares a port and a private Redis, and leaves no worker after a kill -9', async () => {
    const api = await startWorkers({ DATABASE_URL: (await createDatabase()).url, REDIS_URL: undefined });
    expect(new Set(api.logged('migrated').map(({ pid }) => pid))).toEqual(new Set([api.pid]));
    const [first, second] = api.logged('listening');
    expect(second).toMatchObject({ url: first.url, redis: first.redis });
    expect(first.redis).toMatch(/^Redis at \//);
    expect(await api.data('{ shopTypes { id } }')).toEqual({ shopTypes: [] });

    const scrape = async () => {
      const response = await fetch(`${api.url}/metrics`, {
        headers: { authorization: `Bearer ${adminToken}` },
      });
      return /worker="(\d)"/.exec(await response.text())[1];
    };
    const scraped = new Set();
    await until(async () => scraped.add(await scrape()).size === 2);

    const port = new URL(api.url).port;
    const rival = runCli(['serve', '--workers', '2'], {
      DATABASE_URL: (await createDatabase()).url,
      PORT: port,
    });
    const { code, stderr } = await rival.catch((error) => error);
    expect([code, stderr.match(/Cannot listen/g).length]).toEqual([1, 1]);

    expect(api.workers().filter(isRunning)).toHaveLength(2);
    await api.stop('SIGKILL');
    await until(() => !api.workers().some(isRunning));
  });

  it('finishes the running requests of every worker on SIGTERM', async () => {
    const database = await seededDatabase({ shops: 10 });
    const api = await startWorkers({ DATABASE_URL: database.url, CACHE_WINDOW_MS: '300' });
    const blocker = await database.pool.connect();
    onCleanup(() => blocker.release());
    await blocker.query('BEGIN; SELECT FROM shops WHERE id = 1 FOR UPDATE');

    // Each takes a connection of its own, and connections go round the workers.
    const running = Array.from({ length: 4 }, () => api.data(RENAME, {}, adminToken));
    const blocked = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()`;
    await until(async () => (await database.query(blocked)).length === 4);
    api.signal('SIGTERM');
    await until(() => api.logged('stopping').length === 2);
    const releasedAt = performance.now();
    await blocker.query('COMMIT');

    expect(await Promise.all(running)).toEqual(Array(4).fill({ updateShop: { name: 'Drained' } }));
    // A mutation's last step is to wait out the window, and stopping does not cut that short.
    expect(performance.now() - releasedAt).toBeGreaterThan(300);
    expect(await api.exited).toBe(0);
    expect(api.workers().filter(isRunning)).toEqual([]);
  });

  it('replaces a dead worker, pausing longer each time that the new one cannot start', async () => {
    const database = await seededDatabase({ shops: 10 });
    const api = await startWorkers({ DATABASE_URL: database.url });
    await database.query('ALTER TABLE reviews DISABLE TRIGGER breakwater_row');
    process.kill(api.workers()[0], 'SIGKILL');

    const endings = () => api.logged('worker ended; replacing it');
    await until(() => endings().length >= 2);
    expect(endings().slice(0, 2)).toMatchObject([
      { ending: 'SIGKILL', pauseMs: 250 },
      { ending: 'exit code 1', pauseMs: 500 },
    ]);
    expect(await api.data('{ shop(id: 1) { id } }')).toEqual({ shop: { id: '1' } });

    await database.query('ALTER TABLE reviews ENABLE ALWAYS TRIGGER breakwater_row');
    await until(() => api.workers().filter(isRunning).length === 2);
  });
});
