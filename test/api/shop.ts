import { seededDatabase, startApi, startProxy } from '../support';

/** The API on a seeded database, with a proxy between them that sees every statement. */
export async function startShop(settings = {}, options = {}) {
  const database = await seededDatabase();
  const proxy = await startProxy(database.url);
  const api = await startApi({ DATABASE_URL: proxy.url, ...settings }, options);

  /** Changes when any row does. */
  const fingerprint = () =>
    Promise.all(
      ['shops', 'vouchers', 'reviews'].map((table) =>
        database.query(`SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM ${table} t`),
      ),
    );

  /** The response, and the row reads that it took. */
  async function traced(...args: Parameters<typeof api.request>) {
    proxy.forget();
    return { ...(await api.request(...args)), selects: proxy.rowSelects() };
  }

  /** Sends a query often enough for it to be compiled and its response kept. */
  async function warm(...args: Parameters<typeof api.request>) {
    for (let i = 0; i < 12; i++) await api.data(...args);
  }

  return { ...api, database, proxy, fingerprint, traced, warm };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;

export const codeOf = (response) => response.errors?.[0].extensions.code;

export const range = (from: number, count: number) => Array.from({ length: count }, (_, i) => from + i);

export const SHOP_NAME = 'query ($id: ID!) { shop(id: $id) { name } }';
export const SHOP_IDS = 'query ($ids: [ID!]!) { shops(ids: $ids) { id } }';

export const mutations = {
  createShop: 'mutation ($input: NewShop!) { createShop(input: $input) { id name area score type { id } } }',
  updateShop: 'mutation ($id: ID!, $input: ShopPatch!) { updateShop(id: $id, input: $input) { name area } }',
  deleteShop: 'mutation ($id: ID!) { deleteShop(id: $id) }',
  createVoucher: 'mutation ($input: NewVoucher!) { createVoucher(input: $input) { id shop { id } } }',
  updateVoucher:
    'mutation ($id: ID!, $input: VoucherPatch!) { updateVoucher(id: $id, input: $input) { title } }',
  deleteVoucher: 'mutation ($id: ID!) { deleteVoucher(id: $id) }',
  createReview: 'mutation ($input: NewReview!) { createReview(input: $input) { id content author { id } } }',
  deleteReview: 'mutation ($id: ID!) { deleteReview(id: $id) }',
};

export const newShop = { name: 'New', address: '1 Street 1', typeId: 2 };
export const newVoucher = { shopId: 3, title: 'Half price', payValue: 100, actualValue: 200 };
export const newReview = { shopId: 3, rating: 4, content: 'Fine.' };
