import type { Entry } from './entry';
import { misuse } from './errors';

export const STRATEGIES = ['PASS_THROUGH', 'MUTEX', 'LOGICAL'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** What a user writes. Times are in seconds. */
export interface PolicyOptions {
  /** What a reader does about a missing or lapsed key. Default: MUTEX. */
  strategy?: Strategy;
  /** Writes invalidate at once, so this only bounds how long an untouched entry is held. Default: 30 minutes. */
  ttl?: number;
  /** The ttl of "there is no such row". Default: 2 minutes, or `ttl` if that is shorter. */
  nullTtl?: number;
  /** How long past its ttl LOGICAL may serve an entry that it could not refresh. Default: 24 hours. */
  maxStale?: number;
}

/** The same, complete, in milliseconds. */
export type Policy = Readonly<Required<PolicyOptions>>;

export const DEFAULT_POLICY: Policy = {
  strategy: 'MUTEX',
  ttl: 30 * 60_000,
  nullTtl: 2 * 60_000,
  maxStale: 24 * 3_600_000,
};

/** Entries lapse up to this share of their ttl early, so that those loaded together do not lapse together. */
export const JITTER = 0.1;
const MAX_SECONDS = 10 * 365 * 86_400;

export function resolvePolicy(options: PolicyOptions, base: Policy): Policy {
  const strategy = options.strategy ?? base.strategy;
  if (!STRATEGIES.includes(strategy)) {
    throw misuse(`strategy must be one of ${STRATEGIES.join(', ')}, not ${strategy}`);
  }
  const milliseconds = (name: 'ttl' | 'nullTtl' | 'maxStale', least: number): number | undefined => {
    const seconds = options[name];
    if (seconds == null) return undefined;
    if (typeof seconds === 'number' && seconds >= least && seconds <= MAX_SECONDS) return seconds * 1000;
    throw misuse(`${name} must be a number of seconds from ${least} to ${MAX_SECONDS}, not ${seconds}`);
  };
  const ttl = milliseconds('ttl', 0.001) ?? base.ttl;
  return {
    strategy,
    ttl,
    nullTtl: milliseconds('nullTtl', 0.001) ?? Math.min(base.nullTtl, ttl),
    maxStale: milliseconds('maxStale', 0) ?? base.maxStale,
  };
}

export function lapsesAt(entry: Entry<unknown>, policy: Policy): number {
  const own = entry.loadedAt + (entry.value === null ? policy.nullTtl : policy.ttl) * entry.jitter;
  return entry.basis ? Math.min(own, entry.basis.until) : own;
}

/** `stale` is served while a refresh runs behind it; `expired` counts as missing. */
export function judge(entry: Entry<unknown>, policy: Policy, now: number): 'fresh' | 'stale' | 'expired' {
  const overdue = now - lapsesAt(entry, policy);
  if (overdue < 0) return 'fresh';
  const servable = policy.strategy === 'LOGICAL' && entry.value !== null && overdue < policy.maxStale;
  return servable ? 'stale' : 'expired';
}

/** How long an entry can be of use under this policy. */
export function lifetime(policy: Policy): number {
  return policy.ttl + (policy.strategy === 'LOGICAL' ? policy.maxStale : 0);
}
