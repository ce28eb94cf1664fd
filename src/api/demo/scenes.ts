import { isDeepStrictEqual } from 'node:util';
import type { CacheStats, Origin } from '../../index';
import { formatCount } from '../commands/progress';
import type { Services } from '../open-cache';
import { OutsideWriter, WINDOW_MS } from './outside-writer';
import { HOT_SHOP, killRedis, type Stage, TTL_SECONDS } from './stage';
import { PER_SECOND, type Question, REQUESTS } from './traffic';

/** One pass through a scene. The cache-off and cache-on passes follow the same script. */
export interface Script {
  ask(index: number): Question;
  /** What happens just before a request, and is not waited for. */
  meanwhile?(index: number): Promise<void> | undefined;
  /** What the cache did, from its own counters. */
  moral(stats: CacheStats): string;
}

export interface Scene {
  title: string;
  plot: string;
  needsRedis?: true;
  /** Reads the right answers straight from the database. */
  script(stage: Stage, server: Services): Promise<Script>;
}

const AVALANCHE = { shops: 100, perRequest: 20 };
const WRITE_EVERY_MS = 100;

const exactly = (query: string, variables: object, expected: unknown): Question => ({
  query,
  variables,
  isRight: (data) => isDeepStrictEqual(data, expected),
});

const reads = (stats: CacheStats, keyspace: string, origin: Origin) =>
  formatCount(stats.keyspaces[keyspace]?.reads[origin] ?? 0);

const penetration: Scene = {
  title: 'Penetration',
  plot: 'every request asks for a new id that no shop has',
  script: async () => ({
    ask: (index) =>
      exactly('query ($id: ID!) { shop(id: $id) { name } }', { id: 1e6 + index * 7919 }, { shop: null }),
    moral: (stats) => `The Bloom filter turned ${reads(stats, 'Shop.id', 'filter')} ids away.`,
  }),
};

const breakdown: Scene = {
  title: 'Breakdown',
  plot: `one hot rating, over ${formatCount(HOT_SHOP.reviews)} reviews, expires every ${TTL_SECONDS} s`,
  async script({ pool }) {
    const { id } = HOT_SHOP;
    const sql = 'SELECT count(*)::int, avg(rating)::float8 average FROM reviews WHERE shop_id = $1';
    const [rating] = (await pool.query<object>(sql, [id])).rows;
    const query = 'query ($id: ID!) { shop(id: $id) { rating { count average } } }';
    return {
      ask: () => exactly(query, { id }, { shop: { rating } }),
      moral({ keyspaces }) {
        const { rebuild = 0, refresh = 0 } = keyspaces['Shop.rating()']?.batches ?? {};
        return `Times the rating was computed: ${rebuild} with readers waiting, ${refresh} behind their backs.`;
      },
    };
  },
};

const avalanche: Scene = {
  title: 'Avalanche',
  plot: `${AVALANCHE.shops} shops, read ${AVALANCHE.perRequest} at a time, expire together every ${TTL_SECONDS} s`,
  async script({ pool }) {
    const sql = 'SELECT id, name FROM shops ORDER BY id LIMIT $1';
    const { rows } = await pool.query<{ id: string }>(sql, [AVALANCHE.shops]);
    return {
      ask(index) {
        const first = (index * 23) % rows.length;
        const shops = [...rows, ...rows].slice(first, first + AVALANCHE.perRequest);
        const ids = shops.map(({ id }) => id);
        return exactly('query ($ids: [ID!]!) { shops(ids: $ids) { id name } }', { ids }, { shops });
      },
      moral: (stats) =>
        `${reads(stats, 'Shop.id', 'lapsed')} reads of lapsed rows were served at once, and refreshed behind.`,
    };
  },
};

async function writeFromOutside({ pool }: Stage): Promise<Required<Script>> {
  const writer = new OutsideWriter(pool);
  await writer.write();
  return {
    ask: () => writer.ask(),
    meanwhile: (index) => (index % ((PER_SECOND * WRITE_EVERY_MS) / 1000) === 0 ? writer.write() : undefined),
    moral: () =>
      `${writer.renames} renames. A name replaced over ${WINDOW_MS} ms before a request counts as wrong.`,
  };
}

const outsideWrite: Scene = {
  title: 'A write from outside',
  plot: `raw SQL renames a hot shop every ${WRITE_EVERY_MS} ms`,
  script: writeFromOutside,
};

const redisDies: Scene = {
  title: 'Redis dies',
  plot: 'the same renames, and kill -9 for Redis halfway through',
  needsRedis: true,
  async script(stage, server) {
    const script = await writeFromOutside(stage);
    return {
      ...script,
      async meanwhile(index) {
        await Promise.all([script.meanwhile(index), index === REQUESTS / 2 && killRedis(server)]);
      },
      moral: ({ redis }) => `At the end the cache reports Redis as ${redis}.`,
    };
  },
};

export const SCENES = [penetration, breakdown, avalanche, outsideWrite, redisDies] as const;
