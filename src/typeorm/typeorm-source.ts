import type { DataSource } from 'typeorm';
import { misuse } from '../cache/errors';
import type { CacheSource } from '../changes/ports';
import type { EntityOf } from '../loaders/types';
import { ensureCapture, type Capture } from './ensure-capture';
import type { EntityOptions } from './entity-options';
import { Postgres, primaryPool } from './postgres';
import { PostgresLog } from './postgres-log';
import { TypeormCatalog } from './typeorm-catalog';
import { upkeepSql } from './upkeep-sql';

/** CREATE OR REPLACE TRIGGER came with 14. */
const OLDEST_POSTGRES = 140_000;

export interface TypeormSourceOptions<Entities extends readonly unknown[]> {
  /** The entities to cache. */
  entities: { [I in keyof Entities]: EntityOf<Entities[I]> | EntityOptions<Entities[I]> };
  /**
   * `install` adds the triggers that are missing. `verify` changes nothing, and fails with the migration to add.
   * Default: `install` under `synchronize`, else `verify`.
   */
  capture?: Capture;
  /** `pooled` borrows a connection for each poll, for a database that allows only one. Default: `own`. */
  pollConnection?: 'own' | 'pooled';
}

export function typeormSource<const Entities extends readonly unknown[]>(
  dataSource: DataSource,
  options: TypeormSourceOptions<Entities>,
): CacheSource {
  const { type, synchronize } = dataSource.options;
  const { capture = synchronize ? 'install' : 'verify', pollConnection = 'own' } = options;
  if (type !== 'postgres') {
    throw misuse(
      `Breakwater follows writes through PostgreSQL's triggers and snapshots, so it cannot use ${type}.`,
    );
  }
  if (capture !== 'install' && capture !== 'verify') throw misuse("capture must be 'install' or 'verify'.");
  if (pollConnection !== 'own' && pollConnection !== 'pooled')
    throw misuse("pollConnection must be 'own' or 'pooled'.");
  if (!Array.isArray(options.entities)) throw misuse('entities must be a list, such as [Shop, Review].');
  const entities = (options.entities as readonly unknown[]).map(
    (item) =>
      (item && typeof item === 'object' && 'entity' in item
        ? item
        : { entity: item }) as EntityOptions<never>,
  );
  return {
    async open(loadTimeout) {
      if (!dataSource.isInitialized) throw misuse('Call `await dataSource.initialize()` before createCache.');
      const postgres = new Postgres(() => primaryPool(dataSource), loadTimeout);
      if ((await postgres.json<number>('SHOW server_version_num')) < OLDEST_POSTGRES) {
        throw misuse('Breakwater needs PostgreSQL 14 or later.');
      }
      const catalog = new TypeormCatalog(dataSource, postgres);
      await catalog.load(entities);
      const needs = catalog.needs();
      await ensureCapture(dataSource, needs, capture);
      const log = new PostgresLog(dataSource, postgres, upkeepSql(needs, capture), pollConnection === 'own');
      return { catalog, log, poolSize: primaryPool(dataSource).options.max };
    },
  };
}
