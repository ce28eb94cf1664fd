import type { DataSource, EntityManager } from 'typeorm';
import { misuse } from '../cache/errors';
import { captureSql, INSTALL_LOCK, type CaptureSpec } from './capture-sql';
import { SQL_VERSION } from './log-sql';

export type Capture = 'install' | 'verify';

export interface Need {
  /** As TypeORM writes it. */
  readonly path: string;
  /** As the log writes it. */
  readonly name: string;
  readonly columns: readonly string[];
  /** The table's columns that may be in the log: those that exist and are not omitted. */
  readonly allowed: readonly string[];
}

type Status = Partial<Record<string, { columns: string[]; armed: boolean }>>;

/** With everything in place it only reads, so a restart takes no lock on the app's tables. */
export async function ensureCapture(
  dataSource: DataSource,
  needs: readonly Need[],
  capture: Capture,
): Promise<void> {
  await dataSource.transaction('READ COMMITTED', async (manager) => {
    await manager.query(INSTALL_LOCK);
    const spec = await findMissing(manager, needs);
    if (!spec) return;
    if (capture === 'verify') throw misuse(missingMigration(spec));
    for (const statement of captureSql(spec).up) await manager.query(statement);
  });
}

async function findMissing(manager: EntityManager, needs: readonly Need[]): Promise<CaptureSpec | undefined> {
  const [schema] = await manager.query<{ version: string | null; usable: boolean; role: string }[]>(`
    SELECT obj_description(n.oid, 'pg_namespace') AS version, quote_ident(current_user) AS role,
      has_schema_privilege(n.oid, 'USAGE') AND has_function_privilege(p.oid, 'EXECUTE') AS usable
    FROM pg_namespace n JOIN pg_proc p ON pronamespace = n.oid WHERE nspname = 'breakwater' AND proname = 'status'`);
  if (schema && !schema.usable) {
    throw misuse(
      'This database role may not follow the change log. As the owner of the breakwater schema, run:\n' +
        `  GRANT USAGE ON SCHEMA breakwater TO ${schema.role};\n` +
        `  GRANT EXECUTE ON FUNCTION ${FOLLOWER_FUNCTIONS} TO ${schema.role};`,
    );
  }
  const [row] = schema
    ? await manager.query<{ status: Status }[]>('SELECT breakwater.status() AS status')
    : [];
  const current = schema?.version === SQL_VERSION;
  const missing = needs.flatMap(({ path, name, columns, allowed }) => {
    const installed = row?.status[name];
    // Another version of the app may still rely on columns that this one does not.
    const kept = (installed?.columns ?? []).filter((column) => allowed.includes(column));
    const wanted = [...new Set([...columns, ...kept])];
    const inPlace =
      current &&
      installed?.armed &&
      wanted.length === kept.length &&
      kept.length === installed.columns.length;
    return inPlace ? [] : [[path, wanted] as const];
  });
  return current && missing.length === 0 ? undefined : Object.fromEntries(missing);
}

const FOLLOWER_FUNCTIONS = ['status', 'sequence', 'read', 'append', 'upkeep']
  .map((name) => `breakwater.${name}`)
  .join(', ');

function missingMigration(spec: CaptureSpec): string {
  const lines = Object.entries(spec).map(
    ([path, columns]) => `  ${JSON.stringify(path)}: ${JSON.stringify(columns)},`,
  );
  return `Writes to these tables are not captured, so the cache could not keep them fresh.
Pass capture: 'install' to typeormSource, or add and run this migration:

import { captureSql } from 'breakwater';
import type { MigrationInterface, QueryRunner } from 'typeorm';

const { up, down } = captureSql({
${lines.join('\n')}
});

export class CaptureWrites${Date.now()} implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statement of up) await runner.query(statement);
  }
  async down(runner: QueryRunner): Promise<void> {
    for (const statement of down) await runner.query(statement);
  }
}
`;
}
