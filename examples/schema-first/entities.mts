import { Column, Entity, ManyToOne, OneToMany, PrimaryColumn, type Relation } from 'typeorm';

@Entity('example_authors')
export class Author {
  @PrimaryColumn() id!: number;
  @Column() name!: string;
  @OneToMany(() => Book, (book) => book.author) books!: Relation<Book>[];
}

@Entity('example_books')
export class Book {
  @PrimaryColumn() id!: number;
  @Column() title!: string;
  @Column() pages!: number;
  @Column() authorId!: number;
  @ManyToOne(() => Author, (author) => author.books) author!: Relation<Author>;
}
