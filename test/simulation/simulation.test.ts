import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ORIGINS } from '../../src/cache/observer';
import { FAULT_NAMES } from './faults';
import { simulate } from './simulate';

const command = (...args) => promisify(execFile)(process.execPath, [join(__dirname, 'start.cjs'), ...args]);

async function traceOf(seed) {
  const lines: string[] = [];
  await simulate(seed, (line) => lines.push(line));
  return lines;
}

describe('the simulation', () => {
  it('keeps every promise through 400 schedules, which meet every fault and every kind of answer', async () => {
    const failures: string[] = [];
    const seen = new Set<string>();
    for (let seed = 1; seed <= 400; seed++) {
      const outcome = await simulate(seed);
      if (outcome.violation) failures.push(`${outcome.violation}. Replay: npm run simulate -- 1 ${seed}`);
      for (const what of outcome.seen.keys()) seen.add(what);
    }

    expect(failures).toEqual([]);
    const answers = [...ORIGINS.filter((origin) => origin !== 'impossible'), 'kept'];
    const expected = [
      ...FAULT_NAMES,
      ...answers.map((origin) => `answer: ${origin}`),
      'redis-up',
      'database-up',
      'reset',
      'filter-failed',
      'audit',
      'load of several keys',
      'filter outgrown',
      'failure: SOURCE_UNAVAILABLE',
      'failure: CACHE_OVERLOADED',
    ];
    expect(expected.filter((what) => !seen.has(what))).toEqual([]);
  });

  it('replays a seed line for line, in another process too', async () => {
    const lines = await traceOf(7);
    const { stdout } = await command('1', '7');

    expect(lines.length).toBeGreaterThan(20);
    expect(stdout.split('\n').slice(0, -2)).toEqual(lines);
    expect(await traceOf(8)).not.toEqual(lines);
  });

  it('explains its arguments when they are not numbers', async () => {
    await expect(command('many')).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Usage'),
    });
  });
});
