import cluster from 'node:cluster';
import { once } from 'node:events';
import { Command } from 'commander';
import { operatorPages } from '../dashboard/operator-pages';
import { migrate } from '../database/migrate';
import { openDatabase } from '../database/open-database';
import { DEMO_SHOPS, seed } from '../database/seed';
import { jwtSecret } from '../guards/jwt-secret';
import { authenticator } from '../guards/tokens';
import { graphiqlPages } from '../http/graphiql-pages';
import { graphqlEndpoint } from '../http/graphql-endpoint';
import { healthPages } from '../http/health-pages';
import { listen } from '../http/listen';
import { router } from '../http/router';
import { createLog } from '../log';
import { openCache } from '../open-cache';
import { type Resources, withResources } from '../resources';
import { readSettings } from '../settings';
import { stopSignal } from '../stop-signal';
import { tuneRuntime } from '../tune-runtime';
import { welcome } from '../welcome';
import { serveWithWorkers } from '../workers';
import { wholeNumberOption } from './whole-number-option';

export const serveCommand = new Command('serve')
  .description('migrate the database and serve the shop API')
  .option(
    '--workers <count>',
    'processes that share the port; above 1 needs DATABASE_URL',
    wholeNumberOption(1, 256),
    1,
  )
  .action(async ({ workers }: { workers: number }) => {
    if (workers > 1 && cluster.isPrimary)
      return withResources((resources) => serveWithWorkers(workers, resources));
    await withResources((resources) => serve(resources, workers > 1));
    // The channel to the primary would keep a worker alive.
    cluster.worker?.disconnect();
  });

async function serve(resources: Resources, migrated: boolean): Promise<void> {
  tuneRuntime();
  const settings = readSettings();
  const log = createLog(settings);

  const database = await openDatabase(settings, resources);
  if (!migrated)
    for (const migration of await migrate(database.dataSource)) log.info({ migration }, 'migrated');
  if (database.embedded && (await seed(database.dataSource, DEMO_SHOPS)))
    log.info({ shops: DEMO_SHOPS }, 'seeded');
  const services = await openCache(settings, database, resources, log);

  const secret = jwtSecret(settings);
  if (!secret) log.warn('JWT_SECRET is unset, so nobody can sign in');
  const authenticate = authenticator(secret);
  const graphql = await graphqlEndpoint(services, authenticate, resources);

  // Until here there is no request to finish, and a signal may simply end the process.
  const stopping = stopSignal();
  const stopped = once(stopping, 'abort');
  const pages = {
    ...healthPages(stopping),
    ...graphiqlPages(services.ids, database.embedded),
    ...operatorPages(services, authenticate, resources),
  };
  const url = `${await listen(router(graphql, pages, log), settings, resources)}/graphql`;
  const greeting = (database.embedded || process.stdout.isTTY) && (await welcome(url, services, secret));
  log.info({ url, database: database.description, redis: services.redis.description }, 'listening');
  if (greeting && (cluster.worker?.id ?? 1) === 1) console.log(greeting);

  await stopped;
  log.info({ reason: stopping.reason }, 'stopping');
}
