// Installs and builds what a benchmark needs, then runs it: node bench/start.js main|wide|scale|soak [flags]
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (path) => statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;

await import('../scripts/ensure-built.mjs');

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing the rivals: npm ci, in bench/');
  const options = { cwd: import.meta.dirname, shell: true, stdio: ['ignore', 2, 2] };
  const { status } = spawnSync('npm ci --ignore-scripts --no-audit --no-fund', options);
  if (status !== 0) process.exit(status ?? 1);
}

const [suite] = process.argv.splice(2, 1);
await import(`./${suite}.js`);
