// A small app of somebody else's, with no Redis. `library` is Breakwater, however the caller loaded it.
const { buildSchema } = require('graphql');
const { DataSource, EntitySchema } = require('typeorm');

const Note = new EntitySchema({
  name: 'Note',
  columns: { id: { type: 'int', primary: true }, text: { type: 'text' } },
});

module.exports = async function openApp({ cacheTypeDefs, createCache, typeormSource }) {
  const url = process.env.DATABASE_URL;
  const dataSource = new DataSource({
    type: 'postgres',
    url,
    entities: [Note],
    synchronize: true,
    dropSchema: true,
  });
  await dataSource.initialize();
  const cache = await createCache({ source: typeormSource(dataSource, { entities: [Note] }) });
  const typeDefs = 'type Query { note(id: ID!): Note @cache } type Note { text: String! }';
  return {
    cache,
    schema: cache.applyTo(buildSchema(cacheTypeDefs + typeDefs)),
    save: (text) => dataSource.manager.save(Note, { id: 1, text }),
    async close() {
      await cache.close();
      await dataSource.destroy();
    },
  };
};
