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
  return controller.signal;
}
