import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readlinkSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '../errors';

/**
 * Claims a folder for this process, and returns the function that gives it up. The lock is a link to a socket on
 * which its holder listens. Unlike a process id, that is dead the moment the holder is, and is never reused.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const lock = join(folder, 'lock');
  const socket = join(tmpdir(), `breakwater-${randomBytes(8).toString('hex')}.sock`);
  const beacon = createServer((caller) => caller.destroy()).unref();
  await once(beacon.listen(socket), 'listening');
  try {
    while (!link(socket, lock)) {
      const holder = readlinkSync(lock);
      if (await answers(holder)) {
        throw new Error(
          `The data folder ${folder} is in use by another Breakwater process that is already running. ` +
            'Stop that one, or set DATA_DIR to another folder.',
        );
      }
      // Another starter may have replaced the dead lock while we were knocking.
      if (readlinkSync(lock) === holder) unlinkSync(lock);
    }
  } catch (error) {
    beacon.close();
    throw error;
  }
  return () => {
    rmSync(lock, { force: true });
    beacon.close();
  };
}

function link(target: string, path: string): boolean {
  try {
    symlinkSync(target, path);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

async function answers(socket: string): Promise<boolean> {
  const call = connect(socket);
  try {
    await once(call, 'connect');
    return true;
  } catch (error) {
    if (hasCode(error, 'ECONNREFUSED', 'ENOENT')) return false;
    throw error;
  } finally {
    call.destroy();
  }
}
