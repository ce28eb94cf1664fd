import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { Module } from '@nestjs/common';
import { GraphQLModule } from '@nestjs/graphql';
import { TypeOrmModule } from '@nestjs/typeorm';
import { computed, type Cache } from 'breakwater';
import { DataSource } from 'typeorm';
import { connection } from '../setup';
import { AuthorResolver } from './author.resolver';
import { CACHE, CacheModule } from './cache.module';
import { Author, Book } from './entities';

function graphqlOptions(cache: Cache, dataSource: DataSource): ApolloDriverConfig {
  const pages = computed(async (author: Author, _args, load) => {
    await load.dependOn(Book, 'authorId', author.id);
    console.log(`Summing the pages of author ${author.id}`);
    return (await dataSource.manager.sum(Book, 'pages', { authorId: author.id })) ?? 0;
  });
  return {
    autoSchemaFile: true,
    transformSchema: (schema) => cache.applyTo(schema, { Author: { pages } }),
    plugins: [cache.apolloPlugin()],
  };
}

@Module({
  imports: [
    TypeOrmModule.forRoot({ ...connection, entities: [Author, Book] }),
    CacheModule,
    GraphQLModule.forRootAsync<ApolloDriverConfig>({
      driver: ApolloDriver,
      imports: [CacheModule],
      inject: [CACHE, DataSource],
      useFactory: graphqlOptions,
    }),
  ],
  providers: [AuthorResolver],
})
export class AppModule {}
