import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, onCleanup, temporaryFolder } from '../support';

const DEMO = join(__dirname, '../../dist/src/api/demo/main.js');
const FIGURES = ['requests', 'loads', 'keys', 'polls', 'p50', 'p99', 'wrong'];

async function runDemo(PATH) {
  const folder = temporaryFolder('demo');
  onCleanup(folder.remove);
  // Nothing listens here, so a demo that heeded the caller's settings would fail.
  const DATABASE_URL = `postgres://127.0.0.1:${await freePort()}/mine`;
  const env = { PATH, TMPDIR: folder.path, DATABASE_URL };
  const { stdout } = await promisify(execFile)(process.execPath, [DEMO], { env });

  const scenes = {};
  for (const [, title, off, on] of stdout.matchAll(/^\d\. (.+?):.*\n.*\n +cache off(.*)\n +cache on(.*)/gm)) {
    scenes[title] = { off: figuresOf(off), on: figuresOf(on) };
  }
  return { stdout, scenes, leftBehind: readdirSync(folder.path) };
}

function figuresOf(line) {
  const cells = line.trim().replaceAll(',', '').split(/ +/);
  return Object.fromEntries(FIGURES.map((name, index) => [name, Number(cells[index])]));
}

const runs = {};
beforeAll(async () => {
  [runs['with'], runs['without']] = await Promise.all([runDemo(process.env.PATH), runDemo('/no-programs')]);
}, 240_000);

describe.each(['with', 'without'])('the demo, %s a Redis on PATH', (run) => {
  it.each(['Penetration', 'Breakdown', 'Avalanche', 'A write from outside'])(
    'plays "%s" with the same requests, all answered rightly, and fewer keys loaded by the cache',
    (title) => {
      const { off, on } = runs[run].scenes[title];
      expect([off, on]).toMatchObject([
        { requests: 800, wrong: 0 },
        { requests: 800, wrong: 0 },
      ]);
      expect(off.keys).toBeGreaterThanOrEqual(off.loads);
      expect(on.keys).toBeLessThan(off.keys);
      expect(on.polls).toBeGreaterThan(0);
    },
  );

  it('counts every absent id that reaches the database, and only those', () => {
    const { off, on } = runs[run].scenes.Penetration;
    const turnedAway = Number(/turned (\d+) ids away/.exec(runs[run].stdout)[1]);
    expect(off.keys).toBe(800);
    expect(on.keys).toBe(800 - turnedAway);
    expect(runs[run].stdout).toMatch(/computed: [1-9]\d* with readers waiting/);
  });

  it('fits 80 columns, and leaves no files behind', () => {
    expect(runs[run].stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
    expect(runs[run].leftBehind).toEqual([]);
  });
});

it('answers rightly after it has killed its Redis', () => {
  expect(runs['with'].scenes['Redis dies'].on).toMatchObject({ requests: 800, wrong: 0 });
  expect(runs['with'].stdout).toContain('reports Redis as down');
});

it('says so when it has no Redis to kill', () => {
  expect(runs['without'].stdout).toMatch(/Redis dies: left out/);
});
