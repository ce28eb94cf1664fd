import { skippable } from '../../src';
import { serve } from './serve';

const PAGE = {
  query: 'query ($id: ID!) { author(id: $id) { handle likes posts { title } } }',
  variables: { id: 1 },
};
const quiet = { debug() {}, info() {}, warn() {}, error() {} };

describe('createHandler', () => {
  it('compiles a pure query that keeps coming back, and then keeps its response', async () => {
    const { repeat } = await serve();

    const responses = await repeat(PAGE);

    expect(responses.map(({ route }) => route)).toEqual([
      'apollo',
      'apollo',
      'compiled',
      'compiled',
      'kept',
      'kept',
    ]);
    expect(new Set(responses.map(({ text }) => text)).size).toBe(1);
  });

  it('loads cold keys for a compiled query, one query a level', async () => {
    const { repeat, post, selects } = await serve();
    await repeat(PAGE);
    selects();

    const { route, text } = await post({ ...PAGE, variables: { id: 2 } });

    expect(route).toBe('compiled');
    expect(JSON.parse(text).data.author).toEqual({
      handle: 'author2',
      likes: 7,
      posts: [{ title: 'post3' }, { title: 'post4' }],
    });
    expect(selects()).toHaveLength(3);
  });

  it('drops a kept response when a row that it shows is written, and only then', async () => {
    const { repeat, post, database, cache } = await serve();
    await repeat(PAGE);

    await database.query(`UPDATE posts SET title = 'other' WHERE id = 3`);
    await cache.flush();
    expect((await post(PAGE)).route).toBe('kept');

    await database.query(`UPDATE posts SET title = 'edited' WHERE id = 1`);
    await cache.flush();
    expect((await post(PAGE)).text).toContain('edited');
  });

  it('runs the context function once for every request, and lets it refuse a kept response', async () => {
    const context = jest.fn(({ req }) => {
      if (req.headers.authorization) throw new Error('no entry');
      return {};
    });
    const { repeat, post } = await serve({ context });
    await repeat(PAGE);

    const refused = await post(PAGE, { authorization: 'expired' });

    expect(refused.status).toBe(500);
    expect(refused.text).not.toContain('author1');
    expect(context).toHaveBeenCalledTimes(7);
  });

  it('applies the CSRF rule to a body whose response is kept', async () => {
    const { repeat, post } = await serve();
    await repeat(PAGE);

    expect(await post(PAGE, { 'content-type': 'text/plain' })).toMatchObject({
      status: 400,
      text: expect.stringContaining('Forgery'),
    });
  });

  it('turns the short cut off, and says why, for a plugin that is not marked safe to skip', async () => {
    const onEvent = jest.fn();
    const plugin = () => ({ async requestDidStart() {} });
    const off = await serve(
      { apollo: { logger: quiet, plugins: [skippable(plugin()), plugin()] } },
      { onEvent },
    );
    const on = await serve({ apollo: { plugins: [skippable(plugin())] } });

    expect((await off.repeat(PAGE)).at(-1).route).toBe('apollo');
    expect(onEvent).toHaveBeenCalledWith({
      type: 'short-cut-off',
      message: expect.stringContaining('plugins[1]'),
    });
    expect((await on.repeat(PAGE)).at(-1).route).toBe('kept');
  });

  it('refuses a body that is too large or not JSON, with the cause', async () => {
    const { post } = await serve({ maxBodyBytes: 100 });

    expect(await post({ query: ' '.repeat(100) })).toMatchObject({
      status: 413,
      text: expect.stringContaining('100 bytes'),
    });
    expect(await post('{"query":')).toMatchObject({
      status: 400,
      text: expect.stringContaining('not valid JSON'),
    });
  });
});
