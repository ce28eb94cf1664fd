import DataLoader from 'dataloader';
import { GraphQLScalarType } from 'graphql';
import { Any } from 'typeorm';
import { computed } from '../../index';
import { Review, type Shop, User } from '../database/entities';
import type { RatingSummary, Resolvers } from '../generated/resolvers';
import type { Services } from '../open-cache';

const DateTime = new GraphQLScalarType({
  name: 'DateTime',
  serialize(value) {
    if (value instanceof Date) return value.toISOString();
    throw new TypeError('A DateTime must be a Date.');
  },
});

/** All that the read side needs by hand. Every other field is a column or comes from `@cache`. */
export function queryResolvers({ database, cache, rateLimits }: Services): Resolvers {
  const { manager } = database.dataSource;

  async function loadRatings(shopIds: readonly string[]): Promise<RatingSummary[]> {
    return manager.query(
      `SELECT summary.* FROM unnest($1::bigint[]) WITH ORDINALITY shop (id, position),
       LATERAL (SELECT count(*)::int, avg(rating)::float8 average FROM reviews WHERE shop_id = shop.id) summary
       ORDER BY position`,
      [shopIds],
    );
  }
  // It only batches. With a memo, a shop could join a query that began before its last review.
  const ratings = new DataLoader(loadRatings, { cache: false, maxBatchSize: 1000 });

  async function loadEmails(userIds: readonly string[]): Promise<(string | null)[]> {
    const users = await manager.find(User, {
      select: { id: true, email: true },
      where: { id: Any([...userIds]) },
    });
    const emails = new Map(users.map(({ id, email }) => [id, email]));
    return userIds.map((id) => emails.get(id) ?? null);
  }

  return {
    DateTime,
    Query: {
      me: (_root, _args, context) =>
        context.viewer ? cache.loaders(context).entity(User).load(context.viewer.id) : null,
    },
    Shop: {
      rating: computed(async (shop: Shop, _args, load) => {
        await load.dependOn(Review, 'shopId', shop.id);
        return ratings.load(shop.id);
      }),
    },
    User: {
      email({ id }, _args, context) {
        const { viewer } = context;
        if (viewer?.role !== 'admin' && viewer?.id !== id) return null;
        rateLimits?.admit(context, { kind: 'load', keyspace: 'User.email', key: id });
        return (context.emails ??= new DataLoader(loadEmails)).load(id);
      },
    },
  };
}
