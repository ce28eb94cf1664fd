import {
  ORIGINS,
  type CacheEvent,
  type Observer,
  type Origin,
  type ReadCounter,
  type Route,
  type Work,
} from '../cache/observer';

export interface KeyspaceCounts {
  /** Keys read, by where the answer came from. */
  readonly reads: Record<Origin, number>;
  /** Batches begun. `rebuild` and `refresh` are one query each. */
  readonly batches: Record<Work, number>;
  /** Hits that were compared with the database. */
  readonly audits: { matched: number; differed: number };
}

/** The observer that every cache has: it counts. */
export class Statistics implements Observer {
  readonly keyspaces = new Map<string, KeyspaceCounts>();
  readonly responses: Record<Route, number> = { kept: 0, compiled: 0, apollo: 0 };
  polls = 0;

  constructor(private readonly onEvent?: (event: CacheEvent) => void) {}

  reads(keyspace: string): ReadCounter {
    const { reads } = this.countsOf(keyspace);
    return (origin) => void reads[origin]++;
  }

  work<T>(work: Work, keyspace: string, _keys: number, run: () => Promise<T>): Promise<T> {
    this.countsOf(keyspace).batches[work]++;
    return run();
  }

  audited(keyspace: string, matched: boolean): void {
    this.countsOf(keyspace).audits[matched ? 'matched' : 'differed']++;
  }

  responded(route: Route): void {
    this.responses[route]++;
  }

  polled(): void {
    this.polls++;
  }

  event(event: CacheEvent): void {
    try {
      this.onEvent?.(event);
    } catch (error) {
      // Events fire in the middle of applying the log, which a listener's fault must not cut short.
      process.emitWarning(error as Error);
    }
  }

  private countsOf(keyspace: string): KeyspaceCounts {
    let counts = this.keyspaces.get(keyspace);
    if (!counts) {
      counts = {
        reads: Object.fromEntries(ORIGINS.map((origin) => [origin, 0])) as Record<Origin, number>,
        batches: { lookup: 0, rebuild: 0, refresh: 0, scan: 0 },
        audits: { matched: 0, differed: 0 },
      };
      this.keyspaces.set(keyspace, counts);
    }
    return counts;
  }
}
