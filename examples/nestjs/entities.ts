import { Directive, Field, ID, Int, ObjectType } from '@nestjs/graphql';
import { Column, Entity, ManyToOne, OneToMany, PrimaryColumn, type Relation } from 'typeorm';

@ObjectType()
@Entity('example_authors')
export class Author {
  @Field(() => ID)
  @PrimaryColumn()
  id!: number;

  @Field()
  @Column()
  name!: string;

  @Directive('@cache')
  @Field(() => [Book])
  @OneToMany(() => Book, (book) => book.author)
  books!: Relation<Book>[];

  /** Its computed() function is in app.module.ts. */
  @Directive('@cache(strategy: LOGICAL)')
  @Field(() => Int)
  pages!: number;
}

@ObjectType()
@Entity('example_books')
export class Book {
  @Field(() => ID)
  @PrimaryColumn()
  id!: number;

  @Field()
  @Column()
  title!: string;

  @Column()
  pages!: number;

  @Column()
  authorId!: number;

  @Directive('@cache')
  @Field(() => Author)
  @ManyToOne(() => Author, (author) => author.books)
  author!: Relation<Author>;
}
