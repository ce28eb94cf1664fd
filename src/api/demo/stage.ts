import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Pool } from 'pg';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver';
import { migrate } from '../database/migrate';
import { type Database, openDatabase } from '../database/open-database';
import { DEMO_SHOPS, seed } from '../database/seed';
import { authenticator } from '../guards/tokens';
import { graphqlEndpoint } from '../http/graphql-endpoint';
import { listen } from '../http/listen';
import { createLog } from '../log';
import { openCache, type Services } from '../open-cache';
import type { Resources } from '../resources';
import { readSettings, type Settings } from '../settings';
import { WINDOW_MS } from './outside-writer';
import { SqlMeter } from './sql-meter';

/** Short, so that entries lapse while a scene plays. */
export const TTL_SECONDS = 1;
export const HOT_SHOP = { id: '1', reviews: 20_000 };

/** The database that every scene plays on. */
export interface Stage {
  settings: Settings;
  database: Database;
  /** Beneath TypeORM: the app and its cache are told nothing of what is written through it. */
  pool: Pool;
  meter: SqlMeter;
}

export async function openStage(resources: Resources): Promise<Stage> {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-demo-'));
  resources.add(() => rmSync(folder, { recursive: true, force: true }));
  // Not the caller's environment, whose DATABASE_URL or REDIS_URL may name servers that matter.
  const settings = readSettings({
    DATA_DIR: folder,
    PORT: '0',
    CACHE_TTL: String(TTL_SECONDS),
    CACHE_WINDOW_MS: String(WINDOW_MS),
    RATE_LIMIT: 'off',
    LOG_LEVEL: 'error',
  });
  const database = await openDatabase(settings, resources);
  const { dataSource } = database;
  await migrate(dataSource);
  await seed(dataSource, DEMO_SHOPS);
  await dataSource.query(
    `INSERT INTO reviews (shop_id, user_id, rating, content)
     SELECT $1, 1, n % 5 + 1, 'Review ' || n
     FROM generate_series(1, $2 - (SELECT count(*) FROM reviews WHERE shop_id = $1)) n`,
    [HOT_SHOP.id, HOT_SHOP.reviews],
  );
  const pool = (dataSource.driver as PostgresDriver).master as Pool;
  return { settings, database, pool, meter: new SqlMeter(pool) };
}

/** The shop API on a free port, with an empty cache and a private Redis of its own. */
export async function openServer({ settings, database }: Stage, resources: Resources) {
  const services = await openCache(settings, database, resources, createLog(settings));
  const graphql = await graphqlEndpoint(services, authenticator(undefined), resources);
  return { ...services, url: await listen(graphql, settings, resources) };
}

/** As a crash would: the server gets no say, and its clients no warning. */
export async function killRedis({ redis }: Services): Promise<void> {
  const pid = /^process_id:(\d+)/m.exec((await redis.client?.info('server')) ?? '')?.[1];
  if (!pid) throw new Error('The private Redis did not give its process id');
  process.kill(Number(pid), 'SIGKILL');
}
