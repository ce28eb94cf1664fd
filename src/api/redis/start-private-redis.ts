import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resources } from '../resources';

const PROGRAMS = ['redis-server', 'valkey-server'];

/**
 * `read` returns when our end of the pipe closes, which the kernel sees to however we end, kill -9 included.
 * The shell is in a process group of its own, so that Ctrl-C leaves Redis up while requests finish.
 */
const SUPERVISOR = 'folder=$1; shift; "$@" & read -r _; kill -9 $!; wait; rm -r "$folder"';

/** Starts a Redis that keeps nothing on disk, on a socket that only this user can reach. */
export async function startPrivateRedis(
  resources: Resources,
): Promise<{ program: string; path: string } | undefined> {
  const program = PROGRAMS.find((name) => spawnSync(name, ['--version']).status === 0);
  if (!program) return undefined;

  const folder = mkdtempSync(join(tmpdir(), 'breakwater-redis-'));
  const path = join(folder, 'socket');
  const options = { port: '0', unixsocket: path, dir: folder, save: '', maxmemory: '256mb' };
  const flags = Object.entries({ ...options, 'maxmemory-policy': 'allkeys-lru' }).flatMap(([name, value]) => [
    `--${name}`,
    value,
  ]);
  const supervisor = spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', folder, program, ...flags], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = once(supervisor, 'exit');
  resources.add(() => {
    supervisor.stdin.destroy();
    return ended;
  });

  const deadline = performance.now() + 10_000;
  while (!existsSync(path)) {
    if (performance.now() > deadline) {
      throw new Error(`${program} did not start. Set REDIS_URL to a running server, or REDIS_MODE=off.`);
    }
    await sleep(10);
  }
  return { program, path };
}
