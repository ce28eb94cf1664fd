import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { blogTypeDefs } from '../fixtures/blog';

/** The blog, with an enum, a custom scalar, and non-null fields that some rows cannot fill. */
export const typeDefs = `${blogTypeDefs}
  scalar Instant
  extend type Author { joinedAt: Instant }
  enum Title { post1 post2 post3 post4 }
  extend type Query { strictPost(id: ID = 2): StrictPost! @cache(by: "id") }
  type StrictPost { id: Int!  title: Title  authorId: ID!  author: Author! @cache }`;

const ID = ['1', '2', '"3"', '404', '"abc"', '$id', '$other'];
const FIELDS = {
  Query: [
    ...ID.flatMap((id) => [
      [`author(id: ${id})`, 'Author'],
      [`post(id: ${id})`, 'Post'],
      [`strictPost(id: ${id})`, 'StrictPost'],
    ]),
    ['strictPost', 'StrictPost'],
    ['authorByHandle(handle: "author2")', 'Author'],
    ['authors(ids: $ids)', 'Author'],
    ['authors(ids: [2, $id, 404])', 'Author'],
    ['authors(ids: 1)', 'Author'],
    ['everyone', 'Author'],
    ['feed', 'PostConnection'],
    ['feed(first: $count, after: $after)', 'PostConnection'],
  ],
  Author: [
    ['id'],
    ['handle'],
    ['bio'],
    ['joinedAt'],
    ['likes'],
    ['likes(atLeast: $count)'],
    ['posts', 'Post'],
  ],
  Post: [['id'], ['title'], ['likes'], ['author', 'Author']],
  StrictPost: [['id'], ['title'], ['authorId'], ['author', 'Author']],
  PostConnection: [
    ['nodes', 'Post'],
    ['edges', 'PostEdge'],
    ['pageInfo', 'PageInfo'],
  ],
  PostEdge: [['cursor'], ['node', 'Post']],
  PageInfo: [['hasNextPage'], ['hasPreviousPage'], ['startCursor'], ['endCursor']],
};
const DECLARED = {
  id: 'ID!',
  other: 'ID = 3',
  ids: '[ID!]! = [1]',
  count: 'Int',
  after: 'String',
  flag: 'Boolean!',
  maybe: 'Boolean = true',
};

const oneOf = (...values) => fc.constantFrom(...values);
/** The first value four times in five. */
const mostly = (usual, ...others) => fc.oneof({ arbitrary: fc.constant(usual), weight: 4 }, oneOf(...others));
const condition = mostly(
  '',
  '@skip(if: $flag)',
  '@include(if: $maybe)',
  '@skip(if: true)',
  '@include(if: true)',
);

/** A selection set, with the named fragments that it spreads. */
function selection(type, depth) {
  const fields = [...FIELDS[type].filter(([, inner]) => depth > 0 || !inner), ['__typename']];
  const field = oneOf(...fields.entries()).chain(([index, [text, inner]]) =>
    fc
      .tuple(
        text.includes('(') ? fc.constant(true) : fc.boolean(),
        condition,
        inner ? selection(inner, depth - 1) : fc.constant(null),
      )
      .map(([aliased, when, sub]) => ({
        text: `${aliased ? `${text.slice(0, 2)}${FIELDS[type].findIndex(([t]) => t === text) + 1 || index}x: ` : ''}${text} ${when} ${sub?.text ?? ''}`,
        fragments: sub?.fragments ?? [],
      })),
  );
  const item = fc
    .tuple(field, mostly('plain', 'inline', 'typed', 'named'), condition)
    .map(([{ text, fragments }, form, when]) => {
      if (form === 'plain') return { text, fragments };
      if (form !== 'named')
        return { text: `... ${form === 'typed' ? `on ${type}` : ''} ${when} { ${text} }`, fragments };
      const name = `F${sha256(type + text).slice(0, 8)}`;
      return {
        text: `...${name} ${when}`,
        fragments: [...fragments, `fragment ${name} on ${type} { ${text} }`],
      };
    });
  return fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => ({
    text: `{ ${items.map(({ text }) => text).join(' ')} }`,
    fragments: items.flatMap(({ fragments }) => fragments),
  }));
}

export const sha256 = (text) => createHash('sha256').update(text).digest('hex');

export const documents = fc
  .tuple(selection('Query', 3), mostly('', 'query Other { __typename }'))
  .map(([{ text, fragments }, other]) => {
    const body = [text, ...new Set(fragments)].join('\n');
    const used = Object.entries(DECLARED).filter(([name]) => new RegExp(`\\$${name}\\b`).test(body));
    return `query Main${used.length > 0 ? `(${used.map(([name, type]) => `$${name}: ${type}`).join(', ')})` : ''} ${body} ${other}`;
  });

const cursor = (id) => Buffer.from(`after:Post:${id}`).toString('base64url');

export const calls = fc.record({
  variables: fc.record({
    id: fc.oneof(oneOf('1', 2, '3'), mostly('4', '404', ' 1', 'abc', null, undefined, 1.5)),
    other: mostly(undefined, '1', null),
    ids: oneOf(undefined, [], ['3', 1, '404', '3'], '2'),
    count: fc.oneof(oneOf(undefined, 0, 2, 50), mostly(1, null, -1, '2')),
    after: fc.oneof(oneOf(undefined, null, cursor(4), cursor(404)), mostly(cursor(6), '', 'junk')),
    flag: fc.oneof(fc.boolean(), mostly(false, undefined)),
    maybe: mostly(undefined, false, null),
  }),
  operationName: mostly('Main', undefined, null, 'Other', 'Missing', ''),
  form: mostly('POST', 'GET', 'GET', 'persisted POST', 'persisted GET', 'PUT'),
  extensions: mostly(undefined, null, { clientLibrary: { name: 'x' } }, 'text'),
  headers: fc.record({
    'content-type': mostly('application/json', 'application/json; charset=utf-8', 'text/plain', undefined),
    accept: mostly('*/*', 'application/graphql-response+json', 'application/json', 'image/png', undefined),
    'apollo-require-preflight': mostly(undefined, 'true', ''),
  }),
});

export const writes = oneOf(
  undefined,
  `UPDATE authors SET bio = coalesce(left(bio, 40), '') || E'"quoted" \\\\ \\n\\t é 店 🙂 \\u2028' WHERE id <= 2`,
  'UPDATE authors SET bio = NULL',
  'UPDATE posts SET likes = likes + 1 WHERE id % 2 = 0',
  'UPDATE posts SET "authorId" = CASE WHEN "authorId" IS NULL THEN 3 END WHERE id = 2',
  'DELETE FROM posts WHERE id IN (3, 404)',
  `INSERT INTO posts VALUES (3, 'post3', 0, 1), (404, 'found', 1, 2) ON CONFLICT DO NOTHING`,
);
