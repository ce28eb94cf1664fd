import type { Basis, Entry } from './entry';
import type { Origin } from './observer';
import { lapsesAt, type Policy } from './policy';
import type { Source } from './ports';

export interface Cost {
  /** An id that no row has, or a key that must be read from its source. */
  readonly kind: 'absent' | 'load';
  /** Such as `Shop.id`. */
  readonly keyspace: string;
  readonly key: string;
}

/** One request, as the loaders see it. Loaders are shared by all requests; this is the part that is not. */
export class Reader {
  /** The window has been checked once for the whole request, which runs no code that could write. */
  pastGate = false;
  /** Its hits are compared with the source. */
  audited = false;
  /** It is the cache's own, for an audit or a warm-up: it uses the tiers in every mode, and is not traffic. */
  internal = false;
  /** It needs an entry for every answer, so it may not take the filter's word. */
  exact = false;
  /** Some answer was given without knowing what had been written. */
  unverified = false;
  /** Collects what is read, when a value is being derived from it. */
  basis: Basis | undefined = undefined;
  trace: ((keyspace: string, origin: Origin) => void) | undefined = undefined;
  /** Loads that failed. A request that is run again, by Apollo, gets the same errors without waiting twice. */
  failures: Map<string, unknown> | undefined = undefined;

  constructor(
    readonly context: unknown,
    readonly startedAt: number,
    private readonly admit?: (context: unknown, cost: Cost) => void,
  ) {}

  static internal(startedAt: number): Reader {
    const reader = new Reader(undefined, startedAt);
    reader.internal = true;
    return reader;
  }

  /** May throw, to refuse the read. */
  charge(kind: Cost['kind'], keyspace: string, key: string): void {
    this.admit?.(this.context, { kind, keyspace, key });
  }

  saw(_source: Source<unknown>, _key: string, entry: Entry<unknown> | undefined, policy: Policy): void {
    this.basis?.add(entry, entry ? lapsesAt(entry, policy) : 0);
  }
}
