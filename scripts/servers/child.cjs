// Child processes, ports and folders that do not outlive this process, however it ends.
const { spawn } = require('node:child_process');
const { randomInt } = require('node:crypto');
const { mkdtempSync, rmSync } = require('node:fs');
const { createServer } = require('node:net');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

const START_DEADLINE_MS = 60_000;
const KEPT_OUTPUT_CHARS = 1_000_000;

/**
 * Runs a shell script once this process is gone, and returns a function that cancels it. No exit handler
 * runs after SIGKILL, but the kernel still closes the pipe that the shell is reading.
 */
function afterExit(script, ...args) {
  const shell = spawn('/bin/sh', ['-c', `read _; ${script}`, 'sh', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.unref();
  shell.stdin.unref();
  return () => shell.kill('SIGKILL');
}

function temporaryFolder(name) {
  const path = mkdtempSync(join(tmpdir(), `breakwater-${name}-`));
  const cancel = afterExit('sleep 2; rm -rf "$1"', path);
  const remove = () => {
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    cancel();
  };
  return { path, remove };
}

const canListen = (port) =>
  new Promise((resolve) => {
    const probe = createServer().on('error', () => resolve(false));
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
  });

/**
 * A port below the ephemeral range, so that no outgoing connection takes it while its server restarts.
 * The port 10,000 above it, where Redis Cluster puts its bus, is free too.
 */
async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 22_000);
    if ((await canListen(port)) && (await canListen(port + 10_000))) return port;
  }
}

/** Starts a program and resolves once its output matches `ready`. `endSignal` is what stops it at once. */
async function launch(command, args, { ready, endSignal = 'SIGKILL', ...options }) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise((resolve) => child.on('exit', (code, signal) => resolve(code ?? signal)));
  if (child.pid) {
    child.on('exit', afterExit('kill -s "$1" "$2"; kill -s CONT "$2"', endSignal.slice(3), `${child.pid}`));
  }

  /** Resolves to the exit code, or to the name of the signal that ended it. */
  const stop = (signal = endSignal) => {
    child.kill(signal);
    child.kill('SIGCONT');
    return exited;
  };

  let output = '';
  let deadline;
  const match = await new Promise((resolve, reject) => {
    const fail = (what) => reject(new Error(`${[command, ...args].join(' ')} ${what}:\n${output}`));
    let found;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
        if (output.length > 2 * KEPT_OUTPUT_CHARS) output = output.slice(-KEPT_OUTPUT_CHARS);
        if ((found ??= ready.exec(output))) resolve(found);
      });
    }
    child.on('error', reject).on('close', (code, signal) => fail(`ended with ${code ?? signal}`));
    deadline = setTimeout(() => {
      fail('did not get ready');
      void stop();
    }, START_DEADLINE_MS);
  }).finally(() => clearTimeout(deadline));

  return { pid: child.pid, match, exited, stop, output: () => output, signal: (name) => child.kill(name) };
}

module.exports = { freePort, launch, temporaryFolder };
