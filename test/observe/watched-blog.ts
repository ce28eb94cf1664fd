import { randomUUID } from 'node:crypto';
import { blogDatabase, openBlog } from '../fixtures/blog';
import { serveHandler } from '../fixtures/http';
import { connectRedis } from '../support';

/** A blog whose events are collected, with Redis keys of its own. */
export async function watchedBlog({ database, prefix = randomUUID(), ...options }: any = {}) {
  database ??= await blogDatabase();
  const events = [];
  const blog = await openBlog(database, { prefix, onEvent: (event) => events.push(event), ...options });
  const { cache } = blog;
  /** Waits for what the read set off: fills, audits and repairs. */
  const settled = (text) => blog.query(text).finally(() => cache.idle());
  return {
    ...blog,
    database,
    prefix,
    events,
    settled,
    handle: async (id) => (await settled(`{ author(id: ${id}) { handle } }`)).author?.handle ?? null,

    /** Edits a value in Redis behind the cache's back. */
    async corrupt(from, to) {
      const redis = connectRedis();
      for (const key of await redis.keys(`${prefix}:*:rows:*`)) {
        await redis.set(key, (await redis.get(key)).replace(from, to), 'KEEPTTL');
      }
    },

    /** Serves the blog with createHandler, and gives a function that posts one query some number of times. */
    async serve(handlerOptions = {}) {
      const url = await serveHandler({ cache, schema: blog.newSchema(), ...handlerOptions });
      return async (query, times = 1, headers = {}) => {
        const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers } };
        let result;
        while (times-- > 0)
          result = await (await fetch(url, { ...init, body: JSON.stringify({ query }) })).json();
        return result;
      };
    },
  };
}

/** Prometheus text as a record from each series, labels and all, to its value. */
export function seriesOf(text: string): Record<string, number> {
  const lines = text.split('\n').filter((line) => line && !line.startsWith('#'));
  return Object.fromEntries(
    lines.map((line) => /^(.*) (\S+)$/.exec(line)).map(([, name, value]) => [name, Number(value)]),
  );
}
