import type { Slot } from './near-tier';

/** One key's value, in this process. `null` is the empty sentinel: the source has nothing under the key. */
export class Entry<V> {
  /** Unset for an entry that the near tier never took, such as the result of a detached flight. */
  slot: Slot<unknown> | undefined = undefined;
  refreshFailures = 0;
  nextRefreshAt = 0;

  constructor(
    readonly value: V | null,
    /** On this process's monotonic clock. */
    readonly loadedAt: number,
    /** The loading process's wall time, which tells one stored copy from the next. */
    readonly version: number,
    /** The share of the ttl that this entry lives. */
    readonly jitter: number,
    /** The gate's epoch when the flight for this entry began. */
    readonly epoch: number,
    readonly basis: Basis | undefined,
  ) {}
}

/** The entries that a derived value was made from. It is valid while all of them are live and unlapsed. */
export class Basis {
  until = Infinity;
  /** How many reads the derived value saves. */
  reads = 0;
  private whole = true;
  // Slots, not entries: a slot lets go of its rows when it dies, so a forgotten basis pins no memory.
  readonly slots: Slot<unknown>[] = [];

  get bytes(): number {
    return 250 + 130 * this.slots.length;
  }

  /** No entry means an answer that nothing would invalidate, such as the filter's "absent". */
  add(entry: Entry<unknown> | undefined, lapsesAt: number): void {
    this.reads++;
    if (lapsesAt < this.until) this.until = lapsesAt;
    if (!entry?.slot) {
      this.whole = false;
      return;
    }
    this.slots.push(entry.slot);
    if (entry.basis) this.restOn(entry.basis);
  }

  /** Takes in the reads behind one part of the derived value. */
  include(part: Basis): void {
    this.reads += part.reads;
    if (part.until < this.until) this.until = part.until;
    this.restOn(part);
  }

  isLive(): boolean {
    for (const slot of this.slots) if (slot.item === undefined) return false;
    return this.whole;
  }

  /** A hit on the derived value is a use of what it rests on; otherwise those entries would look cold. */
  touch(): void {
    for (const slot of this.slots) slot.touch();
  }

  private restOn(other: Basis): void {
    this.whole &&= other.whole;
    for (const slot of other.slots) this.slots.push(slot);
  }
}
