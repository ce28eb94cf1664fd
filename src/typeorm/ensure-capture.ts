import type { DataSource, EntityManager } from 'typeorm';
import { misuse } from '../cache/errors';
import { captureTableSql, INSTALL_LOCK, SCHEMA_SQL, type CaptureSpec } from './capture-sql';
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

interface Installed {
  /** The log is there, and of this version. */
  readonly current: boolean;
  readonly tables: Status;
}

const INSUFFICIENT_PRIVILEGE = '42501';
const FOLLOWER_FUNCTIONS = ['status', 'sequence', 'read', 'append', 'upkeep'];

/** With everything in place it only reads, so a restart takes no lock on the app's tables. */
export async function ensureCapture(
  dataSource: DataSource,
  needs: readonly Need[],
  capture: Capture,
): Promise<void> {
  const inTurn = <T>(work: (installed: Installed, manager: EntityManager) => Promise<T>): Promise<T> =>
    dataSource.transaction('READ COMMITTED', async (manager) => {
      await manager.query(INSTALL_LOCK);
      return work(await readInstalled(manager), manager);
    });
  const found = await inTurn(async (installed) => installed);
  const missing = needs.filter((need) => !found.current || !isCaptured(need, found.tables));
  if (found.current && missing.length === 0) return;
  const spec = Object.fromEntries(missing.map((need) => [need.path, columnsFor(need, found.tables)]));
  if (capture === 'verify') {
    throw misuse(
      missingMigration(spec, "Pass capture: 'install' to typeormSource, or add and run this migration:"),
    );
  }
  try {
    await inTurn(async ({ current }, manager) => {
      if (!current) for (const statement of SCHEMA_SQL) await manager.query(statement);
    });
    // A table at a time: holding one table's lock while waiting for another's could deadlock with a writer.
    for (const need of missing) {
      await inTurn(async ({ tables }, manager) => {
        const outdated = !found.current && found.tables[need.name] !== undefined;
        if (outdated || !isCaptured(need, tables))
          await manager.query(captureTableSql(need.path, columnsFor(need, tables)));
      });
    }
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    if (code !== INSUFFICIENT_PRIVILEGE) throw error;
    const advice = `This role cannot install the triggers (${message}). Run this migration as the tables' owner:`;
    throw misuse(missingMigration(spec, advice));
  }
}

async function readInstalled(manager: EntityManager): Promise<Installed> {
  const [schema] = await manager.query<{ version: string | null; usable: boolean; role: string }[]>(
    `SELECT obj_description(n.oid, 'pg_namespace') AS version, quote_ident(current_user) AS role,
      has_schema_privilege(n.oid, 'USAGE') AND bool_and(has_function_privilege(p.oid, 'EXECUTE')) AS usable
    FROM pg_namespace n JOIN pg_proc p ON pronamespace = n.oid
    WHERE nspname = 'breakwater' AND proname = ANY ($1) GROUP BY n.oid`,
    [FOLLOWER_FUNCTIONS],
  );
  if (!schema) return { current: false, tables: {} };
  if (!schema.usable) {
    const functions = FOLLOWER_FUNCTIONS.map((name) => `breakwater.${name}`).join(', ');
    throw misuse(
      'This database role may not follow the change log. As the owner of the breakwater schema, run:\n' +
        `  GRANT USAGE ON SCHEMA breakwater TO ${schema.role};\n` +
        `  GRANT EXECUTE ON FUNCTION ${functions} TO ${schema.role};`,
    );
  }
  const [row] = await manager.query<[{ status: Status }]>('SELECT breakwater.status() AS status');
  return { current: schema.version === SQL_VERSION, tables: row.status };
}

/** Another version of the app may still rely on columns that this one does not, so those stay. */
function columnsFor({ name, columns, allowed }: Need, tables: Status): string[] {
  const kept = (tables[name]?.columns ?? []).filter((column) => allowed.includes(column));
  return [...new Set([...columns, ...kept])];
}

function isCaptured(need: Need, tables: Status): boolean {
  const installed = tables[need.name];
  if (!installed?.armed) return false;
  const wanted = columnsFor(need, tables);
  return (
    wanted.length === installed.columns.length && wanted.every((name) => installed.columns.includes(name))
  );
}

function missingMigration(spec: CaptureSpec, advice: string): string {
  const lines = Object.entries(spec).map(
    ([path, columns]) => `  ${JSON.stringify(path)}: ${JSON.stringify(columns)},`,
  );
  return `Writes to these tables are not captured, so the cache could not keep them fresh.
${advice}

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
