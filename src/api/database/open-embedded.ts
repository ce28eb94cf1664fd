import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { PoolConfig } from 'pg';
import type { Resources } from '../resources';
import { lockFolder } from './lock-folder';
import { PgliteSocket } from './pglite-socket';

/** Opens PGlite in a data folder, and returns the pool options that reach it. */
export async function openEmbedded(folder: string, resources: Resources): Promise<PoolConfig> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  resources.add(await lockFolder(folder));

  const { PGlite } = await import('@electric-sql/pglite');
  const data = join(folder, 'postgres');
  if (!existsSync(data)) {
    // Made aside, so that an interrupted first start leaves no half-made database.
    const draft = `${data}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    renameSync(draft, data);
  }
  const database = await PGlite.create(data);
  resources.add(() => database.close());

  return {
    stream: () => new PgliteSocket(database),
    user: 'postgres',
    database: 'postgres',
    ssl: false,
    max: 1,
    idleTimeoutMillis: 0,
  };
}
