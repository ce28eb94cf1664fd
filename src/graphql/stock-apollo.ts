import {
  ApolloServer,
  HeaderMap,
  type ApolloServerOptions,
  type ApolloServerPlugin,
  type HTTPGraphQLRequest,
  type HTTPGraphQLResponse,
} from '@apollo/server';
import type { GraphQLSchema, OperationDefinitionNode } from 'graphql';
import { cachePlugin, handovers } from './apollo-plugin';
import { boundedDocumentStore } from './document-store';
import { endResponse } from './end-response';
import type { Exchange } from './exchange';
import type { Host } from './host';
import { variableCoercer, type Coerce } from './inputs';
import type { Accepted, Limit } from './operation';
import type { Operations } from './operations';

export type ApolloOptions<Context extends object> = Omit<
  ApolloServerOptions<Context>,
  'schema' | 'typeDefs' | 'resolvers' | 'gateway'
>;

/** The ApolloServer behind the handler. The short cut learns from what it accepts. */
export class StockApollo<Context extends object> {
  readonly server: ApolloServer<Context>;
  private readonly checks = new WeakMap<
    OperationDefinitionNode,
    { coerce: Coerce; check: ReturnType<Limit> }
  >();
  /** The queries that were answered without errors, by their HTTP request. */
  private readonly answered = new WeakMap<object, Accepted>();

  constructor(
    host: Host,
    schema: GraphQLSchema,
    options: ApolloOptions<Context>,
    private readonly limit: Limit | undefined,
    /** Absent when the short cut is off. */
    private readonly operations: Operations | undefined,
  ) {
    this.server = new ApolloServer<Context>({
      includeStacktraceInErrorResponses: false,
      stopOnTerminationSignals: false,
      documentStore: boundedDocumentStore(),
      ...options,
      schema,
      plugins: [cachePlugin(host), this.plugin(), ...(options.plugins ?? [])],
    });
  }

  async answer(exchange: Exchange): Promise<void> {
    const { req, res } = exchange;
    const headers = new HeaderMap();
    for (const [name, value] of Object.entries(req.headers)) {
      if (value !== undefined) headers.set(name, Array.isArray(value) ? value.join(', ') : value);
    }
    const request: HTTPGraphQLRequest = {
      method: req.method ?? '',
      headers,
      search: exchange.search,
      body: exchange.body(),
    };
    handovers.set(request, exchange);
    const response = await this.server.executeHTTPGraphQLRequest({
      httpGraphQLRequest: request,
      context: async () => (await exchange.context()) as Context,
    });
    this.learn(exchange, this.answered.get(request), response);
    res.statusCode = response.status ?? 200;
    for (const [name, value] of response.headers) res.setHeader(name, value);
    if (response.body.kind === 'complete') return endResponse(res, response.body.string);
    for await (const chunk of response.body.asyncIterator) res.write(chunk);
    res.end();
  }

  private learn(exchange: Exchange, accepted: Accepted | undefined, response: HTTPGraphQLResponse): void {
    const call =
      accepted && this.operations && (response.status ?? 200) === 200 ? exchange.call() : undefined;
    if (!accepted || !call) return;
    const operation = this.operations?.learn(call, accepted, this.checks.get(accepted.operation)?.check);
    // An impure query's resolvers may have set headers of their own.
    if (!exchange.kind.responseHeaders && operation?.prepare(call.variables)) {
      exchange.kind.responseHeaders = [...response.headers].filter(([name]) => LEARNED.includes(name)).flat();
    }
  }

  private plugin(): ApolloServerPlugin<Context> {
    const listener: Awaited<ReturnType<NonNullable<ApolloServerPlugin<Context>['requestDidStart']>>> = {
      didResolveOperation: async ({ schema, document, operation, request }) => {
        if (!operation || !this.limit) return;
        const known = this.checks.get(operation) ?? {
          coerce: variableCoercer(schema, operation),
          check: this.limit({ schema, document, operation }),
        };
        this.checks.set(operation, known);
        const variables = known.coerce(request.variables ?? {});
        if (variables) known.check(variables);
      },
      willSendResponse: async ({ schema, document, operation, request, errors }) => {
        if (request.http && document && operation?.operation === 'query' && !errors?.length) {
          this.answered.set(request.http, { schema, document, operation });
        }
      },
    };
    return { requestDidStart: async () => listener };
  }
}

/** What Apollo itself sets. A skippable plugin's headers belong to the one response that it saw. */
const LEARNED = ['cache-control', 'content-type'];
