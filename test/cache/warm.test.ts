import { Author, blogDatabase, openBlog } from '../fixtures/blog';

it('warms a list of ids with no progress callback, in one query', async () => {
  const blog = await openBlog(await blogDatabase({ authors: 3 }));

  expect(await blog.cache.warm(Author, [1, 2, 404])).toBe(2);
  await blog.cache.loaders().entity(Author).loadMany([1, 2]);

  expect(blog.selects()).toHaveLength(1);
});
