import { BloomFilter } from '../../src/cache/bloom';
import { Author, blogDatabase, openBlog } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { connectRedis, isKeyScan, until } from '../support';

const range = (from, count) => Array.from({ length: count }, (_, i) => from + i);
const authors = (blog) => blog.cache.loaders().entity(Author);
const filterOf = (blog) => blog.cache.stats().keyspaces['Author.id'].filter;
const insert = (database, from, count = 1) =>
  database.query(
    `INSERT INTO authors (id, handle) SELECT n, 'author' || n FROM generate_series(${from}, ${from + count - 1}) n`,
  );

describe('BloomFilter', () => {
  it.each([
    ['sequential ids', (n) => String(n)],
    ['text with a long common start', (n) => `https://example.org/shops/${n}`],
  ])('holds every key, and lets about 1 in 1,000 others through when full, for %s', (_, keyOf) => {
    const bloom = new BloomFilter(100_000);
    const keys = range(1, 100_000).map(keyOf);
    keys.forEach((key) => bloom.add(key));

    expect(keys.filter((key) => !bloom.has(key))).toEqual([]);
    expect(range(100_001, 200_000).filter((n) => bloom.has(keyOf(n))).length).toBeLessThan(260);
  });
});

describe('the filter of a table', () => {
  it('finds an id that was absent, on another process, once it is inserted', async () => {
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database), await openBlog(database)];
    expect(await authors(b).load(6)).toBeNull();
    expect(b.selects()).toEqual([]);

    await a.dataSource.getRepository(Author).insert({ id: 6, handle: 'six' });
    await a.cache.flush();

    expect(await authors(b).load(6)).toMatchObject({ handle: 'six' });
  });

  it('asks neither Redis nor the database for no ids, or for ids that it rejects', async () => {
    const redis = connectRedis();
    const blog = await openBlog(await blogDatabase(), { redis });
    const sent = jest.spyOn(redis, 'sendCommand');

    expect(await authors(blog).loadMany([])).toEqual([]);
    expect(await authors(blog).loadMany([404, 405, 'abc'])).toEqual([null, null, null]);

    expect(sent).not.toHaveBeenCalled();
    expect(blog.selects()).toEqual([]);
  });

  it('leaves a deleted id to a sentinel, which serves every process until nullTtl', async () => {
    const { runtime, jump } = jumpingClock();
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database, { runtime }), await openBlog(database, { runtime })];
    await database.query('DELETE FROM authors WHERE id = 1');
    await a.cache.flush();

    expect([await authors(a).load(1), await authors(a).load(1), await authors(b).load(1)]).toEqual([
      null,
      null,
      null,
    ]);
    expect([a.selects().length, b.selects().length]).toEqual([1, 0]);
    jump(121);
    await authors(b).load(1);
    expect(b.selects()).toHaveLength(1);
  });

  it('lets every id through while it is built, and holds the rows that its scan missed', async () => {
    const database = await blogDatabase({ postsEach: 0 });
    const blog = await openBlog(database);
    blog.proxy.forget();
    const isLastPage = (sql) => isKeyScan(sql) && sql.includes('authors') && sql.includes('t."id" > $1');
    const release = blog.proxy.hold(isLastPage);
    await blog.cache.invalidate(Author);
    await until(async () => (await authors(blog).load(1)) && blog.proxy.statements.some(isLastPage));

    await insert(database, -5, 2);
    await blog.cache.flush();
    expect(await authors(blog).load(-5)).not.toBeNull();
    expect(filterOf(blog)).toBeNull();
    release();
    await blog.cache.idle();

    expect(filterOf(blog)).not.toBeNull();
    expect(await authors(blog).load(-4)).not.toBeNull();
  });

  it('hides no row while the table grows past it, bit by bit and in bulk, and keeps its error rate', async () => {
    const database = await blogDatabase({ authors: 1000, postsEach: 0 });
    const blog = await openBlog(database);
    let next = 1001;

    for (const count of [400, 400, 400, 400, 12_000, 1, 1500, 1500]) {
      await insert(database, next, count);
      await blog.cache.flush();
      expect(await authors(blog).loadMany(range(next, count))).not.toContain(null);
      next += count;
    }
    await blog.cache.idle();

    expect(filterOf(blog).capacity).toBeGreaterThanOrEqual(next - 1);
    const before = blog.cache.stats().keyspaces['Author.id'].reads.filter;
    await authors(blog).loadMany(range(1_000_000, 20_000));
    expect(blog.cache.stats().keyspaces['Author.id'].reads.filter - before).toBeGreaterThan(19_960);
  });

  it('is taken from Redis by a later process, with the rows written since', async () => {
    const database = await blogDatabase();
    const first = await openBlog(database);
    await insert(database, 6);
    await first.cache.flush();

    const second = await openBlog(database);

    expect(second.proxy.statements.filter(isKeyScan)).toEqual([]);
    expect(await second.cache.inspect(Author, 404)).toMatchObject({ filter: 'absent' });
    expect(await authors(second).load(6)).not.toBeNull();
  });

  it.each([
    ['is missing', (redis, key) => redis.del(key)],
    [
      'has lost its bits',
      async (redis, key) =>
        redis.set(
          key,
          (await redis.get(key)).replace(/[^|]+$/, (bits) => 'A'.repeat(bits.length)),
        ),
    ],
  ])('is scanned again if a part in Redis %s', async (damage, harm) => {
    const [database, redis, prefix] = [await blogDatabase(), connectRedis(), damage.replaceAll(' ', '-')];
    await openBlog(database, { prefix });
    const parts = (await redis.keys(`${prefix}:*authors:id/filter:*`)).filter(
      (key) => !key.endsWith(':head'),
    );
    expect(parts).toHaveLength(1);
    await harm(redis, parts[0]);

    const second = await openBlog(database, { prefix });

    expect(second.proxy.statements.filter(isKeyScan)).not.toEqual([]);
    expect(await authors(second).loadMany(range(1, 5))).not.toContain(null);
  });
});
