import { ApolloDriver } from '@nestjs/apollo';
import { ForbiddenException, Inject, Module, UseGuards } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import {
  Args,
  Context,
  Directive,
  Field,
  GqlExecutionContext,
  GraphQLModule,
  GraphQLSchemaHost,
  ID,
  Int,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Column, Entity, ManyToOne, OneToMany, PrimaryColumn } from 'typeorm';
import { closedAfterwards } from '../support';
import { keepsGuards } from './code-first-contract';
import { likesOf, openCache, serveWithHandler, viewerContext } from './harness';

const editorsOnly = ({ context }, next) => {
  if (context.role !== 'editor') throw new ForbiddenException();
  return next();
};

class EditorGuard {
  canActivate = (host) => GqlExecutionContext.create(host).getContext().role === 'editor';
}

@ObjectType()
@Entity('authors')
class Author {
  @Field(() => ID) @PrimaryColumn('int') id;
  @Field(() => String) @Column('text') handle;
  @OneToMany(() => Post, (post) => post.author) posts;
  @Directive('@cache') @Field(() => Int, { middleware: [editorsOnly] }) likes;
}

@ObjectType()
@Entity('posts')
class Post {
  @Field(() => ID) @PrimaryColumn('bigint') id;
  @Field(() => String) @Column('text') title;
  @Column('int') likes;

  @Directive('@cache(strategy: LOGICAL)')
  @Field(() => Author, { middleware: [editorsOnly] })
  @ManyToOne(() => Author, (author) => author.posts)
  author;
}

@Resolver(() => Author)
class BlogResolver {
  constructor(@Inject('cache') private cache) {}

  @Query(() => Author, { nullable: true })
  author(@Args('id', { type: () => ID }) id, @Context() context) {
    return this.cache.loaders(context).entity(Author).load(id);
  }

  @Query(() => Post, { nullable: true })
  post(@Args('id', { type: () => ID }) id, @Context() context) {
    return this.cache.loaders(context).entity(Post).load(id);
  }

  @Directive('@cache')
  @UseGuards(EditorGuard)
  @ResolveField(() => [Post])
  posts(@Parent() author) {
    return author.posts;
  }
}

@Resolver()
class HandWrittenResolver {
  @Directive('@cache')
  @UseGuards(EditorGuard)
  @Query(() => Author)
  guarded(@Args('id', { type: () => ID }) id) {
    return { id };
  }
}

async function startNest(cache, resolvers: unknown[] = [BlogResolver]) {
  const graphql = GraphQLModule.forRoot({
    driver: ApolloDriver,
    autoSchemaFile: true,
    fieldResolverEnhancers: ['guards'],
    context: viewerContext,
    transformSchema: (schema) => cache.applyTo(schema, { Author: { likes: likesOf(Author) } }),
    plugins: [cache.apolloPlugin()],
  });
  @Module({ imports: [graphql], providers: [...resolvers, { provide: 'cache', useValue: cache }] })
  class AppModule {}
  const app = closedAfterwards(await NestFactory.create(AppModule, { logger: false, abortOnError: false }));
  await app.listen(0, '127.0.0.1');
  return app;
}

describe('NestJS code-first, on its own Apollo driver', () => {
  keepsGuards(async () => {
    const blog = await openCache([Author, Post]);
    return { ...blog, url: `${await (await startNest(blog.cache)).getUrl()}/graphql` };
  });
});

describe('NestJS code-first, through createHandler', () => {
  keepsGuards(async () => {
    const blog = await openCache([Author, Post]);
    const { schema } = (await startNest(blog.cache)).get(GraphQLSchemaHost);
    return { ...blog, url: await serveWithHandler(blog.cache, schema) };
  });
});

it('refuses to start with @cache on a NestJS query, whose guard it would skip', async () => {
  const { cache } = await openCache([Author, Post]);

  await expect(startNest(cache, [BlogResolver, HandWrittenResolver])).rejects.toThrow(
    /Query\.guarded: @cache would skip its resolver.*cache\.loaders\(context\)/,
  );
});
