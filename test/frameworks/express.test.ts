import { gzipSync } from 'node:zlib';
import express from 'express';
import { createHandler } from '../../src';
import { blogDatabase, openBlog } from '../fixtures/blog';
import { closedAfterwards } from '../support';
import { listen, post, REPEATS } from './harness';

const query = '{ author(id: 1) { posts { title } } }';
const data = { author: { posts: [{ title: 'post1' }, { title: 'post2' }] } };

async function mount(...middleware) {
  const blog = await openBlog(await blogDatabase());
  const handler = closedAfterwards(await createHandler({ cache: blog.cache, schema: blog.newSchema() }));
  const { url } = await listen(express().use('/graphql', ...middleware, handler));
  return { ...blog, url };
}

describe('createHandler on Express', () => {
  it.each([
    ['no body parser', []],
    ['express.json()', [express.json()]],
    ['express.raw()', [express.raw({ type: '*/*' })]],
    ['express.text()', [express.text({ type: '*/*' })]],
  ])('serves kept responses behind %s, and a middleware still refuses a guest', async (_, parsers) => {
    const editorsOnly = (req, res, next) =>
      req.get('x-role') === 'editor' ? next() : res.status(403).json({ refused: true });
    const { url, cache, selects } = await mount(...parsers, editorsOnly);
    await post(url, query, { role: 'editor' });
    expect(selects()).toHaveLength(2);

    for (let i = 0; i < REPEATS; i++)
      expect(await post(url, query, { role: 'editor' })).toEqual({ status: 200, data });

    expect(cache.stats().responses.kept).toBeGreaterThan(0);
    expect(await post(url, query)).toEqual({ status: 403, refused: true });
    expect(selects()).toEqual([]);
  });

  it('answers GET, and gives a kept response the headers that a middleware set for this request', async () => {
    let count = 0;
    const { url, cache } = await mount((_req, res, next) => next(void res.set('x-request', `${++count}`)));

    for (let i = 1; i <= REPEATS; i++) {
      const headers = { 'apollo-require-preflight': 'yes' };
      const response = await fetch(`${url}?${new URLSearchParams({ query })}`, { headers });
      expect([response.headers.get('x-request'), await response.json()]).toEqual([`${i}`, { data }]);
    }

    expect(cache.stats().responses.kept).toBeGreaterThan(0);
  });

  it('takes a compressed body that express.json() has inflated', async () => {
    const { url } = await mount(express.json());
    const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };

    const response = await fetch(url, { method: 'POST', headers, body: gzipSync(JSON.stringify({ query })) });

    expect(await response.json()).toEqual({ data });
  });
});
