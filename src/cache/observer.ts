import type { Basis } from './entry';

/** Where the answer for one key came from, in the order of the read path. */
export const ORIGINS = [
  'impossible',
  'near',
  'filter',
  'redis',
  'sentinel',
  'lapsed',
  'waited',
  'database',
  'unverified',
] as const;
export type Origin = (typeof ORIGINS)[number];

/** Batched work: an MGET, a load that a reader awaits, a load that nobody awaits, a filter's key scan. */
export const WORKS = ['lookup', 'rebuild', 'refresh', 'scan'] as const;
export type Work = (typeof WORKS)[number];

/** How a response was made. */
export const ROUTES = ['kept', 'compiled', 'apollo'] as const;
export type Route = (typeof ROUTES)[number];

export const EVENT_TYPES = [
  'redis-down',
  'redis-up',
  'database-down',
  'database-up',
  'reset',
  'refresh-failed',
  'filter-failed',
  'mismatch',
  'short-cut-off',
] as const;

/** Something that an operator should hear of. Messages hold no keys, row values or secrets. */
export interface CacheEvent {
  readonly type: (typeof EVENT_TYPES)[number];
  readonly message: string;
}

export type ReadCounter = (origin: Origin, key: string) => void;

/** The one port through which metrics, traces and logs learn what the cache does. */
export interface Observer {
  /** Called once for each keyspace; the counter runs on every read, so it must be cheap. */
  reads(keyspace: string): ReadCounter;
  work<T>(work: Work, keyspace: string, keys: number, run: () => Promise<T>): Promise<T>;
  /** A hit was compared with the source. */
  audited(keyspace: string, matched: boolean): void;
  /** A kept response, or a kept part of one, stood for these reads. */
  reused(kept: Basis): void;
  responded(route: Route, startedAt: number): void;
  polled(ms: number): void;
  event(event: CacheEvent): void;
}

/** Names an error without its message, which may quote a key, a row or a password. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown error';
  if (error.cause instanceof Error) return describe(error.cause);
  if ('code' in error && typeof error.code === 'string') return error.code;
  return /^[A-Z]{3,}\b/.exec(error.message)?.[0] ?? error.name;
}
