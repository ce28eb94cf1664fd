import { type Pages, sendJson } from './router';

/**
 * The port opens only once the database is migrated. Neither page asks the database or Redis: a process that has
 * lost them still has answers to give, and taking every process out of service at once would lose those too.
 */
export function healthPages(stopping: AbortSignal): Pages {
  return {
    '/healthz': (_req, res) => sendJson(res, 200, { status: 'alive' }),
    '/readyz': (_req, res) =>
      stopping.aborted ? sendJson(res, 503, { status: 'stopping' }) : sendJson(res, 200, { status: 'ready' }),
  };
}
