// Calls one cache with no HTTP and no GraphQL: node direct-caller.js breakwater|bentoCache|dedupeCache memory|redis
import { WIDE_COLUMNS } from './direct-tables.js';

const [kind, tier] = process.argv.slice(2);

async function breakwater() {
  const { entity, openCache } = await import('../ours/library.js');
  const text = { type: 'text' };
  const toShelf = { owner: { type: 'many-to-one', target: 'Shelf', joinColumn: { name: 'shelf' } } };
  const toItems = (target) => ({ type: 'one-to-many', target, inverseSide: 'owner' });
  const rows = {
    item: entity('Item', 'items', { name: text, value: { type: 'int' } }),
    wide: entity('Wide', 'wide_items', Object.fromEntries(WIDE_COLUMNS.map((name) => [name, text]))),
  };
  const Shelf = entity('Shelf', 'shelves', {}, { short: toItems('short'), long: toItems('long') });
  const lists = ['short', 'long'].map((name) =>
    entity(name, `${name}_items`, { shelf: { type: 'bigint' }, name: text }, toShelf),
  );
  // No row fits in the smallest near tier.
  const { cache } = await openCache(
    [...Object.values(rows), Shelf, ...lists],
    tier === 'redis' ? { memory: 1024, prefix: tier } : {},
  );

  // A new context for each call, as each request has.
  const loader = (source) =>
    rows[source] ? cache.loaders({}).entity(rows[source]) : cache.loaders({}).relation(Shelf, source);
  return {
    load: (source, id) => loader(source).load(id),
    loadMany: (source, ids) => loader(source).loadMany(ids),
    warm: (source, ids) => cache.warm(rows[source], ids),
    idle: () => cache.idle(),
  };
}

async function rival() {
  const { sharedLoaders } = await import('../rivals/sql.js');
  const list = (table) => ({
    text: `SELECT * FROM ${table} WHERE shelf = ANY($1) ORDER BY id`,
    listBy: 'shelf',
  });
  const loaders = sharedLoaders({
    item: { text: 'SELECT * FROM items WHERE id = ANY($1)' },
    wide: { text: 'SELECT * FROM wide_items WHERE id = ANY($1)' },
    short: list('short_items'),
    long: list('long_items'),
  });
  const { load } = await (
    await import('../rivals/row-caches.js')
  )[kind](loaders, { memory: tier === 'memory' });
  const loadMany = (source, ids) => Promise.all(ids.map((id) => load[source](id)));
  return { load: (source, id) => load[source](id), loadMany, warm: loadMany };
}

const cache = await (kind === 'breakwater' ? breakwater() : rival());
const idsFrom = (first, count) => Array.from({ length: count }, (_, i) => `${first + i}`);

Object.assign(globalThis.benchCommands, {
  /** Loads every id, and answers with a few of the rows. */
  async fill({ source, first, count }) {
    const rows = [];
    for (let done = 0; done < count; done += 1000) {
      rows.push(...(await cache.loadMany(source, idsFrom(first + done, Math.min(1000, count - done)))));
    }
    await cache.idle?.();
    return [rows[0], rows[count >> 1], rows.at(-1)];
  },

  /** One call after another, each for the next `size` ids. With `once` it stops at the last id, else it starts over. */
  async time({ source, method, size, first, count, once, seconds }) {
    const starts = Array.from({ length: Math.floor(count / size) }, (_, i) => first + i * size);
    const inputs = starts.map((start) => (method === 'load' ? `${start}` : idsFrom(start, size)));
    const began = performance.now();
    let calls = 0;
    let elapsed = 0;
    while (elapsed < seconds && !(once && calls === inputs.length)) {
      await cache[method](source, inputs[calls++ % inputs.length]);
      elapsed = (performance.now() - began) / 1000;
    }
    await cache.idle?.();
    return { keys: calls * size, rps: (calls * size) / elapsed };
  },
});
console.log(JSON.stringify({ msg: 'ready' }));
