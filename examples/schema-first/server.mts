import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { cacheTypeDefs, computed, createCache, typeormSource } from 'breakwater';
import { Redis } from 'ioredis';
import { DataSource } from 'typeorm';
import { connection, port, redisUrl, seed } from '../setup.js';
import { Author, Book } from './entities.mjs';

const dataSource = await new DataSource({ ...connection, entities: [Author, Book] }).initialize();
await seed(dataSource);

const cache = await createCache({
  source: typeormSource(dataSource, { entities: [Author, Book] }),
  redis: redisUrl ? new Redis(redisUrl) : undefined,
});

const typeDefs = /* GraphQL */ `
  type Query {
    author(id: ID!): Author @cache
  }
  type Author {
    id: ID!
    name: String!
    books: [Book!]! @cache
    pages: Int! @cache(strategy: LOGICAL)
  }
  type Book {
    id: ID!
    title: String!
    author: Author! @cache
  }
`;

// Lookups and relations need no resolver. A costly value says what it rests on, and is kept until that changes.
const resolvers = {
  Author: {
    pages: computed(async (author: Author, _args, load) => {
      await load.dependOn(Book, 'authorId', author.id);
      console.log(`Summing the pages of author ${author.id}`);
      return (await dataSource.manager.sum(Book, 'pages', { authorId: author.id })) ?? 0;
    }),
  },
};

const schema = cache.applyTo(makeExecutableSchema({ typeDefs: [cacheTypeDefs, typeDefs], resolvers }));
const server = new ApolloServer({ schema, plugins: [cache.apolloPlugin()] });
const { url } = await startStandaloneServer(server, { listen: { host: '127.0.0.1', port } });
console.log(`Ready at ${url}graphql`);
