// npm run bench:scale: the filter, the near tier and the log on a large table, and the API's memory on many shops.
import { command, listOf, whole } from './harness/flags.js';
import { inLab } from './harness/lab.js';
import { number, progress, saveResults, section, verdict } from './harness/report.js';
import { apiMemory } from './scale/api.js';
import { createTables, ON_LIBRARY } from './scale/library.js';

const NAMES = [...Object.keys(ON_LIBRARY), 'api'];

const flags = command('bench:scale')
  .option('--workloads <names>', NAMES.join(', '), listOf(NAMES), NAMES)
  .option('--rows <n>', 'rows in the narrow table, such as 10_000_000', whole, 1_000_000)
  .option('--shops <n>', 'shops that the API serves', whole, 1_000_000)
  .parse()
  .opts();

async function onLibrary(lab, measurements) {
  progress(`Making a table of ${number(flags.rows)} rows`);
  const database = await lab.postgres.createDatabase();
  await createTables(database, flags.rows);
  const results = [];
  for (const [name, measure] of measurements) {
    progress(name);
    const processes = [];
    async function start() {
      processes.push(
        await lab.startScript(['scale/cache-process.js'], { DATABASE_URL: database }, ['--expose-gc']),
      );
      return processes.at(-1);
    }
    results.push(...(await measure({ lab, database, rows: flags.rows, start })));
    await Promise.all(processes.map((child) => child.stop()));
    // Or the next measurement would find a filter ready made.
    await lab.redis.call('FLUSHALL');
  }
  return results;
}

function print(title, results) {
  const rows = results.map(([name, result, target, met]) => [
    name,
    result,
    target ? `${target}, ${verdict(met)}` : '',
  ]);
  section(title, ['Measure', 'Result', 'Target'], rows);
  return results;
}

await inLab(async (lab) => {
  const results = {};
  const measurements = Object.entries(ON_LIBRARY).filter(([name]) => flags.workloads.includes(name));
  if (measurements.length > 0)
    results.library = print(`${number(flags.rows)} rows`, await onLibrary(lab, measurements));
  if (flags.workloads.includes('api')) {
    progress('api');
    results.api = print(`${number(flags.shops)} shops`, await apiMemory(lab, flags.shops));
  }
  await saveResults(lab, `scale-${flags.rows}`, flags, results);
});
