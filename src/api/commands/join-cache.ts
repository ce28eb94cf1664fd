import { pino } from 'pino';
import { MigrationExecutor } from 'typeorm';
import { openDatabase } from '../database/open-database';
import { openCache, type Services } from '../open-cache';
import type { Resources } from '../resources';
import type { Settings } from '../settings';

/** A private Redis belongs to the server that started it, so a command can reach only one that is named. */
export function namesRedis({ REDIS_URL, REDIS_SOCKET, REDIS_MODE }: Settings): boolean {
  return REDIS_MODE !== 'off' && (REDIS_URL ?? REDIS_SOCKET) !== undefined;
}

/** Joins the servers' cache as one more process. `warnings` fills with what a server would have logged. */
export async function joinCache(
  settings: Settings,
  resources: Resources,
): Promise<Services & { warnings: Warning[] }> {
  const database = await openDatabase(settings, resources);
  if ((await new MigrationExecutor(database.dataSource).getPendingMigrations()).length > 0) {
    throw new Error(`${database.description} is not migrated. Run \`breakwater migrate\` first.`);
  }
  const warnings: Warning[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(JSON.parse(line) as Warning) });
  const REDIS_MODE = namesRedis(settings) ? settings.REDIS_MODE : 'off';
  const services = await openCache({ ...settings, REDIS_MODE, RATE_LIMIT: false }, database, resources, log);
  return { ...services, warnings };
}

interface Warning {
  msg: string;
  event?: string;
  cause?: string;
}

/** The cache rides out a failing Redis in silence. A command whose work is in Redis must not. */
export function assertRedisHeld({ redis, warnings }: Services & { warnings: Warning[] }): void {
  const lost = warnings.find(({ event }) => event === 'redis-down');
  if (!lost) return;
  const cause = warnings.find((warning) => warning.cause)?.cause ?? lost.msg.replace(/^.*: /, '');
  throw new Error(`Cannot use ${redis.description}: ${cause}`);
}
