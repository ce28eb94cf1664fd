import type { Background } from './background';
import { CacheError } from './errors';
import type { Lane } from './lane';
import type { MaybePromise } from './maybe-promise';
import type { NearTier } from './near-tier';
import type { Observer, Work } from './observer';
import type { Gate, SharedTier } from './ports';
import type { Reader } from './reader';
import { withDeadline, type Runtime } from './runtime';

export const MODES = ['on', 'shadow', 'off'] as const;
export type Mode = (typeof MODES)[number];

export const MAX_BATCH = 1000;

/** What all the loaders of one process share. */
export interface Environment {
  readonly runtime: Runtime;
  readonly background: Background;
  readonly observer: Observer;
  readonly near: NearTier;
  readonly shared: SharedTier;
  readonly gate: Gate;
  readonly loadTimeout: number;
  mode: Mode;
}

/** Refreshes have a lane of their own, so that they never take a waiting reader's turn. */
export interface Lanes {
  readonly rebuild: Lane;
  readonly refresh: Lane;
}

export function timedOut(environment: Environment, keyspace: string): CacheError {
  return new CacheError(
    'SOURCE_UNAVAILABLE',
    `${keyspace} was not loaded within ${environment.loadTimeout} ms`,
  );
}

/** Every read of a source goes through here, so each is observed and has a deadline. */
export function readSource<T>(
  environment: Environment,
  batch: { work: Work; keyspace: string; keys: number },
  read: () => Promise<T>,
): Promise<T> {
  const { runtime, observer, loadTimeout } = environment;
  return observer.work(batch.work, batch.keyspace, batch.keys, () =>
    withDeadline(runtime, loadTimeout, read, () => timedOut(environment, batch.keyspace)),
  );
}

/** Lets many reads share one wait for the window. Each still checks it, and decides for itself what doubt means. */
export function afterWindow<T>(
  { gate, mode }: Environment,
  reader: Reader,
  reads: () => MaybePromise<T>,
): MaybePromise<T> {
  if (mode !== 'on' || reader.pastGate || gate.isOpen(reader.startedAt)) return reads();
  return gate.wait(reader.startedAt, true).then(reads);
}
