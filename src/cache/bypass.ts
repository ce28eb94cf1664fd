import { readSource, type Environment } from './environment';
import { Flights, type Flight } from './flights';
import type { Lane } from './lane';
import type { MaybePromise } from './maybe-promise';
import type { Origin, ReadCounter } from './observer';
import type { Policy } from './policy';
import { keyName, type Source } from './ports';
import { Reader } from './reader';

interface Audit<V> extends Flight {
  readonly policy: Policy;
  readonly truth: Promise<V | null> | undefined;
}

const HITS: ReadonlySet<Origin> = new Set(['near', 'filter', 'redis', 'sentinel', 'lapsed']);

/** Reads that go round the cache: the `off` and `shadow` modes, and the comparison of hits with the source. */
export class Bypass<V> {
  readonly audits = new Flights<Audit<V>, void>((audit) => this.compare(audit));
  /** Reads the source, batched and under the cap, and stores nothing. */
  readonly direct: (key: string) => Promise<V | null>;
  private readonly count: ReadCounter;

  constructor(
    private readonly source: Source<V>,
    private readonly environment: Environment,
    lane: Lane,
    private readonly cached: (key: string, policy: Policy, reader: Reader) => MaybePromise<V | null>,
  ) {
    this.count = environment.observer.reads(source.id);
    // Readers of one key share a place while it waits, but never a query that has begun: that may predate a write.
    const waiting = new Map<string, Promise<V | null>>();
    const enqueue = lane.batcher(async (keys: readonly string[]) => {
      for (const key of keys) waiting.delete(key);
      const batch = { work: 'rebuild' as const, keyspace: source.id, keys: keys.length };
      const loaded = await readSource(environment, batch, () => source.load(keys));
      const results = loaded.map((result) =>
        result instanceof Error ? Promise.reject(result) : result.value,
      );
      return { results, finished: Promise.resolve() };
    });
    this.direct = (key) => {
      if (!waiting.has(key) && !lane.isFull) waiting.set(key, enqueue(key));
      return waiting.get(key) ?? enqueue(key);
    };
  }

  async get(key: string, policy: Policy, reader: Reader): Promise<V | null> {
    const { source } = this;
    reader.charge('load', source.id, key);
    const truth = this.direct(key);
    if (this.environment.mode === 'shadow') this.audit(key, policy, truth);
    const value = await truth;
    this.count('database', key);
    reader.trace?.(source.id, 'database');
    reader.saw(source, key, undefined, policy);
    if (value === null && source.kind === 'row') reader.charge('absent', source.id, key);
    return value;
  }

  /** Only rows are compared: a computed or defined value may rightly differ from one load to the next. */
  audit(key: string, policy: Policy, truth?: Promise<V | null>): void {
    const { gate, background } = this.environment;
    if ((this.source.kind !== 'row' && this.source.kind !== 'list') || this.audits.get(key)) return;
    background.run(this.audits.start({ key, epoch: gate.epoch, detached: false, policy, truth }));
  }

  private async compare(audit: Audit<V>): Promise<void> {
    const { gate, runtime, observer } = this.environment;
    const { id, space } = this.source;
    const reader = Reader.internal(runtime.now());
    let hit = false;
    reader.trace = (_, origin) => (hit = HITS.has(origin));
    const held = await this.cached(audit.key, audit.policy, reader);
    if (!hit) return;
    if (JSON.stringify(held) === JSON.stringify(await (audit.truth ?? this.direct(audit.key)))) {
      return observer.audited(id, true);
    }
    // A write that fell between the two reads is in the next poll, and detaches the audit.
    await gate.catchUp();
    if (audit.detached) return;
    observer.audited(id, false);
    observer.event({ type: 'mismatch', message: `A cached value of ${id} differed from the database` });
    await gate.announce({ keys: [keyName(space, audit.key)], resets: [] });
  }
}
