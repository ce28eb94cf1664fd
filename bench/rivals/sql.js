// The SQL under every rival: one prepared statement a batch, on the bare pg driver.
import DataLoader from 'dataloader';
import pg from 'pg';

const SHOP = `id, type_id AS "typeId", name, area, address, avg_price AS "avgPrice", score,
  open_hours AS "openHours", created_at AS "createdAt", updated_at AS "updatedAt"`;
const REVIEW = 'id, shop_id AS "shopId", user_id AS "userId", rating, content, created_at AS "createdAt"';
const VOUCHER = 'id, shop_id AS "shopId", title, pay_value AS "payValue", actual_value AS "actualValue"';
const LONGEST_LIST = 100;

const firstOfEach = (columns, table, parent, order) => `SELECT page.* FROM unnest($1::bigint[]) parent,
  LATERAL (SELECT ${columns} FROM ${table} WHERE ${parent} = parent ORDER BY ${order} LIMIT ${LONGEST_LIST}) page`;

const SHOP_SOURCES = {
  shop: { text: `SELECT ${SHOP} FROM shops WHERE id = ANY($1)` },
  type: { text: 'SELECT id, name, sort FROM shop_types WHERE id = ANY($1)' },
  user: { text: 'SELECT id, nickname, email FROM users WHERE id = ANY($1)' },
  vouchers: { text: `SELECT ${VOUCHER} FROM vouchers WHERE shop_id = ANY($1) ORDER BY id`, listBy: 'shopId' },
  reviews: { text: firstOfEach(REVIEW, 'reviews', 'shop_id', 'id DESC'), listBy: 'shopId' },
  shopsOfType: { text: firstOfEach(SHOP, 'shops', 'type_id', 'id'), listBy: 'typeId' },
  rating: {
    text: `SELECT shop_id AS id, count(*)::int AS count, avg(rating)::float8 AS average
      FROM reviews WHERE shop_id = ANY($1) GROUP BY shop_id`,
  },
};

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 10, idleTimeoutMillis: 0 });

// DataLoader's own schedule ends a batch with the current tick. setImmediate also gathers the other sockets' requests.
const schedule = process.env.BATCH_ACROSS_REQUESTS ? { batchScheduleFn: (run) => setImmediate(run) } : {};

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

function batchFunction({ text, listBy }, name) {
  return async (ids) => {
    const { rows } = await pool.query({ name, text, values: [ids] });
    if (!listBy) {
      const byId = new Map(rows.map((row) => [row.id, row]));
      return ids.map((id) => byId.get(id) ?? null);
    }
    const lists = new Map(ids.map((id) => [id, []]));
    for (const row of rows) lists.get(row[listBy]).push(row);
    return ids.map((id) => lists.get(id));
  };
}

/** Process-wide `(id) => Promise` functions that batch and remember nothing: what a cache calls on a miss. */
export function sharedLoaders(sources = SHOP_SOURCES) {
  return mapValues(sources, (source, name) => {
    const loader = new DataLoader(batchFunction(source, name), { cache: false, ...schedule });
    return (id) => loader.load(id);
  });
}

const shopBatches = mapValues(SHOP_SOURCES, batchFunction);

/** The same functions for one request, each on a DataLoader that is made at its first use. */
export function requestLoaders() {
  return mapValues(shopBatches, (batch) => {
    let loader;
    return (id) => (loader ??= new DataLoader(batch)).load(id);
  });
}

export async function updateShop(id, { avgPrice }) {
  const text = `UPDATE shops SET avg_price = $2, updated_at = now() WHERE id = $1 RETURNING ${SHOP}`;
  const { rows } = await pool.query({ name: 'updateShop', text, values: [id, avgPrice] });
  return rows[0] ?? null;
}
