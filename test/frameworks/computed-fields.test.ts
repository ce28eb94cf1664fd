import { makeExecutableSchema } from '@graphql-tools/schema';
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
