import 'reflect-metadata';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { graphql } from 'graphql';
import { DataSource, EntitySchema } from 'typeorm';
import { cacheTypeDefs, createCache, typeormSource } from '../../src';
import { connectRedis, createDatabase, isRowSelect, onCleanup, startProxy } from '../support';

export async function connect(url, entities, orm = {}) {
  const dataSource = await new DataSource({ type: 'postgres', url, entities, ...orm }).initialize();
  onCleanup(() => dataSource.isInitialized && dataSource.destroy());
  return dataSource;
}

/** A new database with the entities' tables, after which `sql` is run. */
export async function databaseOf(entities, sql = '') {
  const database = await createDatabase();
  await (await connect(database.url, entities, { synchronize: true })).destroy();
  await database.query(sql);
  return database;
}

/** A table with an integer `id` and a text `name`, unless `columns` differ. */
export const table = (name, columns = {}, options = {}) =>
  new EntitySchema<any>({
    name,
    tableName: name,
    columns: { id: { type: 'int', primary: true }, name: { type: 'text', nullable: true }, ...columns },
    ...options,
  });

/** One process of an app: its own DataSource and cache, behind a proxy that records its SQL. */
export async function openApp(
  database,
  entities,
  { cached = entities, orm, capture = 'install', redis = connectRedis(), ...options }: any = {},
) {
  const proxy = await startProxy(database.url);
  const dataSource = await connect(proxy.url, entities, orm);
  const events: any[] = [];
  const cache = await createCache({
    source: typeormSource(dataSource, { entities: cached, capture }),
    redis: redis ?? undefined,
    onEvent: (event) => events.push(event),
    ...options,
  });
  onCleanup(() => cache.close());
  await cache.idle();

  let counted = proxy.statements.length;
  const apply = (typeDefs, resolvers = {}) =>
    cache.applyTo(makeExecutableSchema({ typeDefs: [cacheTypeDefs, typeDefs], resolvers }));
  return {
    cache,
    dataSource,
    proxy,
    events,
    apply,
    load: cache.loaders() as any,
    /** Gives a function that resolves to a query's data, and rejects with its first error. */
    serve(typeDefs, resolvers = {}) {
      const schema = apply(typeDefs, resolvers);
      return async (source, contextValue = {}) => {
        const { data, errors } = await graphql({ schema, source, contextValue });
        if (errors) throw errors[0];
        return JSON.parse(JSON.stringify(data));
      };
    },
    /** The row SELECTs that reached the database since the last call. */
    selects: () => proxy.statements.slice(counted, (counted = proxy.statements.length)).filter(isRowSelect),
  };
}

/** Commits from outside every app, and waits out the window. */
export async function writeOutside(database, app, sql) {
  await database.query(sql);
  await app.cache.flush();
}

export const ids = (rows) => rows.map((row) => row?.id ?? null);

export const messageOf = (work) =>
  (async () => work())().then(
    () => 'no error',
    (error) => error.message,
  );
