import type { IncomingMessage, ServerResponse } from 'node:http';
import ipaddr from 'ipaddr.js';
import { type Context, isRequestContext } from '../context';
import { messageOf } from '../errors';
import type { Authenticate } from '../guards/tokens';
import { type Page, sendError } from '../http/router';
import type { Settings } from '../settings';

export const TRACE_HEADER = 'x-breakwater-trace';

export type IsLocal = (req: IncomingMessage) => boolean;
type Refuse = (res: ServerResponse, status: number, code: string, message: string) => void;

function isLoopback(host: string): boolean {
  const name = host.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return name === 'localhost' || (ipaddr.isValid(name) && ipaddr.process(name).range() === 'loopback');
}

/** Whether a request comes from someone who is trying the API out on their own machine, and so needs no token. */
export function localVisitors({ DATABASE_URL, HOST }: Settings): IsLocal {
  if (DATABASE_URL || !isLoopback(HOST)) return () => false;
  // Any site can point a name of its own at 127.0.0.1, and a tunnel or a proxy connects from there too.
  return ({ headers }) =>
    isLoopback((headers.host ?? '').replace(/:\d+$/, '')) &&
    !headers.forwarded &&
    !headers['x-forwarded-for'];
}

/** The cache's `trace` option. It runs on every request, so the header is looked at first. */
export function wantsTrace(isLocal: IsLocal): (context: unknown) => boolean {
  const asks = ({ req, viewer }: Context) =>
    req.headers[TRACE_HEADER] === '1' && (viewer?.role === 'admin' || isLocal(req));
  return (context) => isRequestContext(context) && asks(context);
}

/** Gives a function that wraps a page, so that only an operator gets it. */
export function operatorsOnly(isLocal: IsLocal, authenticate: Authenticate) {
  async function refusalOf(req: IncomingMessage): Promise<[number, string, string] | undefined> {
    if (isLocal(req)) return undefined;
    try {
      const viewer = await authenticate(req.headers.authorization);
      if (!viewer) return [401, 'UNAUTHENTICATED', 'This needs a valid admin token.'];
      return viewer.role === 'admin'
        ? undefined
        : [403, 'FORBIDDEN', 'The token does not have the admin role.'];
    } catch (error) {
      return [401, 'UNAUTHENTICATED', messageOf(error)];
    }
  }

  return (page: Page, refuse: Refuse = sendError): Page =>
    async (req, res) => {
      res.setHeader('cache-control', 'no-store');
      const refusal = await refusalOf(req);
      if (!refusal) return page(req, res);
      if (refusal[0] === 401) res.setHeader('www-authenticate', 'Bearer');
      return refuse(res, ...refusal);
    };
}
