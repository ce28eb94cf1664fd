import { Author, blogDatabase, openBlog } from '../fixtures/blog';
import { jumpingClock } from '../fixtures/clock';
import { connectRedis, gate, isRowSelect, until } from '../support';

const authors = (blog, strategy = 'MUTEX') => blog.cache.loaders().entity(Author, 'id', { strategy });
const bioOf = async (blog, strategy = 'MUTEX') => (await authors(blog, strategy).load(1))?.bio;
const rename = (database, bio) => database.query('UPDATE authors SET bio = $1 WHERE id = 1', [bio]);

/** Lets the next row SELECT run, and keeps its reply back until `release`. Later ones pass. */
function holdNextSelect(blog) {
  const before = blog.proxy.rowSelects().length;
  const answered = gate();
  const release = blog.proxy.hold((sql) => {
    const isNext = isRowSelect(sql) && blog.proxy.rowSelects().length === before + 1;
    if (isNext) answered.open();
    return isNext;
  });
  return { answered: answered.opened, release };
}

describe('a write during a load', () => {
  it.each(['MUTEX', 'PASS_THROUGH'])(
    'leaves the old row in no tier, and nobody joins the old load (%s)',
    async (strategy) => {
      const database = await blogDatabase();
      await rename(database, 'old');
      const [a, b] = [await openBlog(database), await openBlog(database)];
      const select = holdNextSelect(a);
      const first = bioOf(a, strategy);
      await select.answered;

      await rename(database, 'new');
      await a.cache.flush();
      expect(await bioOf(a, strategy)).toBe('new');
      select.release();

      expect(await first).toBe('old');
      await a.cache.idle();
      expect([await bioOf(a), await bioOf(b)]).toEqual(['new', 'new']);
      expect([a.selects().length, b.selects().length]).toEqual([2, 0]);
    },
  );

  it('does the same for a LOGICAL refresh', async () => {
    const { runtime, jump } = jumpingClock();
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database, { runtime }), await openBlog(database, { runtime })];
    await bioOf(a, 'LOGICAL');
    jump(3600);
    const select = holdNextSelect(a);
    expect(await bioOf(a, 'LOGICAL')).toBeNull();
    await select.answered;

    await rename(database, 'new');
    await a.cache.flush();
    expect(await bioOf(a, 'LOGICAL')).toBe('new');
    select.release();
    await a.cache.idle();

    expect([await bioOf(a, 'LOGICAL'), await bioOf(b, 'LOGICAL')]).toEqual(['new', 'new']);
    expect(b.selects()).toEqual([]);
  });

  it('makes a warm LOGICAL row null on the first read after it is deleted', async () => {
    const database = await blogDatabase();
    const blog = await openBlog(database);
    expect(await authors(blog, 'LOGICAL').load(1)).toMatchObject({ id: 1 });

    await database.query('DELETE FROM authors WHERE id = 1');
    await blog.cache.flush();

    expect(await authors(blog, 'LOGICAL').load(1)).toBeNull();
  });

  it('lets a waiter load for itself when the key is written while another process holds the lock', async () => {
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database), await openBlog(database)];
    const first = holdNextSelect(a);
    const loads = [bioOf(a)];
    await first.answered;
    const waiting = bioOf(b);
    await until(() => b.cache.stats().keyspaces['Author.id'].batches.lookup === 1);

    await rename(database, 'new');
    await a.cache.flush();
    loads.push(bioOf(a));

    expect(await waiting).toBe('new');
    first.release();
    expect(await Promise.all(loads)).toEqual([null, 'new']);
  });
});

describe('locks', () => {
  it('makes MUTEX wait for the holder, and PASS_THROUGH load without storing', async () => {
    const database = await blogDatabase();
    const [a, b, c] = [await openBlog(database), await openBlog(database), await openBlog(database)];
    const select = holdNextSelect(a);
    const holder = bioOf(a);
    await select.answered;

    const waiter = bioOf(b);
    await bioOf(c, 'PASS_THROUGH');
    await c.cache.idle();
    expect(await c.cache.inspect(Author, 1)).toMatchObject({ locked: true, redis: null });
    select.release();
    await Promise.all([holder, waiter]);

    expect([a, b, c].map((blog) => blog.selects().length)).toEqual([1, 0, 1]);
  });

  it('frees the lock, and stores no sentinel, when the load fails', async () => {
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database), await openBlog(database)];
    const select = holdNextSelect(a);
    const failing = bioOf(a);
    await select.answered;

    a.proxy.drop(isRowSelect);
    await expect(failing).rejects.toMatchObject({ code: 'SOURCE_UNAVAILABLE' });
    select.release();

    expect(await a.cache.inspect(Author, 1)).toMatchObject({ locked: false, near: null, redis: null });
    expect(await authors(b).load(1)).toMatchObject({ id: 1 });
  });

  it('leaves B its lock and its newer value when A outlasts its own lock', async () => {
    const database = await blogDatabase();
    const redis = connectRedis();
    const [a, b] = [
      await openBlog(database, { prefix: 'outlast' }),
      await openBlog(database, { prefix: 'outlast' }),
    ];
    const calls = [];
    const batch = () => (calls.push(gate()), calls.at(-1).opened);
    const [onA, onB] = [a, b].map(({ cache }) => cache.define('quotes', batch));
    const slow = onA.load(1);
    await until(() => calls.length === 1);

    // As Redis does when a stalled holder stops renewing.
    expect(await redis.del(await redis.keys('outlast:*lock:*quotes*'))).toBe(1);
    const fast = onB.load(1);
    await until(() => calls.length === 2);
    calls[0].open(['older']);
    await slow;
    expect(await a.cache.inspect('quotes', 1)).toMatchObject({ locked: true, redis: null });
    calls[1].open(['newer']);
    await fast;

    expect((await b.cache.inspect('quotes', 1)).redis.value).toContain('newer');
  });

  it('answers a hit in Redis while another key of its batch is still loading', async () => {
    const database = await blogDatabase();
    const [a, b] = [await openBlog(database), await openBlog(database)];
    await authors(a).load(2);
    await a.cache.idle();
    const select = holdNextSelect(b);

    const [cold, warm] = [authors(b).load(1), authors(b).load(2)];

    expect(await warm).toMatchObject({ id: 2 });
    select.release();
    expect(await cold).toMatchObject({ id: 1 });
  });

  it('asks Redis once for a whole batch, with MGET', async () => {
    const database = await blogDatabase({ authors: 50 });
    const ids = Array.from({ length: 50 }, (_, i) => i + 1);
    const a = await openBlog(database);
    await a.cache.warm(Author);
    await a.cache.idle();
    const redis = connectRedis();
    const b = await openBlog(database, { redis });
    const sent = jest.spyOn(redis, 'sendCommand');

    expect((await authors(b).loadMany(ids)).map(({ id }) => id)).toEqual(ids);

    expect(sent.mock.calls.map(([command]) => [command.name, command.args.length])).toEqual([['mget', 51]]);
    expect(b.selects()).toEqual([]);
  });
});
