import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { Cache, Inspection } from '../../index';
import { withResources } from '../resources';
import { readSettings } from '../settings';
import { assertRedisHeld, joinCache } from './join-cache';
import { entityArgument, ID_HELP, rowId } from './row-arguments';

/** A large table's filter may take longer, and the rest of the answer does not need it. */
const FILTER_WAIT_MS = 2000;

const FILTER: Record<Inspection['filter'], string> = {
  maybe: 'lets it through: the row may exist',
  absent: 'turns it away: there is no such row',
  building: 'not known yet: the table is still being scanned',
  none: 'none',
};

export const inspectCommand = new Command('inspect')
  .summary('show what Redis and the filter say about a row')
  .description(
    "Show what Redis and the Bloom filter say about a row, without loading it. A server's own memory is out of " +
      'reach of a command: its /dashboard shows that.',
  )
  .addArgument(entityArgument())
  .argument('<id>', ID_HELP)
  .option('--json', 'print one JSON object')
  .addHelpText('after', '\nExamples:\n  breakwater inspect Shop 7\n  breakwater inspect Shop 7 --json')
  .action((entity: string, given: string, { json }: { json?: true }) =>
    withResources(async (resources) => {
      const services = await joinCache(readSettings(), resources);
      const { keyspace, key, filter, redis, locked } = await inspect(
        services.cache,
        entity,
        rowId(services, entity, given),
      );
      assertRedisHeld(services);
      if (json) return console.log(JSON.stringify({ keyspace, key, filter, redis, locked }));

      console.log(`Key:    ${keyspace} ${key}`);
      console.log(`Filter: ${FILTER[filter]}`);
      console.log(
        `Redis:  ${services.redis.client ? describeHeld(redis) : 'none is in use (see REDIS_URL)'}`,
      );
      if (locked !== null) console.log(`Lock:   ${locked ? 'held: a process is rebuilding it' : 'free'}`);
      if (redis && !redis.empty) console.log(`Value:  ${JSON.stringify(redis.value)}`);
    }),
  );

/** The first look starts the filter's build. */
async function inspect(cache: Cache, entity: string, id: string): Promise<Inspection> {
  await cache.inspect(entity, id);
  await Promise.race([cache.idle(), sleep(FILTER_WAIT_MS, undefined, { ref: false })]);
  return cache.inspect(entity, id);
}

function describeHeld(held: Inspection['redis']): string {
  if (!held) return 'holds nothing';
  return `holds ${held.empty ? 'an empty sentinel' : 'the row'}, loaded ${(held.ageMs / 1000).toFixed(1)} s ago`;
}
