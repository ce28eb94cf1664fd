import { Entry } from './entry';
import { readSource, timedOut, type Environment } from './environment';
import { Flights, type Flight } from './flights';
import type { Lane, Turn } from './lane';
import { judge, type Policy } from './policy';
import type { Lease, Rejected, Source, Stored } from './ports';
import { sleep } from './runtime';
import type { Shelf } from './shelf';

const FIRST_PAUSE_MS = 4;
const LONGEST_PAUSE_MS = 60;
/** The share of its time that a flight leaves to another process's load, which may hang where ours would not. */
const PATIENCE = 0.75;

interface Rebuild extends Flight {
  readonly deadline: number;
  policy: Policy;
  /** Whether it leaves the load to another process that holds the lock. */
  patient: boolean;
  rejected: Rejected;
}

type Outcome<V> = Entry<V> | Stored | 'busy';

export interface Rebuilt<V> {
  readonly entry: Entry<V>;
  /** Another process did the load. */
  readonly waited: boolean;
}

/**
 * Rebuilds missing and lapsed keys in rounds of: claim (look again, else SET NX), one query, fenced fill.
 *
 * The lock is also the fence. A rebuild reads the old row; a write commits; the relay deletes the entry and the
 * lock; the rebuild's fill finds that the lock is no longer its own, and stores nothing.
 */
export class Rebuilder<V> {
  readonly flights = new Flights<Rebuild, Rebuilt<V>>((flight) => this.fly(flight));
  private readonly nextRound: (flight: Rebuild) => Promise<Outcome<V>>;

  constructor(
    private readonly work: 'rebuild' | 'refresh',
    private readonly source: Source<V>,
    private readonly shelf: Shelf<V>,
    private readonly environment: Environment,
    readonly lane: Lane,
  ) {
    this.nextRound = lane.batcher((flights) => this.round(flights));
  }

  /** `rejected` is the version of the copy in hand, which the second look must not hand back. */
  join(key: string, policy: Policy, rejected: Rejected): Promise<Rebuilt<V>> {
    const { runtime, gate, loadTimeout } = this.environment;
    const patient = policy.strategy !== 'PASS_THROUGH';
    this.shelf.retainFor(policy);
    const running = this.flights.get(key);
    if (!running) {
      const deadline = runtime.now() + loadTimeout;
      return this.flights.start({
        key,
        epoch: gate.epoch,
        detached: false,
        deadline,
        policy,
        patient,
        rejected,
      });
    }
    running.flight.patient &&= patient;
    if (policy.ttl < running.flight.policy.ttl) running.flight.policy = policy;
    return running.result;
  }

  private async fly(flight: Rebuild): Promise<Rebuilt<V>> {
    const { runtime, loadTimeout } = this.environment;
    const patientUntil = runtime.now() + PATIENCE * loadTimeout;
    let pause = FIRST_PAUSE_MS;
    for (let refusals = 0; runtime.now() < flight.deadline;) {
      const outcome = await this.nextRound(flight);
      if (outcome instanceof Entry) return { entry: outcome, waited: false };
      if (outcome === 'busy') {
        await sleep(runtime, pause);
        pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
        flight.patient &&= runtime.now() < patientUntil;
        continue;
      }
      const entry = await this.shelf.adopt(flight, outcome);
      if (entry && judge(entry, flight.policy, runtime.now()) === 'fresh') return { entry, waited: true };
      // Copies that keep going bad before they arrive are not worth waiting for.
      flight.rejected = ++refusals < 2 ? outcome.version : 'any';
      flight.patient &&= refusals < 2;
    }
    throw timedOut(this.environment, this.source.id);
  }

  private async round(flights: readonly Rebuild[]): Promise<Turn<Outcome<V>>> {
    const { shared, runtime, loadTimeout } = this.environment;
    // A load that hangs lets its locks lapse, or each later reader would begin its own full wait for it.
    const lease = await shared.claim(this.source.space, flights, PATIENCE * loadTimeout);
    const now = runtime.now();
    const early = flights.map((flight, index): Stored | 'busy' | undefined => {
      const claim = lease.claims[index];
      if (typeof claim === 'object') return claim;
      // A detached waiter loads for itself, or a key that is written faster than it fills would starve it.
      const waits = claim === 'busy' && flight.patient && !flight.detached;
      return waits || now >= flight.deadline ? 'busy' : undefined;
    });
    const finished = this.load(flights, early, lease);
    const results = early.map(
      (outcome, index) =>
        outcome ??
        finished.then((entries) => {
          const entry = entries[index];
          if (entry instanceof Entry) return entry;
          throw entry;
        }),
    );
    return { results, finished };
  }

  /** Loads the flights that have no outcome yet. The result is indexed like `flights`. */
  private async load(
    flights: readonly Rebuild[],
    early: readonly unknown[],
    lease: Lease,
  ): Promise<(Entry<V> | Error | undefined)[]> {
    const { source, shelf, environment, work } = this;
    const keys = flights.filter((_, index) => !early[index]).map((flight) => flight.key);
    let version = environment.runtime.wall();
    // Other processes wait for any version but the one they rejected, and clocks differ enough to repeat it.
    while (flights.some((flight) => flight.rejected === version)) version++;
    let entries: (Entry<V> | Error | undefined)[] = [];
    try {
      if (keys.length === 0) return entries;
      const batch = { work, keyspace: source.id, keys: keys.length };
      const results = (await readSource(environment, batch, () => source.load(keys))).values();
      entries = flights.map((flight, index) => {
        const result = early[index] ? undefined : results.next().value;
        return !result || result instanceof Error ? result : shelf.keep(flight, result, version);
      });
      return entries;
    } finally {
      // After a failure too, so that other processes need not wait for the locks to expire.
      lease.settle((index) => {
        const entry = entries[index];
        return entry instanceof Entry ? shelf.toFill(entry) : undefined;
      });
    }
  }
}
