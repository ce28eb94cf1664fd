import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { messageOf } from '../errors';

/** Answers a GET or a HEAD. */
export type Page = (req: IncomingMessage, res: ServerResponse) => unknown;
export type Pages = Record<`/${string}`, Page>;

export function send(res: ServerResponse, status: number, type: string, body: string | Buffer): void {
  res.writeHead(status, {
    'content-type': `${type}; charset=utf-8`,
    'content-length': Buffer.byteLength(body),
    'x-content-type-options': 'nosniff',
  });
  res.end(body);
}

export function sendJson(res: ServerResponse, status: number, body: object): void {
  send(res, status, 'application/json', JSON.stringify(body));
}

export function sendError(res: ServerResponse, status: number, code: string, message: string): void {
  sendJson(res, status, { errors: [{ message, extensions: { code } }] });
}

/** `/graphql` goes to the endpoint, unless a browser opens it with no query; it then gets the page of that name. */
export function router(graphql: RequestListener, pages: Pages, log: Logger): RequestListener {
  const byPath = new Map(Object.entries(pages));

  async function route(req: IncomingMessage, res: ServerResponse): Promise<unknown> {
    const [target = '', search] = (req.url ?? '').split('?');
    const path = target.replace(/(?<=.)\/$/, '');
    const reads = req.method === 'GET' || req.method === 'HEAD';
    if (path === '/graphql') {
      const browses =
        reads && req.headers.accept?.includes('text/html') && !new URLSearchParams(search).has('query');
      if (!browses) return graphql(req, res);
    }
    const page = byPath.get(path);
    if (!page) return sendError(res, 404, 'NOT_FOUND', 'Nothing is here. GraphQL is served at /graphql.');
    if (reads) return page(req, res);
    res.setHeader('allow', 'GET, HEAD');
    return sendError(res, 405, 'METHOD_NOT_ALLOWED', 'This path takes GET. GraphQL is served at /graphql.');
  }

  return (req, res) => {
    if (req.method === 'POST' && req.url === '/graphql') return graphql(req, res);
    route(req, res).catch((error: unknown) => {
      log.error({ cause: messageOf(error) }, 'page failed');
      if (res.headersSent) res.destroy();
      else sendError(res, 500, 'INTERNAL_SERVER_ERROR', 'Internal server error.');
    });
  };
}
