// The part of the shop API that the workloads use. A rival supplies `load` and `forgetShop` in its context.
import { updateShop } from './sql.js';

export const TTL_SECONDS = 1800;
export const CACHE_ENTRIES = Number(process.env.CACHE_ENTRIES ?? 200_000);

export const typeDefs = `
  type Query { shop(id: ID!): Shop  shops(ids: [ID!]!): [Shop]!  shopType(id: ID!): ShopType  me: User }
  type Mutation { updateShop(id: ID!, input: ShopPatch!): Shop }
  input ShopPatch { avgPrice: Int }
  type ShopType { id: ID!  name: String!  sort: Int!  shops(first: Int = 20): ShopConnection! }
  type Shop {
    id: ID!  name: String!  area: String  address: String!  avgPrice: Int  score: Float!  openHours: String
    type: ShopType!  vouchers: [Voucher!]!  reviews(first: Int = 10): ReviewConnection!  rating: RatingSummary!
  }
  type ShopConnection { nodes: [Shop!]! }
  type ReviewConnection { nodes: [Review!]! }
  type RatingSummary { count: Int!  average: Float }
  type Voucher { id: ID!  title: String!  payValue: Int!  actualValue: Int! }
  type Review { id: ID!  rating: Int!  content: String!  author: User! }
  type User { id: ID!  nickname: String! }
`;

const review = {
  id: '12345',
  rating: 4,
  content: 'Very good. Review 12345.',
  author: { id: '123', nickname: 'user123' },
};

/** As large as a seeded shop. */
export const SAMPLE_SHOP = {
  id: '1234',
  name: 'Bakery 1234',
  area: 'Old Town',
  address: '59 Street 71',
  avgPrice: 3600,
  score: 4.7,
  type: { id: '3', name: 'Bakery' },
  vouchers: Array(2).fill({ id: '2468', title: 'Pay 40 and get 50', payValue: 4000 }),
  reviews: { nodes: Array(5).fill(review) },
};

const connection = (list, first) => list.then((rows) => ({ nodes: rows.slice(0, first) }));

export const resolvers = {
  Query: {
    shop: (_, { id }, { load }) => load.shop(id),
    shops: (_, { ids }, { load }) => Promise.all(ids.map((id) => load.shop(id))),
    shopType: (_, { id }, { load }) => load.type(id),
    me: (_, __, { load, viewer }) => (viewer ? load.user(viewer.sub) : null),
  },
  Mutation: {
    async updateShop(_, { id, input }, { forgetShop }) {
      const shop = await updateShop(id, input);
      await forgetShop?.(id);
      return shop;
    },
  },
  ShopType: { shops: (type, { first }, { load }) => connection(load.shopsOfType(type.id), first) },
  Shop: {
    type: (shop, _, { load }) => load.type(shop.typeId),
    vouchers: (shop, _, { load }) => load.vouchers(shop.id),
    reviews: (shop, { first }, { load }) => connection(load.reviews(shop.id), first),
    rating: (shop, _, { load }) => load.rating(shop.id),
  },
  Review: { author: (review, _, { load }) => load.user(review.userId) },
};
