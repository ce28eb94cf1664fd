import { systemRuntime } from '../../src/cache/runtime';
import { Author } from '../fixtures/blog';
import { isHousekeeping, until } from '../support';
import { seriesOf, watchedBlog } from './watched-blog';

const rename = (database, id, handle) =>
  database.query('UPDATE authors SET handle = $2 WHERE id = $1', [id, handle]);

/** A new process, whose Redis holds a wrong handle for author 1. */
async function withPlantedEntry(options = {}) {
  const first = await watchedBlog();
  await first.handle(1);
  await first.corrupt('author1', 'planted');
  return watchedBlog({ database: first.database, prefix: first.prefix, ...options });
}

describe('off', () => {
  it('answers from the database, in batches, and stores nothing', async () => {
    const { cache, settled, selects } = await watchedBlog();
    cache.setMode('off');

    for (let round = 0; round < 2; round++) {
      const { authors } = await settled('{ authors(ids: [2, 404, 1, 2]) { handle } }');
      expect(authors.map((author) => author?.handle)).toEqual(['author2', undefined, 'author1', 'author2']);
      expect(selects()).toHaveLength(1);
    }
    expect(await cache.inspect(Author, 1)).toMatchObject({ near: null, redis: null });
    expect(cache.stats().keyspaces['Author.id'].reads).toMatchObject({ database: 8, near: 0, filter: 0 });
  });

  it('serves nothing stale when it is turned on again: no row, list, computed value, absence or kept response', async () => {
    const { cache, database, serve } = await watchedBlog();
    const post = await serve();
    const page = '{ author(id: 1) { handle likes posts { title } } }';
    const newcomer = '{ author(id: 6) { handle } }';
    await post(page, 6);
    await post(newcomer, 6);
    expect(cache.stats().responses.kept).toBeGreaterThan(0);

    cache.setMode('off');
    await database.query(`
      UPDATE authors SET handle = 'renamed' WHERE id = 1;
      DELETE FROM posts WHERE id = 1;
      INSERT INTO authors (id, handle) VALUES (6, 'new')`);
    const expected = { author: { handle: 'renamed', likes: 2, posts: [{ title: 'post2' }] } };
    expect((await post(page)).data).toEqual(expected);
    await cache.flush();
    cache.setMode('on');

    expect((await post(page)).data).toEqual(expected);
    expect((await post(newcomer)).data).toEqual({ author: { handle: 'new' } });
  });

  it('goes on relaying writes to Redis', async () => {
    const { cache, database, handle } = await watchedBlog();
    await handle(1);
    cache.setMode('off');
    expect((await cache.inspect(Author, 1)).redis).not.toBeNull();

    await rename(database, 1, 'renamed');
    await cache.flush();

    expect(await cache.inspect(Author, 1)).toMatchObject({ near: null, redis: null });
  });

  it('can be warmed before it is turned on', async () => {
    const { cache, handle, selects } = await watchedBlog();
    cache.setMode('off');
    await cache.warm(Author);
    cache.setMode('on');
    selects();

    expect(await handle(3)).toBe('author3');
    expect(selects()).toEqual([]);
  });

  it('refuses a mode that does not exist', async () => {
    const { cache } = await watchedBlog();

    expect(() => cache.setMode('of')).toThrow('The mode must be one of on, shadow, off, not of.');
    expect(cache.stats().mode).toBe('on');
  });
});

describe('shadow', () => {
  it('answers from the database, and compares what would have been a hit: rows, lists and absences', async () => {
    const { cache, settled, selects } = await watchedBlog();
    const query = '{ author(id: 1) { posts { title } } ghost: author(id: 404) { id } }';
    cache.setMode('shadow');
    expect(cache.stats().consistency).toEqual({ matched: 0, differed: 0, ratio: null });
    await settled(query);
    const { matched } = cache.stats().consistency;
    selects();

    await settled(query);

    expect(selects()).toHaveLength(2);
    expect(cache.stats().consistency).toEqual({ matched: matched + 3, differed: 0, ratio: 1 });
    expect(cache.stats().keyspaces['Author.id'].reads).toMatchObject({ database: 4, near: 0 });
  });

  it('never serves a planted entry, counts it once, and repairs it', async () => {
    const { cache, handle, events } = await withPlantedEntry();
    cache.setMode('shadow');

    expect([await handle(1), await handle(1), await handle(1)]).toEqual(['author1', 'author1', 'author1']);

    expect(cache.stats().consistency).toEqual({ matched: 1, differed: 1, ratio: 0.5 });
    expect(events).toEqual([
      { type: 'mismatch', message: 'A cached value of Author.id differed from the database' },
    ]);
    cache.setMode('on');
    expect(await handle(1)).toBe('author1');
  });
});

describe('sampling', () => {
  it('catches a planted entry, repairs it for every process, and reports the measured consistency', async () => {
    const { cache, handle, database, prefix } = await withPlantedEntry({ sample: 1 });
    const other = await watchedBlog({ database, prefix });
    expect(await other.handle(1)).toBe('planted');

    expect(await handle(1)).toBe('planted');

    expect(await other.handle(1)).toBe('author1');
    for (let i = 0; i < 3; i++) expect(await handle(1)).toBe('author1');
    expect(seriesOf(await cache.metrics())).toMatchObject({
      'breakwater_audits_total{keyspace="Author.id",result="differed"}': 1,
      'breakwater_audits_total{keyspace="Author.id",result="matched"}': 3,
      breakwater_consistency_ratio: 0.75,
    });
  });

  it('compares its share of requests, kept responses too, and counts and charges each read once', async () => {
    let draws = 0;
    const admit = jest.fn();
    const runtime = { ...systemRuntime, random: () => (draws++ % 4) / 4 };
    const { cache, serve, selects } = await watchedBlog({ sample: 0.25, runtime, admit });
    const post = await serve();

    for (let i = 0; i < 20; i++) await post('{ author(id: 1) { id } }').finally(() => cache.idle());

    const { consistency, keyspaces, keptReads } = cache.stats();
    // The first sampled request was a miss, so there was nothing to compare.
    expect(consistency).toMatchObject({ matched: 4, differed: 0 });
    expect(selects()).toHaveLength(1 + 4);
    expect(keptReads).toBeGreaterThan(0);
    expect(keyspaces['Author.id'].reads).toMatchObject({ database: 1, waited: 0, near: 19 - keptReads });
    expect(admit).toHaveBeenCalledTimes(1);
  });
});

describe.each([
  ['shadow', 'shadow', {}],
  ['sampling', 'on', { sample: 1 }],
])('%s, with a write that races the comparison', (_, mode, options) => {
  it('does not count a hit that the log had yet to invalidate', async () => {
    // In so long a window, the hit is served without a poll, and only the re-check can learn of the write.
    const { cache, database, query, proxy, events } = await watchedBlog({ window: 60_000, ...options });
    await cache.warm(Author);
    await cache.idle();
    cache.setMode(mode);
    const release = proxy.hold(isHousekeeping);
    await rename(database, 1, 'renamed');
    const before = proxy.rowSelects().length;

    const { author } = await query('{ author(id: 1) { handle } }');
    await until(() => proxy.rowSelects().length > before);
    release();
    await cache.idle();

    expect(author.handle).toBe(mode === 'on' ? 'author1' : 'renamed');
    expect(cache.stats().consistency).toMatchObject({ matched: 0, differed: 0 });
    expect(events).toEqual([]);
  });
});
