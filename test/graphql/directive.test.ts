import { blogDatabase, openBlog } from '../fixtures/blog';

describe('@cache', () => {
  it('answers a row by id and by a unique column, with one query each and then none', async () => {
    const blog = await openBlog(await blogDatabase());
    const query = '{ author(id: 2) { handle } authorByHandle(handle: "author3") { id } }';
    const answer = { author: { handle: 'author2' }, authorByHandle: { id: '3' } };

    expect(await blog.query(query)).toEqual(answer);
    expect(blog.selects()).toHaveLength(2);
    expect(await blog.query(query)).toEqual(answer);
    expect(blog.selects()).toEqual([]);
  });

  it('answers ids in the order asked, with null for absent and impossible ones', async () => {
    const blog = await openBlog(await blogDatabase());

    const { authors } = await blog.query('{ authors(ids: [3, 404, "abc", "01", 3]) { id } }');

    expect(authors).toEqual([{ id: '3' }, null, null, { id: '1' }, { id: '3' }]);
    expect(blog.selects()).toHaveLength(1);
  });

  it('loads each level of a table and its relations in one query, and serves a second process from Redis', async () => {
    const database = await blogDatabase({ authors: 2 });
    const [first, second] = [await openBlog(database), await openBlog(database)];
    const query = '{ everyone { posts { id author { id } } } }';
    const post = (id, author) => ({ id, author: { id: author } });
    const everyone = [
      { posts: [post('1', '1'), post('2', '1')] },
      { posts: [post('3', '2'), post('4', '2')] },
    ];

    expect(await first.query(query)).toEqual({ everyone });
    expect(first.selects()).toHaveLength(3);
    expect(await second.query(query)).toEqual({ everyone });
    expect(second.selects()).toEqual([]);
  });

  it('pages a connection to its end, past the cached part', async () => {
    const blog = await openBlog(await blogDatabase({ authors: 1, postsEach: 230 }));
    const query =
      'query ($after: String) { feed(first: 40, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }';
    const ids = [];

    for (let page = { hasNextPage: true, endCursor: null }; page.hasNextPage;) {
      const { feed } = await blog.query(query, { after: page.endCursor });
      ids.push(...feed.nodes.map((node) => Number(node.id)));
      page = feed.pageInfo;
    }

    expect(ids).toEqual(Array.from({ length: 230 }, (_, i) => 230 - i));
    // The list once, which serves two pages, and then one query for each of the other four.
    expect(blog.selects()).toHaveLength(5);
  });

  it.each([
    ['after: "bm9wZQ"', 'after is not a cursor of Query.feed'],
    ['first: -1', 'first must be a whole number, 0 or more'],
  ])('refuses a connection with %s', async (args, message) => {
    const blog = await openBlog(await blogDatabase());

    await expect(blog.query(`{ feed(${args}) { nodes { id } } }`)).rejects.toMatchObject({
      message,
      extensions: { code: 'BAD_USER_INPUT' },
    });
  });

  it('shows outside writes in rows, lists, whole tables and computed values, on every process', async () => {
    const database = await blogDatabase({ authors: 1 });
    const blogs = [await openBlog(database), await openBlog(database)];
    const query = '{ author(id: 1) { bio likes posts { id } } everyone { id } post(id: 9) { id } }';
    for (const blog of blogs) expect((await blog.query(query)).author.likes).toBe(3);

    await database.psql(`
      UPDATE authors SET bio = 'new'; INSERT INTO authors (id, handle) VALUES (2, 'two');
      DELETE FROM posts WHERE id = 1; INSERT INTO posts VALUES (9, 'nine', 40, 1)`);
    await blogs[0].cache.flush();

    for (const blog of blogs) {
      expect(await blog.query(query)).toEqual({
        author: { bio: 'new', likes: 42, posts: [{ id: '2' }, { id: '9' }] },
        everyone: [{ id: '1' }, { id: '2' }],
        post: { id: '9' },
      });
    }
  });
});
