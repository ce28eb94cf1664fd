import { DataSource } from 'typeorm';
import { computed, createCache, typeormSource } from '../../src';
import { Author, blogDatabase, Post } from '../fixtures/blog';
import { createDatabase } from '../support';
import { messageOf, openApp, table } from './app';

/** The listed problems of a start-up error, by where each is. */
async function problemsOf(work) {
  const lines = (await messageOf(work)).split('\n  - ').slice(1);
  return Object.fromEntries(lines.map((line) => line.split(/: (.*)/s, 2)));
}

const expectedOf = (cases) =>
  Object.fromEntries(
    Object.entries<any>(cases).map(([where, row]) => [where, expect.stringMatching(row.at(-1))]),
  );

test('every entity that cannot be kept right is refused in one error, each with its reason', async () => {
  const usual = '(id int PRIMARY KEY, name text)';
  const cases = {
    secured: [`${usual}; ALTER TABLE secured ENABLE ROW LEVEL SECURITY`, {}, {}, 'row-level security'],
    paired: [
      '(id int, b int, name text, PRIMARY KEY (id, b))',
      { b: { type: 'int', primary: true } },
      {},
      'composite',
    ],
    caseless: ['(id citext PRIMARY KEY, name text)', {}, {}, 'id cannot be a key: it is case-insensitive'],
    collated: ['(id text COLLATE loose PRIMARY KEY, name text)', {}, {}, 'case-insensitive'],
    dated: ['(id date PRIMARY KEY, name text)', {}, {}, 'its type is date'],
    unindexed: ['(id int, name text)', {}, {}, 'unique in the database'],
    behind: ['(id int PRIMARY KEY)', {}, {}, 'has no column name'],
    ancestor: [`${usual}; CREATE TABLE heir () INHERITS (ancestor)`, {}, {}, 'inherit'],
    counting: [
      usual,
      { n: { type: 'int', virtualProperty: true, query: () => 'SELECT 1' } },
      {},
      'n can read other',
    ],
    misspelt: [usual, {}, { omit: ['nmae'] }, '`omit` names nmae'],
    keyless: [usual, {}, { omit: ['id'] }, 'primary key must be cached'],
    overkeyed: [usual, {}, { keys: ['nope'] }, '`keys` names nope'],
    mistyped: [usual, {}, { omits: ['name'] }, 'no option omits'],
    unlisted: [usual, {}, { omit: 'name' }, '`omit` must be a list'],
    ruleless: [usual, {}, { visible: undefined, type: 5 }, '`type` must be'],
    unruly: [usual, {}, { visible: true }, '`visible` must be a function'],
    twin: [usual, {}, { type: 'fine' }, 'already shows fine'],
    viewed: [null, {}, {}, 'is a view'],
    missing: [null, {}, {}, 'does not exist'],
  } as Record<string, any[]>;
  const database = await createDatabase();
  await database.query(`CREATE EXTENSION citext; CREATE TABLE fine ${usual}; CREATE VIEW viewed AS TABLE fine;
    CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`);
  const fine = table('fine');
  const cached: any[] = [{ entity: fine }];
  for (const [name, [sql, columns, options]] of Object.entries(cases)) {
    if (sql) await database.query(`CREATE TABLE ${name} ${sql}`);
    cached.push({ entity: table(name, columns), ...options });
  }
  const entities = cached.map(({ entity }) => entity);

  expect(
    await problemsOf(() => openApp(database, entities, { cached: [...cached, fine, Author, undefined] })),
  ).toEqual(
    expectedOf({
      ...cases,
      fine: ['listed twice'],
      Author: ["not one of the DataSource's"],
      undefined: ['circular import'],
    }),
  );
  expect(await database.psql("SELECT to_regnamespace('breakwater')")).toBe('');
});

test('another database, a DataSource that is not initialized and a bad option are refused by name', async () => {
  const idle = new DataSource({ type: 'postgres' });
  const mysql: any = { options: { type: 'mysql' } };
  const source = (options) => () => typeormSource(idle, { entities: [], ...options });
  expect(() => typeormSource(mysql, { entities: [] })).toThrow('cannot use mysql');
  expect(source({ capture: 'yes' })).toThrow("'install' or 'verify'");
  expect(source({ pollConnection: 'shared' })).toThrow("'own' or 'pooled'");
  expect(source({ entities: Author })).toThrow('entities must be a list');
  await expect(createCache({ source: source({})() })).rejects.toThrow('dataSource.initialize()');
});

