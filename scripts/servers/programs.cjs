// Finds the system programs that tests and benchmarks need, and installs the missing ones.
const { spawnSync } = require('node:child_process');
const { existsSync, readdirSync, realpathSync } = require('node:fs');
const { delimiter, dirname, join } = require('node:path');

const isRoot = process.getuid?.() === 0;

/** The folders in `parent` whose names match, highest version first, each joined with `bin`. */
function versionedBins(parent, pattern) {
  const names = existsSync(parent) ? readdirSync(parent).filter((name) => pattern.test(name)) : [];
  names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return names.map((name) => join(parent, name, 'bin'));
}

const PROGRAMS = {
  postgres: {
    title: 'PostgreSQL',
    names: ['initdb'],
    // Distributions keep the server off PATH. They come first because what is on PATH may be a wrapper.
    folders: () => [
      ...versionedBins('/usr/lib/postgresql', /^\d+$/),
      ...versionedBins('/usr', /^pgsql-\d+$/),
      ...versionedBins('/opt/homebrew/opt', /^postgresql/),
      ...versionedBins('/usr/local/opt', /^postgresql/),
    ],
    packages: { 'apt-get': 'postgresql', dnf: 'postgresql-server', apk: 'postgresql', brew: 'postgresql@17' },
  },
  redis: {
    title: 'Redis',
    names: ['redis-server', 'valkey-server'],
    packages: { 'apt-get': 'redis-server', dnf: 'redis', apk: 'redis', brew: 'redis' },
  },
  chromium: {
    title: 'Chromium',
    names: ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'],
    folders: () => ['/Applications/Google Chrome.app/Contents/MacOS'],
    packages: { 'apt-get': 'chromium', dnf: 'chromium', apk: 'chromium', brew: '--cask google-chrome' },
  },
  wrk: {
    title: 'wrk',
    names: ['wrk'],
    packages: { 'apt-get': 'wrk', dnf: 'wrk', apk: 'wrk', brew: 'wrk' },
  },
};

const INSTALL_STEPS = {
  'apt-get': ['apt-get update', 'apt-get install -y --no-install-recommends'],
  dnf: ['dnf install -y'],
  apk: ['apk add'],
  brew: ['brew install'],
};

function locate({ names, folders = () => [] }) {
  const searched = [...folders(), ...(process.env.PATH ?? '').split(delimiter).filter(Boolean)];
  return names.flatMap((name) => searched.map((folder) => join(folder, name))).find(existsSync);
}

function install({ title, names, packages }) {
  const manager = Object.keys(INSTALL_STEPS).find((name) => locate({ names: [name] }));
  if (!manager) throw new Error(`${title} is missing. Install it, and put ${names[0]} on PATH.`);

  const command = (sudo) => {
    const prefix = isRoot || manager === 'brew' ? '' : sudo;
    return `${INSTALL_STEPS[manager].map((step) => prefix + step).join(' && ')} ${packages[manager]}`;
  };
  console.error(`${title} is missing. Installing it: ${command('sudo ')}`);
  // `sudo -n` fails where it would ask for a password, so an unattended run never hangs.
  spawnSync(command('sudo -n '), {
    shell: true,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
  return command('sudo ');
}

/** The path of 'postgres' (its initdb), 'redis', 'chromium' or 'wrk', installed first if need be. */
function program(name) {
  const wanted = PROGRAMS[name];
  const present = locate(wanted);
  if (present) return present;

  const command = install(wanted);
  const installed = locate(wanted);
  if (installed) return installed;
  throw new Error(`${wanted.title} could not be installed. Run this, then try again:\n\n  ${command}\n`);
}

/** The path of `postgres`, `psql`, `pg_dump` and so on, all from one installation. */
const postgresTool = (name) => join(dirname(realpathSync(program('postgres'))), name);

module.exports = { isRoot, postgresTool, program };
