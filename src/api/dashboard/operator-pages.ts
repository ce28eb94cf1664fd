import cluster from 'node:cluster';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { hostname } from 'node:os';
import type { Authenticate } from '../guards/tokens';
import { type Page, type Pages, send, sendError, sendJson } from '../http/router';
import type { Services } from '../open-cache';
import type { Resources } from '../resources';
import { localVisitors, operatorsOnly } from './access';
import { History } from './history';
import { staticFiles } from './static-files';

const HOT_KEYS = 10;

const parameters = (req: IncomingMessage) => new URL(req.url ?? '', 'http://localhost').searchParams;

/** `/metrics`, and `/dashboard` with what it asks for. */
export function operatorPages(services: Services, authenticate: Authenticate, resources: Resources): Pages {
  const { cache, settings } = services;
  const guarded = operatorsOnly(localVisitors(settings), authenticate);
  const { assets, sendShell } = staticFiles();
  const history = new History(cache);
  resources.add(() => history.stop());
  const worker = cluster.worker?.id;
  const identity = { id: randomUUID(), host: hostname(), pid: process.pid, worker };

  // Workers share a port, so without the label each scrape would seem to reset the counters of the last.
  const metrics: Page = async (_req, res) => {
    // A scraper that kept its connection would never reach the other workers.
    if (worker) res.setHeader('connection', 'close');
    send(
      res,
      200,
      'text/plain; version=0.0.4',
      await cache.metrics(worker ? { worker: String(worker) } : {}),
    );
  };

  /** A page that names this process gets only the points that it lacks. */
  const data: Page = (req, res) => {
    const given = parameters(req);
    sendJson(res, 200, {
      process: { ...identity, uptimeSeconds: process.uptime() },
      points: history.since(given.get('process') === identity.id ? Number(given.get('since')) : 0),
      recent: history.recent(),
      stats: cache.stats(),
      hotKeys: cache.hotKeys(HOT_KEYS),
    });
  };

  const inspect: Page = async (req, res) => {
    const given = parameters(req);
    const keyspace = given.get('keyspace') ?? '';
    const key = given.get('key');
    const keyspaces = Object.keys(cache.stats().keyspaces);
    if (keyspaces.includes(keyspace) && key !== null)
      return sendJson(res, 200, await cache.inspect(keyspace, key));
    return sendError(res, 400, 'BAD_REQUEST', `Give a key, and a keyspace from: ${keyspaces.join(', ')}.`);
  };

  return {
    ...assets,
    '/metrics': guarded(metrics),
    // A browser cannot add a token to a navigation, so the refusal carries the page, which then asks for one.
    '/dashboard': guarded((_req, res) => sendShell(res, 200), sendShell),
    '/dashboard/data': guarded(data),
    '/dashboard/inspect': guarded(inspect),
  };
}
