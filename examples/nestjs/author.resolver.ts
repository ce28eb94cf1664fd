import { Inject } from '@nestjs/common';
import { Args, Context, ID, Query, Resolver } from '@nestjs/graphql';
import type { Cache } from 'breakwater';
import { CACHE } from './cache.module';
import { Author } from './entities';

@Resolver(() => Author)
export class AuthorResolver {
  constructor(@Inject(CACHE) private readonly cache: Cache) {}

  /** A query is a method of your own, behind your own guards, so it calls a loader instead of taking the directive. */
  @Query(() => Author, { nullable: true })
  author(@Args('id', { type: () => ID }) id: string, @Context() context: object): Promise<Author | null> {
    return this.cache.loaders(context).entity(Author).load(id);
  }
}
