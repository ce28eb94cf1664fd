import { type DataSource, type EntityManager, MigrationExecutor } from 'typeorm';

/** Runs `work` in a transaction that no other process's migration or seed overlaps. */
export function exclusively<T>(
  dataSource: DataSource,
  work: (manager: EntityManager) => Promise<T>,
): Promise<T> {
  // Under a stricter default level, the snapshot would be older than the wait for the lock.
  return dataSource.transaction('READ COMMITTED', async (manager) => {
    await manager.query(`SELECT pg_advisory_xact_lock(hashtext('breakwater:set-up'))`);
    return work(manager);
  });
}

/** Returns the names of the migrations that it ran. */
export async function migrate(dataSource: DataSource): Promise<string[]> {
  const ran = await exclusively(dataSource, ({ queryRunner }) =>
    new MigrationExecutor(dataSource, queryRunner).executePendingMigrations(),
  );
  return ran.map(({ name }) => name);
}
