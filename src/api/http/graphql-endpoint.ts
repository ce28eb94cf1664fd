import type { RequestListener } from 'node:http';
import cors from 'cors';
import { createHandler } from '../../index';
import { buildSchema } from '../build-schema';
import { contextFactory } from '../context';
import { documentSizeRule } from '../guards/document-size';
import { operationCost } from '../guards/operation-cost';
import { SIZE_LIMITS } from '../guards/size-limits';
import type { Authenticate } from '../guards/tokens';
import type { Services } from '../open-cache';
import type { Resources } from '../resources';
import { errorFormatter } from './format-error';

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
