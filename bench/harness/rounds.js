import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { progress, RESULTS, table } from './report.js';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function summarise(samples) {
  return Object.fromEntries(
    Object.keys(samples[0]).map((measure) => {
      const rounds = samples.map((sample) => sample[measure]);
      return [
        measure,
        { median: median(rounds), min: Math.min(...rounds), max: Math.max(...rounds), rounds },
      ];
    }),
  );
}

/** Measures each server once a round, in an order that turns round each time so that drift favours nobody. */
export async function alternate(servers, rounds, measure) {
  const samples = new Map(servers.map((server) => [server, []]));
  for (let round = 0; round < rounds; round++) {
    for (const server of round % 2 ? servers.toReversed() : servers) {
      samples.get(server).push(await measure(server, round));
    }
  }
  return servers.map((server) => {
    const { name, title, role } = server;
    return { name, title, role, ...summarise(samples.get(server)) };
  });
}

/** Profiles `server` during `run`, saves the profile, and prints where the time went. */
export async function profile(server, name, run) {
  await server.call('startProfile');
  await run();
  const recorded = await server.call('stopProfile');
  const file = join(RESULTS, `${name.match(/\w+/g).join('-').toLowerCase()}.cpuprofile`);
  mkdirSync(RESULTS, { recursive: true });
  writeFileSync(file, JSON.stringify(recorded));

  const self = new Map();
  for (const { callFrame, hitCount } of recorded.nodes) {
    const source = callFrame.url.split(/node_modules\/|\/dist\//).at(-1);
    const place = `${callFrame.functionName || '(anonymous)'} ${source && `${source}:${callFrame.lineNumber + 1}`}`;
    self.set(place, (self.get(place) ?? 0) + hitCount);
  }
  const total = [...self.values()].reduce((sum, hits) => sum + hits);
  const top = [...self].sort((a, b) => b[1] - a[1]).slice(0, 30);
  const rows = top.map(([place, hits]) => [place, `${((100 * hits) / total).toFixed(1)}%`]);
  progress(`${file}\n\n${table(['Function', 'Self time'], rows)}\n`);
}
