import { Author, blogDatabase, openBlog } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { gate, isRowSelect, until } from '../support';

const range = (count) => Array.from({ length: count }, (_, i) => i + 1);

async function open(options = {}, rows = {}) {
  const { runtime, jump } = jumpingClock();
  const blog = await openBlog(await blogDatabase(rows), { runtime, ...options });
  return { ...blog, jump };
}

describe('a lapsed key', () => {
  it('is served at once under LOGICAL, and refreshed once behind its readers', async () => {
    const { cache, jump } = await open();
    const replies = [Promise.resolve(['first']), gate()];
    const batch = jest.fn(() => (batch.mock.calls.length === 1 ? replies[0] : replies[1].opened));
    const quotes = cache.define('quotes', batch, { strategy: 'LOGICAL', ttl: 60 });
    await quotes.load(1);
    jump(61);

    expect(await Promise.all(range(20).map(() => quotes.load(1)))).toEqual(Array(20).fill('first'));
    replies[1].open(['second']);
    await cache.idle();

    expect(await quotes.load(1)).toBe('second');
    expect(batch).toHaveBeenCalledTimes(2);
  });

  it.each(['MUTEX', 'PASS_THROUGH'])('is loaded again before it is served under %s', async (strategy) => {
    const { cache, jump } = await open();
    let version = 0;
    const quotes = cache.define('quotes', async () => [++version], { strategy, ttl: 60 });
    await quotes.load(1);

    jump(53);
    expect(await quotes.load(1)).toBe(1);
    jump(8);
    expect(await quotes.load(1)).toBe(2);
  });

  it('is served while refreshes fail, with backoff, and is an error past maxStale', async () => {
    const onEvent = jest.fn();
    const { cache, jump } = await open({ onEvent });
    const batch = jest.fn().mockResolvedValueOnce(['held']).mockRejectedValue(new Error('down'));
    const quotes = cache.define('quotes', batch, { strategy: 'LOGICAL', ttl: 60, maxStale: 3600 });
    const readAndSettle = async () => [await quotes.load(1), await cache.idle()][0];
    await readAndSettle();

    for (let failures = 0; failures < 8; failures++) {
      jump(61);
      expect(await readAndSettle()).toBe('held');
    }
    expect(batch).toHaveBeenCalledTimes(9);
    jump(5);
    expect(await readAndSettle()).toBe('held');
    expect(batch).toHaveBeenCalledTimes(9);
    expect(onEvent).toHaveBeenCalledWith({
      type: 'refresh-failed',
      message: expect.stringContaining('quotes'),
    });

    jump(3600);
    await expect(quotes.load(1)).rejects.toThrow('down');
  });

  it('is served under LOGICAL when it is an empty list, long after a sentinel would have gone', async () => {
    const { cache, jump } = await open({}, { postsEach: 0 });
    const posts = cache.loaders().relation(Author, 'posts', { strategy: 'LOGICAL' });
    await posts.load(1);
    jump(3600);

    expect(await posts.load(1)).toEqual([]);
    expect(cache.stats().keyspaces['Post.authorId:rows'].reads).toMatchObject({ database: 1, lapsed: 1 });
  });

  it('lapses somewhere in the last tenth of its ttl, so keys that were loaded together do not lapse together', async () => {
    const { cache, jump } = await open();
    let loaded = 0;
    const quotes = cache.define('quotes', async (keys) => ((loaded += keys.length), keys), { ttl: 10_000 });
    const reloadedAfter = async (seconds) => {
      jump(seconds);
      loaded = 0;
      await quotes.loadMany(range(1000));
      return loaded;
    };
    await reloadedAfter(0);

    const [early, half, rest] = [
      await reloadedAfter(8900),
      await reloadedAfter(600),
      await reloadedAfter(500),
    ];

    expect(early).toBe(0);
    expect(Math.abs(half - 500)).toBeLessThan(100);
    expect(half + rest).toBe(1000);
  });

  it('bounds the refreshes of 100,000 keys against a stalled database, and leaves readers a connection', async () => {
    const { cache, jump, proxy } = await open(
      { redis: null, memory: 2 ** 28 },
      { authors: 100_001, postsEach: 0 },
    );
    const authors = cache.loaders().entity(Author, 'id', { strategy: 'LOGICAL' });
    await authors.loadMany(range(100_000));
    jump(3600);
    proxy.forget();
    const release = proxy.hold((sql) => isRowSelect(sql) && sql.includes('"id" = ANY'));

    expect((await authors.loadMany(range(100_000))).filter(Boolean)).toHaveLength(100_000);
    await until(() => proxy.rowSelects().length >= 2);
    expect(await cache.loaders().entity(Author, 'handle').load('author100001')).toMatchObject({
      id: 100_001,
    });
    expect(proxy.rowSelects()).toHaveLength(3);

    release();
    await cache.idle();
    // What was running, and the 10,000 keys that may queue. The others are refreshed when they are next read.
    expect(proxy.rowSelects().length).toBeLessThanOrEqual(13);
  });
});
