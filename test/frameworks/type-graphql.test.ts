import 'reflect-metadata';
import {
  Arg,
  Authorized,
  buildSchema,
  Ctx,
  Directive,
  Field,
  FieldResolver,
  ID,
  Int,
  ObjectType,
  Query,
  Resolver,
  Root,
} from 'type-graphql';
import { Column, Entity, ManyToOne, OneToMany, PrimaryColumn } from 'typeorm';
import { keepsGuards } from './code-first-contract';
import { likesOf, openCache, SERVERS } from './harness';

@ObjectType()
@Entity('authors')
class Author {
  @Field(() => ID) @PrimaryColumn('int') id;
  @Field(() => String) @Column('text') handle;
  @Directive('@cache') @Authorized('editor') @Field(() => Int) likes;

  @Directive('@cache')
  @Authorized('editor')
  @Field(() => [Post])
  @OneToMany(() => Post, (post) => post.author)
  posts;
}

@ObjectType()
@Entity('posts')
class Post {
  @Field(() => ID) @PrimaryColumn('bigint') id;
  @Field(() => String) @Column('text') title;
  @Column('int') likes;
  @ManyToOne(() => Author, (author) => author.posts) author;
}

@Resolver(() => Post)
class BlogResolver {
  constructor(private cache) {}

  @Query(() => Author, { name: 'author', nullable: true })
  findAuthor(@Arg('id', () => ID) id, @Ctx() context) {
    return this.cache.loaders(context).entity(Author).load(id);
  }

  @Query(() => Post, { nullable: true })
  post(@Arg('id', () => ID) id, @Ctx() context) {
    return this.cache.loaders(context).entity(Post).load(id);
  }

  @Directive('@cache(strategy: LOGICAL)')
  @Authorized('editor')
  @FieldResolver(() => Author)
  author(@Root() post: Post) {
    return post.author;
  }
}

describe.each(SERVERS)('TypeGraphQL, through %s', (_, serve) => {
  keepsGuards(async () => {
    const blog = await openCache([Author, Post]);
    const schema = await buildSchema({
      resolvers: [BlogResolver],
      container: { get: () => new BlogResolver(blog.cache) },
      authChecker: ({ context }, roles) => roles.includes(context.role),
    });
    const cached = blog.cache.applyTo(schema, { Author: { likes: likesOf(Author) } });
    return { ...blog, url: await serve(blog.cache, cached) };
  });
});
