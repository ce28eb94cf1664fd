#!/usr/bin/env node
import { Command } from 'commander';
import { inspectCommand } from './commands/inspect';
import { invalidateCommand } from './commands/invalidate';
import { migrateCommand } from './commands/migrate';
import { seedCommand } from './commands/seed';
import { serveCommand } from './commands/serve';
import { tokenCommand } from './commands/token';
import { warmCommand } from './commands/warm';
import { messageOf } from './errors';

const MAIN_SETTINGS = `
Main settings (docs/api.md has them all):
  DATABASE_URL  PostgreSQL. Unset: embedded PGlite in DATA_DIR (.data)
  REDIS_URL     Redis. Unset: serve starts a private one, if one is on PATH
  JWT_SECRET    Signs bearer tokens
  HOST, PORT    Where to listen: 127.0.0.1, 4000`;

new Command('breakwater')
  .description('A shop-review GraphQL API on the Breakwater cache. Settings come from the environment.')
  .addCommand(serveCommand)
  .addCommand(migrateCommand)
  .addCommand(seedCommand)
  .addCommand(warmCommand)
  .addCommand(inspectCommand)
  .addCommand(invalidateCommand)
  .addCommand(tokenCommand)
  .addHelpText('after', MAIN_SETTINGS)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error).replace(/^/gm, 'breakwater: '));
    process.exit(1);
  });
