// What both examples need that has nothing to do with caching: settings, and a few rows.
import type { DataSource } from 'typeorm';

const { DATABASE_URL, REDIS_URL, PORT } = process.env;
if (!DATABASE_URL) {
  console.error('Set DATABASE_URL to a scratch PostgreSQL database, such as postgres://localhost/scratch');
  process.exit(1);
}

export const port = Number(PORT ?? 4000);
export const redisUrl = REDIS_URL;
/** Under `synchronize`, TypeORM makes the tables and Breakwater adds its triggers. A real app uses migrations. */
export const connection = { type: 'postgres', url: DATABASE_URL, synchronize: true } as const;

export async function seed(dataSource: DataSource): Promise<void> {
  await dataSource.query(`
    INSERT INTO example_authors (id, name) VALUES (1, 'author1'), (2, 'author2') ON CONFLICT DO NOTHING;
    INSERT INTO example_books (id, title, pages, "authorId")
    VALUES (1, 'book1', 100, 1), (2, 'book2', 200, 1), (3, 'book3', 300, 2) ON CONFLICT DO NOTHING`);
}
