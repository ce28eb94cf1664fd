// Makes a clone ready to run: installs from the lock file and builds, each only when it is needed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILD_INPUTS = [
  'src',
  'migrations',
  'schema',
  'scripts',
  'tsconfig.json',
  'package.json',
  'package-lock.json',
];
const STAMP = 'dist/.inputs';

function npm(reason, command) {
  console.error(`${reason}: npm ${command}`);
  // Everything goes to stderr, so that stdout belongs to the command that follows.
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const packagesIn = (lockFile) => (existsSync(lockFile) ? JSON.parse(readFileSync(lockFile)).packages : {});

function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional || devOptional),
  );
}

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => filesUnder(join(path, name)));
}

function hashOfInputs() {
  const hash = createHash('sha256');
  for (const file of BUILD_INPUTS.filter(existsSync).flatMap(filesUnder)) {
    hash.update(`${file}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

if (!isInstalled()) {
  // Both follow the lock file, but `ci` would first delete what is there.
  const install = existsSync('node_modules') ? 'install --no-save' : 'ci';
  // Without --ignore-scripts, npm would run `prepare`, which is this file.
  npm('Installing dependencies', `${install} --include=dev --ignore-scripts --no-audit --no-fund`);
}

const inputs = hashOfInputs();
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== inputs) {
  npm('Building', 'run --silent build');
  writeFileSync(STAMP, inputs);
}