test('every misused field is reported in one error, by Type.field, with the fix', async () => {
  const cached = [{ entity: Author, omit: ['bio'], visible: () => true }, Post];
  const app = await openApp(await blogDatabase(), [Author, Post], { cached });
  const cases = {
    'Query.own': ['(id: ID): Post @cache', 'would skip its resolver.*computed\\('],
    'Query.stranger': ['(id: ID): Other @cache', "type: 'Other'"],
    'Query.byTitle': ['(title: String): Post @cache', 'Post.title cannot be a key'],
    'Query.byAuthor': ['(authorId: ID): Post @cache', 'no unique index'],
    'Query.byBio': ['(bio: String): Author @cache', 'it is in `omit`'],
    'Query.byNothing': ['(id: ID): Post @cache(by: "nope")', 'no such column'],
    'Query.vague': ['(key: ID): Post @cache', '@cache\\(by: "id"\\)'],
    'Query.two': ['(id: ID, x: Int): Post @cache', 'exactly one argument'],
    'Query.none': [': Post @cache', 'exactly one argument'],
    'Query.lopsided': ['(id: ID): [Post] @cache', 'both be lists'],
    'Query.ordered': ['(ids: [ID]): [Post] @cache(order: DESC)', 'order asked'],
    'Query.all': [': [Post] @cache(by: "id")', 'needs an argument'],
    'Query.negative': ['(id: ID): Post @cache(ttl: -1)', 'ttl must be'],
    'Query.backwards': ['(last: Int): Page @cache', 'would ignore last'],
    'Query.counted': [': Counted @cache', 'give total a resolver'],
    'Query.undirected': [': Int', 'needs @cache'],
    'Query.sorted': [': Int @cache(order: DESC)', 'mean nothing to a computed'],
    'Mutation.rename': ['(id: ID): Post @cache', 'fields of Query and of cached entities'],
    'Other.post': [': Post @cache', "type: 'Other'"],
    'Author.bio': [': String', 'Give the field a resolver'],
    'Author.handle': [': String @cache', 'cached with its row'],
    'Author.posts': ['(tag: String): [Post] @cache', 'its argument tag'],
    'Author.drafts': [': [Post] @cache', 'no relation named drafts'],
    'Post.author': [': [Author] @cache', 'gives one row'],
    'Post.score': [': Int @cache', 'would skip its resolver'],
    'Named.post': [': Post @cache', 'an interface has no resolvers'],
  };
  const fieldsOf = (type) =>
    Object.entries(cases).flatMap(([where, [sdl]]) =>
      where.startsWith(`${type}.`) ? where.split('.')[1] + sdl : [],
    );
  const typeDefs = `
    ${['Query', 'Mutation', 'Other', 'Author', 'Post'].map((type) => `type ${type} { ${fieldsOf(type).join(' ')} }`).join(' ')}
    interface Named { ${fieldsOf('Named').join(' ')} }
    type Info { hasNextPage: Boolean }
    type Page { nodes: [Post] pageInfo: Info }
    type Counted { nodes: [Post] pageInfo: Info total: Int }`;
  const one = computed(() => 1);
  const resolvers = { Query: { own: () => null, undirected: one, sorted: one }, Post: { score: () => 1 } };

  expect(await problemsOf(() => app.apply(typeDefs, resolvers))).toEqual(expectedOf(cases));
});

test('a relation to an entity that is not cached, or over a column that is not, says so', async () => {
  const hidden = { authorId: { type: 'int', select: false } };
  const relations = { author: { type: 'many-to-one', target: 'authors', joinColumn: { name: 'authorId' } } };
  const Writer = table('authors', {}, { columns: { id: { type: 'int', primary: true } } });
  const Shy = table(
    'posts',
    {},
    { columns: { id: { type: 'bigint', primary: true }, ...hidden }, relations },
  );
  const database = await blogDatabase();
  const typeDefs = 'type Query { n: Int } type posts { author: authors @cache } type authors { id: ID }';
  const open = (cached) => openApp(database, [Writer, Shy], { cached });

  const [alone, both] = [await open([Shy]), await open([Shy, Writer])];
  expect(() => alone.apply(typeDefs)).toThrow('posts.author: authors is not cached. Add it');
  expect(() => both.apply(typeDefs)).toThrow('authorId cannot be a key: it has `select: false`');
});
