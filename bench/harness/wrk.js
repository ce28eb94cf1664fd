import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchers } from './project.js';

const SCRIPT = join(import.meta.dirname, 'requests.lua');
const GRACE_SECONDS = 30;
const wrk = launchers.program('wrk');

const luaTable = (object) =>
  `{${Object.entries(object)
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) => `["${key}"]=${typeof value === 'object' ? luaTable(value) : JSON.stringify(value)}`,
    )}}`;

/**
 * Sends `request`, its slots filled from `ids`, for `seconds`; or with `inOrder`, once for each id.
 * Every request is answered before this resolves, and one bad answer rejects it.
 */
export async function load(lab, server, { request, ids, inOrder, seconds, seed, connections = 64, pause }) {
  const [planFile, idFile] = ['plan.lua', 'ids.txt'].map((name) => join(lab.folder, name));
  writeFileSync(idFile, ids.map((id) => server.encodeId?.(id) ?? id).join('\n'));
  writeFileSync(planFile, `return ${luaTable({ ...request, ids: idFile, inOrder, seconds, seed, pause })}`);

  const limit = Math.ceil(seconds) + GRACE_SECONDS;
  const flags = [
    '-t1',
    `-c${connections}`,
    `-d${limit}s`,
    `--timeout=${GRACE_SECONDS}s`,
    `--script=${SCRIPT}`,
  ];
  const child = spawn(wrk, [...flags, server.url, '--', planFile], { stdio: ['ignore', 'pipe', 'inherit'] });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text) => {
    output += text;
    // wrk knows only whole seconds, and prints its figures when it is interrupted.
    if (/^finished .*\n/m.test(output) && !child.killed) child.kill('SIGINT');
  });
  await once(child, 'close');

  const [, requests, elapsed, failure] = /^finished (\S+) (\S+) (.*)$/m.exec(output) ?? [];
  const [, p50, p99, socketErrors] = /^latency (\S+) (\S+) (\S+)$/m.exec(output) ?? [];
  if (failure) throw new Error(`${server.name} answered ${failure}`);
  if (!requests || socketErrors !== '0')
    throw new Error(`${server.name} left requests unanswered:\n${output}`);
  return { requests: Number(requests), rps: requests / elapsed, p50: p50 / 1000, p99: p99 / 1000 };
}
