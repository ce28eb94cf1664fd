import type { RequestListener } from 'node:http';
import type { ApolloServerPlugin } from '@apollo/server';
import { ApolloServerPluginCacheControlDisabled } from '@apollo/server/plugin/disabled';
import cors from 'cors';
import { createHandler, skippable } from '../../index';
import { buildSchema } from '../build-schema';
import { contextFactory } from '../context';
import { documentSizeRule } from '../guards/document-size';
import { operationCost } from '../guards/operation-cost';
import { SIZE_LIMITS } from '../guards/size-limits';
import type { Authenticate } from '../guards/tokens';
import type { Services } from '../open-cache';
import type { Resources } from '../resources';
import { errorFormatter } from './format-error';

/** All that Apollo's cache-control plugin would do for a schema with no hints, without its hook on every field. */
const noStore: ApolloServerPlugin = {
  async requestDidStart({ response }) {
    response.http.headers.set('cache-control', 'no-store');
  },
};

/** The library's handler, with the guards in place. */
export async function graphqlEndpoint(
  services: Services,
  authenticate: Authenticate,
  resources: Resources,
): Promise<RequestListener> {
  const { cache, log, settings } = services;
  const handler = await createHandler({
    cache,
    schema: buildSchema(services),
    context: contextFactory(authenticate),
    maxBodyBytes: SIZE_LIMITS.bodyBytes[0],
    limit: operationCost,
    apollo: {
      logger: log,
      plugins: [ApolloServerPluginCacheControlDisabled(), skippable(noStore)],
      introspection: true,
      includeStacktraceInErrorResponses: false,
      stopOnTerminationSignals: false,
      persistedQueries: false,
      parseOptions: { maxTokens: SIZE_LIMITS.tokens[0] },
      validationRules: [documentSizeRule],
      validationOptions: { maxErrors: 20 },
      formatError: errorFormatter(log),
    },
  });
  resources.add(() => handler.close());

  const origins = settings.CORS_ORIGINS;
  if (origins.length === 0) return handler;
  const allowOrigins = cors({
    origin: origins.includes('*') ? '*' : origins,
    methods: ['GET', 'POST'],
    exposedHeaders: ['Retry-After'],
    maxAge: 600,
  });
  return (req, res) => allowOrigins(req, res, () => handler(req, res));
}
