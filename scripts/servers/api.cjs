// Runs the built shop API as a process of its own.
const { execFile } = require('node:child_process');
const { createHmac } = require('node:crypto');
const { join } = require('node:path');
const { promisify } = require('node:util');
const { launch } = require('./child.cjs');

const CLI = join(__dirname, '../../dist/src/api/cli.js');

/** The caller's own DATABASE_URL, REDIS_URL and the like must never reach a throw-away API. */
function environment(settings) {
  const { PATH, HOME, TMPDIR } = process.env;
  return { PATH, HOME, TMPDIR, ...settings };
}

/** Runs `migrate`, `seed` and so on to their end; rejects with `code`, `stdout` and `stderr` on a failure. */
const runCli = (args, settings, options = {}) =>
  promisify(execFile)(process.execPath, [CLI, ...args], { ...options, env: environment(settings) });

/** Serves on a free port. `url` is the origin, with no path. */
async function startApi(settings, { nodeArgs = [], args = [], ...options } = {}) {
  const child = await launch(process.execPath, [...nodeArgs, CLI, 'serve', ...args], {
    ...options,
    env: environment({ PORT: '0', ...settings }),
    ready: /^(\{.*"msg":"listening".*\})\n/m,
  });
  return { ...child, url: new URL(JSON.parse(child.match[1]).url).origin };
}

/** An HS256 bearer token that lasts an hour unless `claims` has its own `exp`. */
function signToken(secret, claims) {
  const body = [
    { alg: 'HS256', typ: 'JWT' },
    { exp: Math.floor(Date.now() / 1000) + 3600, ...claims },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${body}.${createHmac('sha256', secret).update(body).digest('base64url')}`;
}

module.exports = { runCli, signToken, startApi };
