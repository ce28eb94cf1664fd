import type { EntityManager } from 'typeorm';

/** Moves a table's id sequence past the rows that were inserted with ids of their own. */
export async function advanceIdentity(manager: EntityManager, table: string): Promise<void> {
  await manager.query(
    `SELECT setval(sequence, highest)
     FROM pg_get_serial_sequence($1, 'id') sequence, (SELECT max(id) highest FROM ${table}) used
     WHERE highest >= nextval(sequence)`,
    [table],
  );
}
