import { DataSource } from 'typeorm';
import { migrations } from '../../../migrations/index';
import { messageOf } from '../errors';
import type { Resources } from '../resources';
import type { Settings } from '../settings';
import { entities } from './entities';
import { openEmbedded } from './open-embedded';

export interface Database {
  dataSource: DataSource;
  embedded: boolean;
  /** For people and logs: it holds no password. */
  description: string;
}

export async function openDatabase(settings: Settings, resources: Resources): Promise<Database> {
  const url = settings.DATABASE_URL;
  const extra = url
    ? { connectionString: url.href, max: settings.DATABASE_POOL_SIZE, connectionTimeoutMillis: 10_000 }
    : await openEmbedded(settings.DATA_DIR, resources);
  const description = url ? `PostgreSQL at ${url.place}` : `embedded PGlite in ${settings.DATA_DIR}`;

  const dataSource = new DataSource({
    type: 'postgres',
    applicationName: 'breakwater',
    installExtensions: false,
    entities,
    migrations,
    extra,
  });
  await dataSource.initialize().catch((cause: unknown) => {
    throw new Error(`Cannot open ${description}${url ? ' (DATABASE_URL)' : ''}: ${messageOf(cause)}`, {
      cause,
    });
  });
  resources.add(() => dataSource.destroy());
  return { dataSource, embedded: !url, description };
}
