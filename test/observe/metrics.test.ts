import { register } from 'prom-client';
import { jumpingClock } from '../fixtures/clock';
import { seriesOf, watchedBlog } from './watched-blog';

describe('stats and metrics', () => {
  it('count each read by where its answer came from', async () => {
    const { runtime, jump } = jumpingClock();
    const first = await watchedBlog();
    await first.handle(1);
    const { database, prefix } = first;
    const { cache, handle } = await watchedBlog({ database, prefix, runtime, defaults: { ttl: 600 } });

    for (const id of [1, 1, 2, 404, '"abc"']) await handle(id);
    await database.query('DELETE FROM authors WHERE id = 3');
    await cache.flush();
    for (const id of [3, 3]) await handle(id);
    jump(601);
    await handle(2);

    const reads = { impossible: 1, near: 1, filter: 1, redis: 1, sentinel: 1, lapsed: 1, database: 2 };
    expect(cache.stats().keyspaces['Author.id']).toMatchObject({
      kind: 'row',
      reads: { ...reads, waited: 0, unverified: 0 },
      batches: { rebuild: 2, refresh: 1 },
      filter: { keys: 5 },
    });
    const series = seriesOf(await cache.metrics());
    for (const [origin, count] of Object.entries(reads)) {
      expect(series[`breakwater_reads_total{keyspace="Author.id",origin="${origin}"}`]).toBe(count);
    }
    expect(series).toMatchObject({
      'breakwater_batches_total{keyspace="Author.id",work="rebuild"}': 2,
      'breakwater_batch_seconds_count{work="refresh"}': 1,
      'breakwater_filter_keys{keyspace="Author.id"}': 5,
      'breakwater_mode{mode="on"}': 1,
      breakwater_database_up: 1,
      breakwater_redis_up: 1,
    });
  });

  it('time each response, in cumulative buckets of seconds', async () => {
    const { runtime, jump } = jumpingClock();
    const { cache, serve } = await watchedBlog({ runtime });
    const post = await serve({ context: ({ req }) => (jump(Number(req.headers['x-seconds'] ?? 0)), {}) });
    const query = '{ authors(ids: [1, 2, 3]) { handle } }';
    await post(query, 5);

    await post(query, 1, { 'x-seconds': 3 });
    await post(query, 1, { 'x-seconds': 20 });

    const series = seriesOf(await cache.metrics());
    expect(series).toMatchObject({
      'breakwater_responses_total{route="kept"}': 3,
      breakwater_kept_reads_total: 9,
      'breakwater_response_seconds_bucket{route="kept",le="2.5"}': 1,
      'breakwater_response_seconds_bucket{route="kept",le="10"}': 2,
      'breakwater_response_seconds_bucket{route="kept",le="+Inf"}': 3,
      'breakwater_response_seconds_count{route="kept"}': 3,
    });
    expect(Math.floor(series['breakwater_response_seconds_sum{route="kept"}'] / 10)).toBe(2);
  });

  it('gain no series from the ids or the queries that clients send', async () => {
    const { cache, serve } = await watchedBlog({ redis: null });
    const post = await serve();
    const ask = (n) => post(`query Q${n} { author(id: ${n}) { id } authorByHandle(handle: "h${n}") { id } }`);
    const names = async () => Object.keys(seriesOf(await cache.metrics()));
    await ask(1);
    await cache.idle();
    const before = await names();

    for (let n = 2; n < 30; n++) await ask(n);

    expect(await names()).toEqual(before);
    expect(before.filter((name) => !name.startsWith('breakwater_'))).toEqual([]);
    expect(before).not.toContain('breakwater_redis_up');
    expect(before).not.toContain('breakwater_consistency_ratio');
  });

  it("take the app's labels, count a failed batch, and leave prom-client's global registry alone", async () => {
    const { cache } = await watchedBlog();
    const rates = cache.define('rates', () => Promise.reject(new Error('down')));
    await expect(rates.load(1)).rejects.toThrow('down');

    const text = await cache.metrics({ app: 'say "hi"' });

    expect(text).toContain('# TYPE breakwater_batch_failures_total counter\n');
    expect(text).toContain('batch_failures_total{keyspace="rates",work="rebuild",app="say \\"hi\\""} 1\n');
    expect(register.getMetricsAsArray()).toEqual([]);
  });
});

describe('the trace', () => {
  it('tells a viewer who asks where each keyspace was read from, and is in nobody else’s response', async () => {
    const { serve } = await watchedBlog({ trace: (context) => context.tracing });
    const post = await serve({ context: ({ req }) => ({ tracing: 'x-trace' in req.headers }) });
    const query = '{ authors(ids: [1, 2]) { id } }';
    const traceOf = async () => (await post(query, 1, { 'x-trace': '1' })).extensions.cache.trace;

    expect(await traceOf()).toEqual({ 'Author.id': { keys: { database: 2 }, ms: expect.any(Number) } });
    expect(await post(query, 6)).not.toHaveProperty('extensions');
    expect((await traceOf())['Author.id'].keys).toEqual({ near: 2 });
    expect(await post(query)).not.toHaveProperty('extensions');
  });
});
