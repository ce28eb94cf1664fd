import { blogDatabase, openBlog } from '../fixtures/blog';
import { serveHandler } from '../fixtures/http';

/** The blog behind `createHandler`, on a database of its own. */
export async function serve(options = {}, cacheOptions = {}) {
  const database = await blogDatabase();
  const blog = await openBlog(database, cacheOptions);
  const url = await serveHandler({ cache: blog.cache, schema: blog.newSchema(), ...options });

  /** Resolves to the response, and the route that made it. */
  async function post(body, headers = {}) {
    const before = blog.cache.stats().responses;
    const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
    const response = await fetch(url, {
      ...init,
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const after = blog.cache.stats().responses;
    return {
      status: response.status,
      text,
      route: Object.keys(after).find((name) => after[name] > before[name]),
    };
  }
  async function repeat(body, times = 6) {
    const responses = [];
    while (responses.length < times) responses.push(await post(body));
    return responses;
  }
  return { ...blog, database, post, repeat };
}
