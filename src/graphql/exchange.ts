import type { IncomingMessage, ServerResponse } from 'node:http';
import type { MaybePromise } from '../cache/maybe-promise';
import { toCall, type Call } from './operations';
import type { RequestKind } from './request-kinds';

export type ContextFunction<Context> = (http: {
  req: IncomingMessage;
  res: ServerResponse;
}) => Context | PromiseLike<Context>;

/** A request that is refused before it reaches GraphQL. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** One HTTP request. The short cut may begin it and Apollo finish it, so each step is done at most once. */
export class Exchange {
  /** The decoded body of a POST, or the query string of a GET. */
  text = '';
  failures: Map<string, unknown> | undefined = undefined;
  private parsedBody: unknown = undefined;
  private madeContext: MaybePromise<unknown> = undefined;

  constructor(
    readonly req: IncomingMessage,
    readonly res: ServerResponse,
    readonly kind: RequestKind,
    readonly startedAt: number,
    private readonly makeContext: ContextFunction<object>,
  ) {}

  get search(): string {
    const { url = '' } = this.req;
    const start = url.indexOf('?');
    return start < 0 ? '' : url.slice(start);
  }

  body(): unknown {
    if (this.req.method !== 'POST' || !this.text) return undefined;
    try {
      return (this.parsedBody ??= JSON.parse(this.text));
    } catch (error) {
      throw new Refusal(
        400,
        'BAD_REQUEST',
        `The request body is not valid JSON: ${(error as Error).message}`,
      );
    }
  }

  call(): Call | undefined {
    try {
      return toCall(this.req.method === 'GET' ? parseSearch(this.text) : this.body());
    } catch {
      return undefined;
    }
  }

  context(): MaybePromise<unknown> {
    if (this.madeContext !== undefined) return this.madeContext;
    try {
      const context = this.makeContext({ req: this.req, res: this.res });
      this.madeContext = 'then' in context ? Promise.resolve(context) : context;
    } catch (error) {
      this.madeContext = Promise.reject(error);
    }
    return this.madeContext;
  }
}

function parseSearch(search: string): Record<string, unknown> | undefined {
  const request: Record<string, unknown> = {};
  for (const [name, value] of new URLSearchParams(search)) {
    const isJson = name === 'variables' || name === 'extensions';
    if (!isJson && name !== 'query' && name !== 'operationName') continue;
    // Apollo refuses a repeated parameter, and a JSON null.
    if (name in request) return undefined;
    request[name] = isJson ? (JSON.parse(value) ?? false) : value;
  }
  return request;
}
