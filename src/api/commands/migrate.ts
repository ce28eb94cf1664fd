import { Command } from 'commander';
import { migrate } from '../database/migrate';
import { openDatabase } from '../database/open-database';
import { withResources } from '../resources';
import { readSettings } from '../settings';

export const migrateCommand = new Command('migrate')
  .description('create or update the tables and the triggers that capture changes')
  .action(() =>
    withResources(async (resources) => {
      const { dataSource, description } = await openDatabase(readSettings(), resources);
      for (const name of await migrate(dataSource)) console.log(`Ran ${name}.`);
      console.log(`Up to date: ${description}.`);
    }),
  );
