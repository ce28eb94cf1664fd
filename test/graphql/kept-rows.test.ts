import { blogTypeDefs } from '../fixtures/blog';
import { serve } from './serve';

const QUERY = 'query ($ids: [ID!]!) { authors(ids: $ids) { handle posts { title } } }';
const author = (n, ...titles) => ({ handle: `author${n}`, posts: titles.map((title) => ({ title })) });

/** `ask` never sends the same body twice, so no whole response is kept. */
async function serveRows(query = QUERY, cacheOptions = {}) {
  const blog = await serve({}, cacheOptions);
  let sent = 0;
  async function ask(variables) {
    const { text, route } = await blog.post({ query, variables, extensions: { sent: sent++ } });
    return { route, ...JSON.parse(text).data };
  }
  async function write(sql) {
    await blog.database.query(sql);
    await blog.cache.flush();
  }
  for (let i = 0; i < 5; i++) await ask({ ids: [1, 2, 3] });
  return { ...blog, ask, write };
}

describe('the rows of a list of ids', () => {
  it('are kept one by one, and serve any order of ids', async () => {
    const { ask, cache } = await serveRows();
    const before = cache.stats().keptReads;

    expect(await ask({ ids: [3, 404, 1, 3] })).toEqual({
      route: 'compiled',
      authors: [author(3, 'post5', 'post6'), null, author(1, 'post1', 'post2'), author(3, 'post5', 'post6')],
    });
    expect(cache.stats().keptReads - before).toBe(6);
  });

  it('follow a write to the row, to what hangs on it, and its deletion', async () => {
    const { ask, write } = await serveRows();

    await write(`UPDATE authors SET handle = 'author9' WHERE id = 1;
      UPDATE posts SET title = 'edited' WHERE id = 3; DELETE FROM authors WHERE id = 3`);

    expect((await ask({ ids: [1, 2, 3] })).authors).toEqual([
      author(9, 'post1', 'post2'),
      author(2, 'edited', 'post4'),
      null,
    ]);
  });

  it('take a kept response that was made of them along when they go', async () => {
    const { repeat, post, write } = await serveRows();
    const body = { query: QUERY, variables: { ids: [2, 1] } };
    expect((await repeat(body)).at(-1).route).toBe('kept');

    await write(`UPDATE posts SET title = 'edited' WHERE id = 1`);

    expect((await post(body)).text).toContain('edited');
  });

  it('are not kept where a variable shapes them', async () => {
    const { ask } = await serveRows(
      'query ($ids: [ID!]!, $least: Int = 0) { authors(ids: $ids) { likes(atLeast: $least) } }',
    );

    expect(await ask({ ids: [1], least: 2 })).toEqual({ route: 'compiled', authors: [{ likes: 2 }] });
    expect(await ask({ ids: [1] })).toEqual({ route: 'compiled', authors: [{ likes: 3 }] });
  });

  it('leave absent ids out of a list that allows no null, and charge for each', async () => {
    const admit = jest.fn();
    const typeDefs = blogTypeDefs.replace('[Author]!', '[Author!]!');
    const { ask } = await serveRows(QUERY, { typeDefs, admit });
    admit.mockClear();

    for (let i = 0; i < 4; i++) {
      expect((await ask({ ids: ['no', 1, 404] })).authors).toEqual([author(1, 'post1', 'post2')]);
    }
    expect(admit.mock.calls.filter(([, { kind }]) => kind === 'absent')).toHaveLength(8);
  });
});
