// Never run. It is compiled twice, as an ES module and as CommonJS.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
import { ApolloServerPluginLandingPageDisabled } from '@apollo/server/plugin/disabled';
import {
  computed,
  createCache,
  createHandler,
  skippable,
  typeormSource,
  CacheError,
  type Cache,
} from 'breakwater';
import type { GraphQLFieldResolver, GraphQLSchema } from 'graphql';
import { Cluster, Redis } from 'ioredis';
import { EntitySchema, type DataSource, type Relation } from 'typeorm';

class Shop {
  id!: number;
  slug!: string;
  openedAt!: Date;
  tags!: string[];
  address!: { zip: string };
  owner!: Relation<User> | null;
  vouchers?: Relation<Voucher>[];
  followers!: Promise<User[]>;
  describe = (): string => this.slug;
}
class Voucher {
  id!: string;
  shopId!: number;
  shop!: Shop;
}
class User {
  id!: string;
  tenant!: string;
  passwordHash!: string;
}
const Note = new EntitySchema<{ id: number; text: string }>({ name: 'Note', columns: {} });

interface MyContext {
  tenant: string;
  isAdmin: boolean;
}

/** Compiles only if the two types are the same; `any` is the same as nothing else. */
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...proof: Same<Actual, Expected> extends true ? [] : [never]): void;
};

export function options(dataSource: DataSource) {
  // @ts-expect-error: no such column
  typeormSource(dataSource, { entities: [{ entity: User, omit: ['password'] }] });
  // @ts-expect-error: no such column
  typeormSource(dataSource, { entities: [Shop, { entity: User, keys: ['slug'] }] });
  // @ts-expect-error: the rule is for another entity
  typeormSource(dataSource, { entities: [{ entity: User, visible: (row: Shop) => row.slug !== '' }] });

  const listed = [Shop, Voucher];
  const source = typeormSource(dataSource, { entities: listed });
  void createCache({ source, redis: new Cluster([]) });
  // @ts-expect-error: no such strategy
  void createCache({ source, defaults: { strategy: 'LAZY' } });

  return createCache({
    source: typeormSource(dataSource, {
      entities: [
        Note,
        { entity: Shop, omit: ['address.zip'], keys: ['slug'] },
        { entity: Voucher, visible: async (row) => (typeOf(row).is<Voucher>(), row.shopId > 0) },
        {
          entity: User,
          omit: ['passwordHash'],
          visible: (row: User, context: MyContext) => row.tenant === context.tenant,
        },
      ],
    }),
    redis: new Redis(),
    admit(context: MyContext, cost) {
      typeOf(cost.kind).is<'absent' | 'load'>();
      if (!context.isAdmin) throw new CacheError('CACHE_OVERLOADED', 'Slow down');
    },
    trace: (context: MyContext) => context.isAdmin,
  });
}

export function loaders(cache: Cache, context: MyContext) {
  const load = cache.loaders(context);
  typeOf(load.entity(Shop).load(1)).is<Promise<Shop | null>>();
  typeOf(load.entity(Shop, 'slug').loadMany(['a'])).is<Promise<(Shop | null)[]>>();
  typeOf(load.entity(Note).load(1)).is<Promise<{ id: number; text: string } | null>>();
  typeOf(load.relation(Shop, 'vouchers').load(1)).is<Promise<Voucher[]>>();
  typeOf(load.relation(Shop, 'followers').load(1)).is<Promise<User[]>>();
  typeOf(load.relation(Shop, 'owner').load(1)).is<Promise<User | null>>();
  // @ts-expect-error: the check above can fail
  typeOf(load.entity(Shop).load(1)).is<Promise<Shop>>();
  // @ts-expect-error: no such column
  load.entity(Shop, 'slugg');
  // @ts-expect-error: a relation is not a column
  load.entity(Shop, 'vouchers');
  // @ts-expect-error: no such relation
  load.relation(Shop, 'voucher');
  // @ts-expect-error: a column is not a relation
  load.relation(Shop, 'openedAt');
  // @ts-expect-error: nor is an array column
  load.relation(Shop, 'tags');
  // @ts-expect-error: nor is a method
  load.relation(Shop, 'describe');

  const rates = cache.define('rates', async (codes: readonly string[]) =>
    codes.map((code) => code.length || new Error(code)),
  );
  typeOf(rates.load('EUR')).is<Promise<number | null>>();
  const names = cache.define(
    'names',
    async (ids: readonly number[]) => new Map(ids.map((id) => [id, `${id}`])),
  );
  typeOf(names.load(1)).is<Promise<string | null>>();
  // @ts-expect-error: its keys are strings
  void rates.invalidate(1);
}

export const count = computed(async (shop: Shop, { atLeast }: { atLeast: number }, load) => {
  await load.dependOn(Voucher, 'shopId', shop.id);
  await load.dependOn(Voucher, 'shop', shop.id);
  // @ts-expect-error: no such column
  await load.dependOn(Voucher, 'shopID', shop.id);
  return Math.max(atLeast, (await load.relation(Shop, 'vouchers').load(shop.id)).length);
});
typeOf(count(new Shop(), { atLeast: 1 })).is<Promise<number>>();

/** Where generated resolver types are in use, they say what the parent and the arguments are. */
export const inferred: GraphQLFieldResolver<Shop, MyContext, { upper: boolean }> = computed((shop, args) => {
  typeOf(shop).is<Shop>();
  return args.upper ? shop.slug.toUpperCase() : shop.slug;
});

export async function servers(cache: Cache, plain: GraphQLSchema) {
  const schema = cache.applyTo(plain, { Shop: { count } });
  void new ApolloServer({ schema, plugins: [cache.apolloPlugin()] });
  void new ApolloServer<MyContext>({ schema, plugins: [cache.apolloPlugin()] });

  const audit: ApolloServerPlugin<MyContext> = {
    requestDidStart: async ({ contextValue }) => console.log(contextValue.tenant),
  };
  const context = (): MyContext => ({ tenant: 'one', isAdmin: false });
  const handler = await createHandler({
    cache,
    schema,
    context,
    apollo: {
      plugins: [
        ApolloServerPluginLandingPageDisabled(),
        skippable(audit),
        { requestDidStart: async ({ contextValue }) => void typeOf(contextValue.tenant).is<string>() },
      ],
      formatError: (error) => ({ message: error.message }),
    },
  });
  createServer(handler);
  type Http = { req: IncomingMessage & { viewer: MyContext }; res: ServerResponse };
  await createHandler({ cache, schema, context: async ({ req }: Http) => req.viewer });
  await createHandler({ cache, schema, apollo: { plugins: [ApolloServerPluginLandingPageDisabled()] } });
  // @ts-expect-error: Apollo has no such option
  await createHandler({ cache, schema, apollo: { introspect: true } });
}
