#!/usr/bin/env node
import { Command } from 'commander';
import { migrateCommand } from './commands/migrate';
import { seedCommand } from './commands/seed';
import { serveCommand } from './commands/serve';
import { tokenCommand } from './commands/token';
import { messageOf } from './errors';

new Command('breakwater')
  .description('A shop-review GraphQL API on the Breakwater cache. Settings come from the environment.')
  .addCommand(serveCommand)
  .addCommand(migrateCommand)
  .addCommand(seedCommand)
  .addCommand(tokenCommand)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error).replace(/^/gm, 'breakwater: '));
    process.exit(1);
  });
