import type { IncomingMessage } from 'node:http';
import type DataLoader from 'dataloader';
import type { Authenticate, Viewer } from './guards/tokens';

/** Made for every request, cache hits included, so all but the viewer is left until something needs it. */
export interface Context {
  req: IncomingMessage;
  viewer: Viewer | undefined;
  /** Whom the rate limits charge. */
  client?: string;
  emails?: DataLoader<string, string | null>;
}

/** The cache also reads for commands and for itself, with no client behind them. */
export function isRequestContext(context: unknown): context is Context {
  return typeof context === 'object' && context !== null && 'req' in context;
}

export function contextFactory(authenticate: Authenticate) {
  return ({ req }: { req: IncomingMessage }): Context | Promise<Context> => {
    const viewer = authenticate(req.headers.authorization);
    return viewer instanceof Promise
      ? viewer.then((verified) => ({ req, viewer: verified }))
      : { req, viewer };
  };
}
