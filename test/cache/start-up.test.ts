import { blogDatabase, openBlog } from '../fixtures/blog';

it('serves nothing from Redis of a table that was altered while no process ran', async () => {
  const database = await blogDatabase();
  const query = '{ post(id: 1) { title } }';
  const first = await openBlog(database);
  expect(await first.query(query)).toEqual({ post: { title: 'post1' } });
  await first.cache.idle();
  await first.cache.close();

  await database.query('ALTER TABLE posts ALTER title TYPE text USING upper(title)');
  expect(await (await openBlog(database)).query(query)).toEqual({ post: { title: 'POST1' } });
});
