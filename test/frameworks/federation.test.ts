import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';
import { cacheTypeDefs } from '../../src';
import { Author, Post } from '../fixtures/blog';
import { likesOf, openCache, post, REPEATS, SERVERS } from './harness';

const typeDefs = /* GraphQL */ `
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])
  type Query {
    post(id: ID!): Post @cache
  }
  type Author @key(fields: "id") {
    id: ID!
    handle: String!
    posts: [Post!]! @cache
    likes: Int! @cache
  }
  type Post {
    title: String!
  }
`;
const query = `query ($authors: [_Any!]!) {
  _entities(representations: $authors) { ... on Author { handle likes posts { title } } }
}`;

describe.each(SERVERS)('an Apollo subgraph, through %s', (_, serve) => {
  let blog;
  let url;
  const entities = (role, ...ids) =>
    post(url, query, { role, variables: { authors: ids.map((id) => ({ __typename: 'Author', id })) } });
  const author = (n) => ({
    handle: `author${n}`,
    likes: 4 * n - 1,
    posts: [{ title: `post${2 * n - 1}` }, { title: `post${2 * n}` }],
  });

  beforeAll(async () => {
    // Apollo announces its inline tracing for every subgraph.
    jest.spyOn(console, 'info').mockImplementation(() => {});
    blog = await openCache([Author, Post]);
    const __resolveReference = ({ id }, context) => {
      if (context.role !== 'editor') throw new Error('Forbidden');
      return blog.cache.loaders(context).entity(Author).load(id);
    };
    const resolvers = { Author: { __resolveReference, likes: likesOf(Author) } };
    const schema = buildSubgraphSchema({ typeDefs: [parse(cacheTypeDefs), parse(typeDefs)], resolvers });
    url = await serve(blog.cache, blog.cache.applyTo(schema));
  });

  it('resolves references in one query for each table and then none, and refuses a guest on the hit', async () => {
    const data = { _entities: [author(2), null, author(1)] };
    expect(await entities('editor', '2', '404', '1')).toEqual({ status: 200, data });
    expect(blog.selects()).toHaveLength(2);

    for (let i = 0; i < REPEATS; i++) expect((await entities('editor', '2', '404', '1')).data).toEqual(data);
    const refused = await entities('guest', '2', '404', '1');

    expect(refused.data).toBeNull();
    expect(refused.errors[0].message).toBe('Forbidden');
    expect(blog.selects()).toEqual([]);
  });

  it('shows an outside write in a reference', async () => {
    expect((await entities('editor', '3')).data._entities).toEqual([author(3)]);

    await blog.database.query("UPDATE authors SET handle = 'renamed' WHERE id = 3");
    await blog.cache.flush();

    expect((await entities('editor', '3')).data._entities).toEqual([{ ...author(3), handle: 'renamed' }]);
  });

  it('still gives the gateway its SDL', async () => {
    const { data } = await post(url, '{ _service { sdl } }');

    expect(data._service.sdl).toMatch(/type Author\s+@key\(fields: "id"\)/);
  });
});
