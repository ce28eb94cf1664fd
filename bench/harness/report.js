// Results go to stdout as Markdown and to bench/results/ as JSON. Progress goes to stderr.
import { mkdirSync, writeFileSync } from 'node:fs';
import { arch, availableParallelism, cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { sql } from './lab.js';

export const RESULTS = join(import.meta.dirname, '../results');

export const progress = (text) => console.error(`[${process.uptime().toFixed(0).padStart(3)} s] ${text}`);

export const number = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });
export const megabytes = (bytes) => `${number(bytes / 2 ** 20)} MB`;
export const verdict = (met) => (met ? 'met' : '**missed**');

/** The median, and half the range of the rounds as a share of it. */
export function withSpread({ median, min, max }) {
  const spread = Math.round((50 * (max - min)) / median);
  return spread > 0 && spread < Infinity ? `${number(median)} ±${spread}%` : number(median);
}

export function table(header, rows) {
  const widths = header.map((_, i) => Math.max(3, ...[header, ...rows].map((row) => `${row[i]}`.length)));
  const line = (row) => `| ${row.map((cell, i) => `${cell}`.padEnd(widths[i])).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

export const section = (title, header, rows) => console.log(`### ${title}\n\n${table(header, rows)}\n`);

/** Ours beside the best rival. `ratio` is above 1 where we are ahead, for a rate (`rps`) and for a time alike. */
export function standing({ servers, measure = 'rps' }) {
  const score = (server) => server[measure].median ** (measure === 'rps' ? 1 : -1);
  const ours = servers.find(({ role }) => role === 'ours');
  const [best] = servers.filter(({ role }) => role === 'rival').sort((a, b) => score(b) - score(a));
  return { ours, best, ratio: ours && best && score(ours) / score(best) };
}

export async function saveResults(lab, suite, flags, results) {
  const [{ server_version: postgres }] = await sql(lab.postgres.url, 'SHOW server_version');
  const [, redis] = /redis_version:(\S+)/.exec(await lab.redis.call('INFO', 'server'));
  const model = cpus()[0].model.replace('unknown', arch());
  const machine =
    `${availableParallelism()} cores (${model}), ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `Node ${process.versions.node}, PostgreSQL ${postgres.split(' ')[0]}, Redis ${redis}`;
  const file = join(RESULTS, `${suite}.json`);
  mkdirSync(RESULTS, { recursive: true });
  writeFileSync(file, JSON.stringify({ machine, flags, results }, null, 1));
  console.log(`${machine}.\n`);
  progress(`Saved ${file}`);
}

/** A failed workload gives no figures and fails the run, but the others are still measured. */
export async function resultsOf(name, measure) {
  try {
    return [await measure()].flat();
  } catch (error) {
    console.error(error);
    console.log(`**${name} failed**: ${error.message.split('\n')[0]}\n`);
    process.exitCode = 1;
    return [];
  }
}
