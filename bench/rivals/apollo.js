/**
 * Apollo Server as everyone here runs it. `require` decides whose copy, and so whose graphql, is loaded.
 * The cache-control plugin is off because it wraps every resolver and nobody here uses it.
 */
export async function serveApollo(require, { schema, plugins = [], context }) {
  const { ApolloServer } = require('@apollo/server');
  const { ApolloServerPluginCacheControlDisabled } = require('@apollo/server/plugin/disabled');
  const { startStandaloneServer } = require('@apollo/server/standalone');
  const server = new ApolloServer({
    schema,
    plugins: [ApolloServerPluginCacheControlDisabled(), ...plugins],
  });
  const { url } = await startStandaloneServer(server, { context, listen: { host: '127.0.0.1', port: 0 } });
  return url;
}
