import { GraphQLError } from 'graphql';
import type { Context } from '../context';
import { Review, Shop, Voucher } from '../database/entities';
import { forbidden } from '../errors';
import type { MutationResolvers } from '../generated/resolvers';
import type { Viewer } from '../guards/tokens';
import type { Services } from '../open-cache';
import { inputReaders } from './inputs';
import { canonicalId, idReader } from './row-ids';
import { noSuchUser, writesTo } from './writes';

export function mutationResolvers({ database, ids, rateLimits }: Services): Required<MutationResolvers> {
  const { dataSource } = database;
  const shops = writesTo(dataSource.getRepository(Shop));
  const vouchers = writesTo(dataSource.getRepository(Voucher));
  const reviews = writesTo(dataSource.getRepository(Review));
  const readId = idReader(ids);
  const read = inputReaders(readId);

  /** Every mutation goes through here: who may call it, and then whether they have budget left. */
  function allow<Args, Result>(role: Viewer['role'], run: (args: Args, viewer: Viewer) => Promise<Result>) {
    return (_root: unknown, args: Args, context: Context) => {
      const { viewer } = context;
      if (!viewer) {
        throw new GraphQLError('Sign in with a bearer token to do this.', {
          extensions: { code: 'UNAUTHENTICATED' },
        });
      }
      if (role === 'admin' && viewer.role !== 'admin') throw forbidden('Only an admin may do this.');
      rateLimits?.mutation(context);
      return run(args, viewer);
    };
  }

  return {
    createShop: allow('admin', ({ input }) => shops.create(read.newShop(input))),
    updateShop: allow('admin', ({ id, input }) => shops.update(readId('Shop', id), read.shopPatch(input))),
    deleteShop: allow('admin', ({ id }) => shops.remove(readId('Shop', id))),

    createVoucher: allow('admin', ({ input }) => vouchers.create(read.newVoucher(input))),
    updateVoucher: allow('admin', ({ id, input }) =>
      vouchers.update(readId('Voucher', id), read.voucherPatch(input)),
    ),
    deleteVoucher: allow('admin', ({ id }) => vouchers.remove(readId('Voucher', id))),

    createReview: allow('user', ({ input }, viewer) => {
      const review = read.newReview(input);
      if (!canonicalId(viewer.id)) throw noSuchUser();
      rateLimits?.review(review.shopId);
      return reviews.create({ ...review, userId: viewer.id });
    }),

    deleteReview: allow('user', async (args, viewer) => {
      const id = readId('Review', args.id);
      const review = id && (await dataSource.manager.findOneBy(Review, { id }));
      if (!review) return false;
      if (viewer.role !== 'admin' && review.userId !== viewer.id) {
        throw forbidden('Only its author or an admin may delete a review.');
      }
      return reviews.remove(id);
    }),
  };
}
