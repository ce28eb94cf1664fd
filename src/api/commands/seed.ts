import { Command } from 'commander';
import { migrate } from '../database/migrate';
import { openDatabase } from '../database/open-database';
import { DEMO_SHOPS, seed } from '../database/seed';
import { withResources } from '../resources';
import { readSettings } from '../settings';
import { withProgress } from './progress';
import { wholeNumberOption } from './whole-number-option';

export const seedCommand = new Command('seed')
  .description('migrate the database and, if it is empty, fill it with generated rows')
  .option('--shops <count>', 'how many shops to make', wholeNumberOption(0, 100_000_000), DEMO_SHOPS)
  .action(({ shops }: { shops: number }) =>
    withResources(async (resources) => {
      const { dataSource, description } = await openDatabase(readSettings(), resources);
      await migrate(dataSource);
      console.log(`Seeding ${description} with ${shops} shops...`);
      const seeded = await withProgress((progress) => seed(dataSource, shops, progress));
      console.log(seeded ? 'Done.' : 'It already holds rows, so nothing was added.');
    }),
  );
