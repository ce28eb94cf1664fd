import { EVENT_TYPES, type CacheEvent } from '../cache/observer';
import type { Runtime } from '../cache/runtime';
import { zeros } from './tally';

/** These come once for each key or attempt, so one fault could fill a log with them. */
const REPETITIVE: ReadonlySet<CacheEvent['type']> = new Set(['refresh-failed', 'filter-failed', 'mismatch']);
const QUIET_MS = 10_000;
const MAX_RECENT = 20;

export interface PastEvent extends CacheEvent {
  /** Milliseconds since 1970. */
  readonly at: number;
}

/** Counts every event, and tells the app of those that are news. */
export class Events {
  readonly counts = zeros(EVENT_TYPES);
  /** Newest first. */
  recent: readonly PastEvent[] = [];
  /** Messages name a keyspace and an error code, never a key, so there are few. */
  private readonly quietUntil = new Map<string, number>();

  constructor(
    private readonly runtime: Runtime,
    private readonly listener: ((event: CacheEvent) => void) | undefined,
  ) {}

  add(event: CacheEvent): void {
    this.counts[event.type]++;
    if (REPETITIVE.has(event.type)) {
      const now = this.runtime.now();
      if (now < (this.quietUntil.get(event.message) ?? now)) return;
      this.quietUntil.set(event.message, now + QUIET_MS);
    }
    this.recent = [{ ...event, at: this.runtime.wall() }, ...this.recent.slice(0, MAX_RECENT - 1)];
    try {
      this.listener?.(event);
    } catch (error) {
      // Events fire in the middle of applying the log, which a listener's fault must not cut short.
      process.emitWarning(error instanceof Error ? error : String(error));
    }
  }
}
