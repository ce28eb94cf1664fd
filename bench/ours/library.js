// The library through its public exports, on DATABASE_URL and REDIS_URL.
import { fromProject } from '../harness/project.js';

const { createCache, typeormSource } = fromProject('breakwater');
const { Redis } = fromProject('ioredis');
const { DataSource, EntitySchema } = fromProject('typeorm');

/** An entity class with a bigint `id`. Plain JavaScript has no decorators, so its mapping rides on `schema`. */
export function entity(name, tableName, columns, relations) {
  const { [name]: target } = { [name]: class {} };
  const id = { type: 'bigint', primary: true };
  target.schema = new EntitySchema({ name, target, tableName, columns: { id, ...columns }, relations });
  return target;
}

export async function openCache(entities, { env = process.env, capture = 'install', ...options } = {}) {
  const classes = entities.map((item) => item.entity ?? item);
  const dataSource = new DataSource({
    type: 'postgres',
    url: env.DATABASE_URL,
    entities: classes.map((item) => item.schema ?? item),
  });
  await dataSource.initialize();
  const redis = env.REDIS_URL ? new Redis(env.REDIS_URL) : undefined;
  const cache = await createCache({
    source: typeormSource(dataSource, { entities, capture }),
    redis,
    ...options,
  });

  async function close() {
    await cache.close();
    redis?.disconnect();
    await dataSource.destroy();
  }
  return { cache, classes, close };
}

/** The same, on the shop API's own entities. */
export function openShopCache(env) {
  const { Review, Shop, ShopType, User, Voucher } = fromProject('./dist/src/api/database/entities.js');
  return openCache([ShopType, Shop, Voucher, Review, { entity: User, omit: ['email'] }], {
    env,
    capture: 'verify',
  });
}

/** Voids all that any process has cached from a shop database. */
export async function invalidateShops(DATABASE_URL) {
  const { cache, classes, close } = await openShopCache({ DATABASE_URL });
  for (const item of classes) await cache.invalidate(item);
  await close();
}
