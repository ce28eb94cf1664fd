import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import fc from 'fast-check';
import { Author, blogDatabase, openBlog, Post } from '../fixtures/blog';
import { serveHandler } from '../fixtures/http';
import { onCleanup } from '../support';
import { calls, documents, sha256, typeDefs, writes } from './requests';

const agent = new Agent({ keepAlive: true });
afterAll(() => agent.destroy());

/** Sends the call with exactly its headers, and gives all of the response that is the server's to choose. */
function send(url, query, { form, headers, ...fields }) {
  const method = form.split(' ').at(-1);
  const persisted = { extensions: { persistedQuery: { version: 1, sha256Hash: sha256(query) } } };
  const call = {
    ...fields,
    ...(form.includes('persisted') && persisted),
    ...(!form.startsWith('persisted') && { query }),
  };
  const given = (object) => Object.entries(object).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(
    given(call).map(([name, v]) => [name, typeof v === 'string' ? v : JSON.stringify(v)]),
  );
  return new Promise((resolve, reject) => {
    request(method === 'GET' ? `${url}?${search}` : url, {
      method,
      agent,
      headers: Object.fromEntries(given(headers)),
    })
      .on('error', reject)
      .on('response', async (response) => {
        const { date: _, 'access-control-allow-origin': _cors, ...chosen } = response.headers;
        resolve({ status: response.statusCode, headers: chosen, body: await text(response) });
      })
      .end(method === 'GET' ? undefined : JSON.stringify(call));
  });
}

async function stockApollo({ cache, newSchema }) {
  const server = new ApolloServer({ schema: newSchema(), plugins: [cache.apolloPlugin()] });
  const { url } = await startStandaloneServer(server, { listen: { port: 0, host: '127.0.0.1' } });
  onCleanup(() => server.stop());
  return url;
}

it('answers as stock Apollo does, in status, headers and body, whether cold, compiled or kept', async () => {
  const database = await blogDatabase({ authors: 3 });
  const options = { typeDefs, window: 2, entities: [Author, { entity: Post, type: ['Post', 'StrictPost'] }] };
  const [blog, uncached] = [await openBlog(database, options), await openBlog(database, options)];
  uncached.cache.setMode('off');
  const ours = await serveHandler({ cache: blog.cache, schema: blog.newSchema() });
  const [stock, truth] = [await stockApollo(blog), await stockApollo(uncached)];
  const outcome = ({ status, body }) => ({ status, data: JSON.parse(body).data });

  await fc.assert(
    fc.asyncProperty(
      documents,
      fc.array(fc.tuple(calls, writes), { minLength: 3, maxLength: 3 }),
      async (query, steps) => {
        for (const [call, write] of steps) {
          if (call.form.startsWith('persisted')) {
            for (const url of [ours, stock, truth])
              await send(url, query, { ...call, form: 'register persisted POST' });
          }
          for (const sql of write ? [undefined, write] : [undefined]) {
            if (sql) await database.query(sql).then(blog.cache.flush);
            const first = await send(ours, query, call);
            const expected = await send(stock, query, call);
            // Which errors graphql-js meets first, and so reports, depends on which keys were cold.
            expect(outcome(first)).toEqual(outcome(await send(truth, query, call)));
            if (!expected.body.includes('"errors"')) expect(first).toEqual(expected);
            for (let repeat = sql ? 3 : 0; repeat < 4; repeat++)
              expect(await send(ours, query, call)).toEqual(expected);
          }
        }
      },
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 120), endOnFailure: true },
  );

  const { kept, compiled } = blog.cache.stats().responses;
  expect(Math.min(kept, compiled)).toBeGreaterThan(200);
}, 600_000);
