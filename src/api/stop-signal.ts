/** Longer than requests get to finish. A silent database never confirms that its connections are closed. */
const STOP_DEADLINE_MS = 15_000;

function giveUp(): never {
  console.error(
    `breakwater: connections were still open ${STOP_DEADLINE_MS / 1000} s after the signal to stop`,
  );
  process.exit(1);
}

/** Aborts, with the reason, when the server should finish its requests and stop. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // Not `once`: under npm, one Ctrl-C arrives twice, from the terminal and from npm.
  for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => controller.abort(name));

  // npm cannot pass on a kill -9, and the shell that npx puts between us passes on nothing.
  if (process.env.npm_lifecycle_event === 'start' || process.env.npm_lifecycle_event === 'npx') {
    const parent = process.ppid;
    setInterval(() => process.ppid !== parent && controller.abort('npm has ended'), 250).unref();
  }

  controller.signal.addEventListener('abort', () => setTimeout(giveUp, STOP_DEADLINE_MS).unref());
  return controller.signal;
}
