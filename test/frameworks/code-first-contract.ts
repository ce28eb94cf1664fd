import { post, REPEATS } from './harness';

/**
 * What every code-first framework must do. Its schema has `author(id)` and `post(id)`, open to all, and three
 * `@cache` fields for editors only: `Author.posts`, `Post.author` and the computed `Author.likes`.
 */
export function keepsGuards(start) {
  let app;
  beforeAll(async () => (app = await start()));
  // Each run of a computed function counts, even one that needs no SQL.
  const loads = () => Object.values(app.cache.stats().keyspaces).map(({ reads }) => reads.database);

  it.each([
    ['a list', 'author(id: 1)', 'posts', '{ title }', [{ title: 'post1' }, { title: 'post2' }]],
    ['a to-one relation', 'post(id: 1)', 'author', '{ handle }', { handle: 'author1' }],
    ['a computed value', 'author(id: 5)', 'likes', '', 19],
  ])(
    'serves %s from the cache to an editor, and refuses a guest on the hit',
    async (_, root, field, selection, value) => {
      const query = `{ row: ${root} { ${field} ${selection} } }`;
      const allowed = { status: 200, data: { row: { [field]: value } } };
      expect(await post(app.url, query, { role: 'editor' })).toEqual(allowed);
      expect(app.selects()).not.toEqual([]);
      const loadsSoFar = loads();

      for (let i = 0; i < REPEATS; i++)
        expect(await post(app.url, query, { role: 'editor' })).toEqual(allowed);
      const refused = await post(app.url, query);

      expect(refused.data).toEqual({ row: null });
      expect(refused.errors).toMatchObject([
        { path: ['row', field], message: expect.stringMatching(/forbidden|access denied/i) },
      ]);
      expect(await post(app.url, query, { role: 'editor' })).toEqual(allowed);
      expect(app.selects()).toEqual([]);
      expect(loads()).toEqual(loadsSoFar);
    },
  );

  it('loads a relation of many parents in one query', async () => {
    const query = (fields) => `{ a: author(id: 3) { ${fields} } b: author(id: 4) { ${fields} } }`;
    await post(app.url, query('id'));
    app.selects();

    const { data } = await post(app.url, query('posts { id }'), { role: 'editor' });

    expect(data).toEqual({
      a: { posts: [{ id: '5' }, { id: '6' }] },
      b: { posts: [{ id: '7' }, { id: '8' }] },
    });
    expect(app.selects()).toHaveLength(1);
  });

  it('shows an outside write in the relation and the computed value', async () => {
    const ask = () => post(app.url, '{ author(id: 2) { likes posts { id } } }', { role: 'editor' });
    expect((await ask()).data.author).toEqual({ likes: 7, posts: [{ id: '3' }, { id: '4' }] });

    await app.database.query('DELETE FROM posts WHERE id = 3');
    await app.cache.flush();

    expect((await ask()).data.author).toEqual({ likes: 4, posts: [{ id: '4' }] });
  });
}
