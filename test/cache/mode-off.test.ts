import { blogDatabase, openBlog } from '../fixtures/blog';

it('computes a hot value once for all who ask together while the cache is off, and anew for the next', async () => {
  const blog = await openBlog(await blogDatabase());
  blog.cache.setMode('off');
  const ask = () => blog.query('{ author(id: 1) { likes } }');
  const sums = () => blog.selects().filter((sql) => sql.includes('sum(likes)'));

  expect(await Promise.all(Array.from({ length: 50 }, ask))).toEqual(
    Array(50).fill({ author: { likes: 3 } }),
  );
  expect(sums()).toHaveLength(1);
  await ask();
  expect(sums()).toHaveLength(1);
});
