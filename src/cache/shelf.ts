import { hashText } from './bloom';
import { Entry } from './entry';
import type { Flight } from './flights';
import { andThen, type MaybePromise } from './maybe-promise';
import type { NearMap } from './near-tier';
import { JITTER, lifetime, type Policy } from './policy';
import type { Fill, Loaded, Source, Stored } from './ports';
import type { Runtime } from './runtime';

const ENTRY_BYTES = 160;

/** One keyspace's entries in this process, and their way to and from the form that Redis holds. */
export class Shelf<V> {
  /** Fields with different policies share entries, so Redis keeps them for the most patient field seen. */
  private keepMs = 0;
  private keepNullMs = 0;

  constructor(
    private readonly source: Source<V>,
    readonly near: NearMap<Entry<V>>,
    private readonly runtime: Runtime,
  ) {}

  get(key: string): Entry<V> | undefined {
    const entry = this.near.get(key);
    if (!entry?.basis) return entry;
    if (entry.basis.isLive()) {
      entry.basis.touch();
      return entry;
    }
    this.near.delete(key);
    return undefined;
  }

  retainFor(policy: Policy): void {
    this.keepMs = Math.max(this.keepMs, lifetime(policy));
    this.keepNullMs = Math.max(this.keepNullMs, policy.nullTtl);
  }

  /** Takes in a copy from Redis. One that cannot be read is a miss. */
  adopt(flight: Flight, stored: Stored): MaybePromise<Entry<V> | undefined> {
    let json: unknown;
    try {
      json = JSON.parse(stored.body);
    } catch {
      return undefined;
    }
    return andThen(this.source.revive(json), (loaded) => loaded && this.keep(flight, loaded, stored.version));
  }

  /** A detached flight's value may predate a write: it answers those who already wait, and is held nowhere. */
  keep(flight: Flight, { value, basis }: Loaded<V>, version: number): Entry<V> {
    const age = Math.max(0, this.runtime.wall() - version);
    // Drawn from the key and the version, so that every process lets the same copy lapse at the same time.
    const jitter = 1 - (JITTER * hashText(flight.key, version | 0)) / 2 ** 32;
    const entry = new Entry(value, this.runtime.now() - age, version, jitter, flight.epoch, basis);
    if (flight.detached || (basis && !basis.isLive())) return entry;
    const held = basis ? undefined : this.near.peek(flight.key);
    if (held?.slot && JSON.stringify(held.value) === JSON.stringify(value)) {
      // A reload that finds no change must not kill what was derived from the entry: LOGICAL may be serving that.
      entry.slot = held.slot;
      entry.slot.item = entry;
    } else {
      entry.slot = this.near.set(flight.key, entry, ENTRY_BYTES + weigh(value) + (basis?.bytes ?? 0));
    }
    return entry;
  }

  toFill(entry: Entry<V>): Fill {
    const keepMs = Math.ceil(entry.value === null ? this.keepNullMs : this.keepMs);
    return { body: JSON.stringify(entry.value), version: entry.version, keepMs };
  }
}

/** An upper estimate of the heap that a value takes. Sources give only arrays of arrays, text and numbers. */
function weigh(value: unknown): number {
  if (typeof value === 'string') return 24 + 2 * value.length;
  if (!Array.isArray(value)) return value === null ? 0 : 16;
  // An array that grew by `push` has room for 16 more items, and half as many again.
  let bytes = 48 + 12 * value.length + 128;
  for (const item of value) bytes += weigh(item);
  return bytes;
}
