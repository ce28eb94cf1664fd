type Release = () => unknown;

/** What a command has opened, to be closed in the opposite order. */
export interface Resources {
  add(release: Release): void;
}

/** Runs `work` and then closes all that it opened, however it ended. The first failure is the one reported. */
export async function withResources(work: (resources: Resources) => Promise<void>): Promise<void> {
  const releases: Release[] = [];
  const failures: unknown[] = [];
  const note = (error: unknown) => failures.push(error);
  await work({ add: (release) => releases.unshift(release) }).catch(note);
  for (const release of releases) await Promise.resolve().then(release).catch(note);
  if (failures.length > 0) throw failures[0];
}
