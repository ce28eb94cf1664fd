// The entry for `import`. It is the same code, but Apollo's ES and CommonJS types do not fit each other, so the
// handler's options are declared again, with the types that an ES module's own plugins have.
import type { ApolloServerOptions } from '@apollo/server';
import type { ApolloOptions } from './graphql/stock-apollo.js';
import * as library from './index.js';

export * from './index.js';

export interface HandlerOptions<Context extends object> extends Omit<
  library.HandlerOptions<Context>,
  'apollo'
> {
  /** For the ApolloServer that the handler builds. It adds `cache.apolloPlugin()` itself. */
  apollo?: Pick<ApolloServerOptions<Context>, keyof ApolloOptions<object>>;
}

/** A GraphQL endpoint for `node:http` or Express. Pure queries take the short cut; stock Apollo answers the rest. */
export const createHandler = library.createHandler as <Context extends object = object>(
  options: HandlerOptions<Context>,
) => Promise<library.Handler>;
