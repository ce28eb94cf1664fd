import { Command } from 'commander';
import { withResources } from '../resources';
import { readSettings } from '../settings';
import { joinCache } from './join-cache';
import { entityArgument, ID_HELP, rowId } from './row-arguments';

export const invalidateCommand = new Command('invalidate')
  .summary('drop rows, or a whole table, from every cache')
  .description(
    'Drop rows, and the lists that hold them, from Redis and from every server. The order travels through the ' +
      "database's change log, so it works while Redis is down. Ordinary writes never need it.",
  )
  .addArgument(entityArgument())
  .argument('[ids...]', `each ${ID_HELP}; with none, the whole table`)
  .addHelpText('after', '\nExamples:\n  breakwater invalidate Shop 7 8\n  breakwater invalidate Review')
  .action((entity: string, given: string[]) =>
    withResources(async (resources) => {
      const services = await joinCache(readSettings(), resources);
      const { cache } = services;
      const ids = given.map((id) => rowId(services, entity, id));
      await (ids.length > 0
        ? Promise.all(ids.map((id) => cache.invalidate(entity, id)))
        : cache.invalidate(entity));
      console.log(`Invalidated ${ids.length > 0 ? `${entity} ${ids.join(', ')}` : `every ${entity}`}.`);
    }),
  );
