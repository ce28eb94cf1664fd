import { makeExecutableSchema } from '@graphql-tools/schema';
import { buildSchema, graphql } from 'graphql';
import { Entity, ManyToOne, PrimaryColumn } from 'typeorm';
import { cacheTypeDefs, computed } from '../../src';
import { Author, Post } from '../fixtures/blog';
import { likesOf, openCache } from './harness';

it('names every computed field given to applyTo that it cannot serve', async () => {
  const { cache } = await openCache([Author, Post]);
  const typeDefs = `
    type Query { total: Int @cache(ttl: 5) }
    type Author { plain: Int @cache, twice: Int @cache, unmarked: Int }`;
  const resolvers = { Query: { total: () => 1 }, Author: { twice: likesOf(Author) } };
  const schema = makeExecutableSchema({ typeDefs: [cacheTypeDefs, typeDefs], resolvers });
  const one = computed(() => 1);

  const apply = () =>
    cache.applyTo(schema, {
      Query: { total: one },
      Author: { plain: () => 1, twice: one, unmarked: one, typo: one },
    });

  expect(apply).toThrow(/Query\.total: its resolver would be skipped/);
  expect(apply).toThrow(/Author\.plain: .*Wrap that in computed\(\)/);
  expect(apply).toThrow(/Author\.twice: it has two computed\(\) resolvers/);
  expect(apply).toThrow(/Author\.unmarked: .*no such @cache field/);
  expect(apply).toThrow(/Author\.typo: .*no such @cache field/);
});

it('refuses a field that leans on an eager relation, which would turn null, until it has @cache', async () => {
  @Entity('posts')
  class EagerPost {
    @PrimaryColumn('bigint') id;
    @ManyToOne(() => Author, { eager: true }) author;
  }
  const { cache } = await openCache([Author, Post, EagerPost], [Author, EagerPost]);
  const schemaWith = (directive) =>
    buildSchema(`${cacheTypeDefs}
      type Query { post(id: ID!): EagerPost @cache }
      type EagerPost { author: Author ${directive} }
      type Author { handle: String }`);

  expect(() => cache.applyTo(schemaWith(''))).toThrow(/EagerPost\.author: author is an eager relation/);
  const schema = cache.applyTo(schemaWith('@cache'));
  expect(await graphql({ schema, source: '{ post(id: 3) { author { handle } } }' })).toEqual({
    data: { post: { author: { handle: 'author2' } } },
  });
});
