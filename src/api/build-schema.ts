import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeExecutableSchema } from '@graphql-tools/schema';
import type { GraphQLSchema } from 'graphql';
import { cacheTypeDefs } from '../index';
import type { Services } from './open-cache';
import { mutationResolvers } from './resolvers/mutations';
import { queryResolvers } from './resolvers/queries';

const SCHEMA_FOLDER = join(dirname(require.resolve('breakwater/package.json')), 'schema');

export function buildSchema(services: Services): GraphQLSchema {
  const typeDefs = ['shop', 'mutations'].map((name) =>
    readFileSync(join(SCHEMA_FOLDER, `${name}.graphql`), 'utf8'),
  );
  return services.cache.applyTo(
    makeExecutableSchema({
      typeDefs: [cacheTypeDefs, ...typeDefs],
      resolvers: { ...queryResolvers(services), Mutation: mutationResolvers(services) },
    }),
  );
}
