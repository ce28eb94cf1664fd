// The library on the shop tables, with none of the API's guards: node serve.js apollo|handler
import { listenOn } from '../harness/http.js';
import { fromProject } from '../harness/project.js';
import { serveApollo } from '../rivals/apollo.js';
import { openShopCache } from './library.js';

const { makeExecutableSchema } = fromProject('@graphql-tools/schema');
const { cacheTypeDefs, createHandler } = fromProject('breakwater');

const typeDefs = `
  type Query {
    shop(id: ID!): Shop @cache(strategy: LOGICAL)
    shops(ids: [ID!]!): [Shop]! @cache(strategy: LOGICAL)
  }
  type ShopType { id: ID!  name: String! }
  type Shop {
    id: ID!  name: String!  area: String  address: String!  avgPrice: Int  score: Float!
    type: ShopType! @cache
    vouchers: [Voucher!]! @cache
    reviews(first: Int = 10, after: String): ReviewConnection! @cache(order: DESC)
  }
  type ReviewConnection { nodes: [Review!]!  edges: [ReviewEdge!]!  pageInfo: PageInfo! }
  type ReviewEdge { cursor: String!  node: Review! }
  type PageInfo { hasNextPage: Boolean!  hasPreviousPage: Boolean!  startCursor: String  endCursor: String }
  type Voucher { id: ID!  title: String!  payValue: Int! }
  type Review { id: ID!  rating: Int!  content: String!  author: User! @cache }
  type User { id: ID!  nickname: String! }
`;

const { cache } = await openShopCache();
const schema = cache.applyTo(makeExecutableSchema({ typeDefs: [cacheTypeDefs, typeDefs] }));
const url =
  process.argv[2] === 'handler'
    ? await listenOn(await createHandler({ cache, schema }))
    : await serveApollo(fromProject, { schema, plugins: [cache.apolloPlugin()] });
console.log(JSON.stringify({ msg: 'listening', url }));
