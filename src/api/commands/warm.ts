import { Command } from 'commander';
import { withResources } from '../resources';
import { readSettings, type Settings } from '../settings';
import { assertRedisHeld, joinCache, namesRedis } from './join-cache';
import { formatCount, withProgress } from './progress';
import { entityArgument, ID_HELP, rowId } from './row-arguments';

export const warmCommand = new Command('warm')
  .summary('load rows, or a whole table, into Redis')
  .description(
    'Load rows into Redis, so that no server has to ask the database for them. Needs DATABASE_URL and REDIS_URL. ' +
      'Lists and ratings are left to their first reader.',
  )
  .addArgument(entityArgument())
  .argument('[ids...]', `each ${ID_HELP}; with none, the whole table`)
  .addHelpText('after', '\nExamples:\n  breakwater warm Shop\n  breakwater warm Voucher 1 2 3')
  .action((entity: string, given: string[]) =>
    withResources(async (resources) => {
      const settings = readSettings();
      assertWorthWarming(settings);
      const services = await joinCache(settings, resources);
      const { cache, redis } = services;
      const ids = given.length > 0 ? [...new Set(given.map((id) => rowId(services, entity, id)))] : undefined;

      const found = await withProgress((progress) =>
        cache.warm(entity, ids, {
          onProgress(done, total) {
            assertRedisHeld(services);
            progress(entity, done, total);
          },
        }),
      );
      await cache.idle();
      assertRedisHeld(services);
      const absent = ids && found < ids.length ? ` Ids with no row: ${formatCount(ids.length - found)}.` : '';
      const rows = `${formatCount(found)} ${entity} ${found === 1 ? 'row' : 'rows'}`;
      console.log(`Warmed ${rows} in ${redis.description}.${absent}`);
    }),
  );

function assertWorthWarming(settings: Settings): void {
  if (!namesRedis(settings)) {
    const why = settings.REDIS_MODE === 'off' ? 'REDIS_MODE is off' : 'REDIS_URL is unset';
    throw new Error(`There is no Redis to warm: ${why}, and this command's own memory ends with it.`);
  }
  if (!settings.DATABASE_URL) {
    throw new Error(
      'DATABASE_URL must be set: the embedded database begins every start with an empty cache.',
    );
  }
}
