import type { IncomingMessage, ServerResponse } from 'node:http';
import type { GraphQLSchema } from 'graphql';
import type { CachePlugin } from './apollo-plugin';
import { Exchange, Refusal, type ContextFunction } from './exchange';
import { hostOf } from './host';
import { keptStores } from './kept';
import type { Limit } from './operation';
import { Operations } from './operations';
import { pureFields } from './purity';
import { readBody } from './read-body';
import { RequestKinds } from './request-kinds';
import { ShortCut } from './short-cut';
import { reasonNotToSkip } from './skippable';
import { StockApollo, type ApolloOptions } from './stock-apollo';

const MAX_BODY_BYTES = 2 ** 20;
const CSRF_HEADERS = ['x-apollo-operation-name', 'apollo-require-preflight'];
/** A gateway asks a subgraph for a trace with this header, and only Apollo can give one. */
const TRACE_HEADER = 'apollo-federation-include-trace';

export interface HandlerOptions<Context extends object> {
  cache: { apolloPlugin(): CachePlugin };
  /** The final schema: after `cache.applyTo`, and after every guard. */
  schema: GraphQLSchema;
  // A method, so that an app may name its framework's own request type.
  /** Runs once for every request, however it is answered. It is fastest when it needs no promise. */
  context?(this: void, ...http: Parameters<ContextFunction<Context>>): Context | PromiseLike<Context>;
  /** For the ApolloServer that the handler builds. It adds `cache.apolloPlugin()` itself. */
  apollo?: ApolloOptions<Context>;
  /** Default: 1 MiB. */
  maxBodyBytes?: number;
  /** Runs before any compiling or SQL, with the coerced variables. It must depend on nothing else. */
  limit?: Limit;
}

export interface Handler {
  (req: IncomingMessage, res: ServerResponse): void;
  close(): Promise<void>;
}

/** A GraphQL endpoint for `node:http` or Express. Pure queries take the short cut; stock Apollo answers the rest. */
export async function createHandler<Context extends object = object>(
  options: HandlerOptions<Context>,
): Promise<Handler> {
  const { schema, apollo = {}, context = () => ({}), maxBodyBytes = MAX_BODY_BYTES } = options;
  const host = hostOf(options.cache);
  const { runtime, observer } = host.environment;
  const reason = reasonNotToSkip(apollo);
  const operations = reason ? undefined : new Operations(pureFields(schema), keptStores(host.environment));
  const shortCut = operations && new ShortCut(host, operations);
  const stock = new StockApollo(host, schema, apollo, options.limit, operations);
  const csrf = apollo.csrfPrevention;
  const kinds = new RequestKinds((typeof csrf === 'object' && csrf.requestHeaders) || CSRF_HEADERS);
  await stock.server.start();
  if (reason) {
    const message = `Every request goes through Apollo: ${reason}`;
    observer.event({ type: 'short-cut-off', message });
    stock.server.logger.warn(message);
  }

  let open = true;
  const viaApollo = (exchange: Exchange): void => {
    stock.answer(exchange).catch((error: unknown) => {
      if (error instanceof Refusal) return refuse(exchange, error);
      stock.server.logger.error(error);
      exchange.res.destroy();
    });
  };
  const serve = (exchange: Exchange, refusal?: Refusal): void => {
    if (refusal) return refuse(exchange, refusal);
    try {
      const sent = open && !exchange.req.headers[TRACE_HEADER] && shortCut?.attempt(exchange);
      if (sent === true) return;
      if (!sent) return viaApollo(exchange);
      sent.then(
        (done) => done || viaApollo(exchange),
        () => viaApollo(exchange),
      );
    } catch {
      viaApollo(exchange);
    }
  };
  const handle = (req: IncomingMessage, res: ServerResponse): void =>
    readBody(new Exchange(req, res, kinds.of(req), runtime.now(), context), maxBodyBytes, serve);
  return Object.assign(handle, {
    close() {
      open = false;
      return stock.server.stop();
    },
  });
}

function refuse({ res }: Exchange, { status, code, message }: Refusal): void {
  res.statusCode = status;
  res.setHeader('content-type', 'application/json; charset=utf-8');
  res.end(`${JSON.stringify({ errors: [{ message, extensions: { code } }] })}\n`);
}
