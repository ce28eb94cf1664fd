import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onCleanup, temporaryFolder } from '../support';

export const ROOT = join(__dirname, '../..');

/** Resolves to what the program printed. A failure's message has all of its output. */
export function run(cwd: string, [command, ...args]: string[], settings = {}) {
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    execFile(command, args, { cwd, env: { ...process.env, ...settings } }, (error, stdout, stderr) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve({ stdout, stderr }),
    );
  });
}

function newFolder(name: string): string {
  const { path, remove } = temporaryFolder(name);
  onCleanup(remove);
  return path;
}

export async function tarball(): Promise<string> {
  const folder = newFolder('tarball');
  const { stdout } = await run(ROOT, ['npm', 'pack', '--silent', '--pack-destination', folder]);
  return join(folder, stdout.trim());
}

/** A repository with one commit of the working tree, so that uncommitted changes are tested too. */
export async function gitUrl(): Promise<string> {
  const folder = newFolder('git');
  const git = [
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
  ];
  const settings = { GIT_DIR: folder, GIT_WORK_TREE: ROOT, GIT_INDEX_FILE: join(folder, 'index') };
  for (const step of [['init'], ['add', '--all'], ['commit', '--no-verify', '--message', 'Snapshot']]) {
    await run(ROOT, [...git, ...step], settings);
  }
  return `git+${pathToFileURL(folder).href}`;
}

/** A new project outside the checkout, with the files of consumer/ and the package installed from `source`. */
export async function install(source: string): Promise<string> {
  const project = newFolder('consumer');
  cpSync(join(__dirname, 'consumer'), project, { recursive: true });
  for (const copy of ['types.mts', 'types.cts']) cpSync(join(project, 'types.ts'), join(project, copy));
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await run(project, [
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    source,
    '@types/node@20',
  ]);
  return project;
}
