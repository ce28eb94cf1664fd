import { RecentlySeen } from './recently-seen';

const PROBATION_SHARE = 0.1;
const MAX_USES = 3;
/** A slot, its row in a Map that may be half empty, and its key's header. */
const SLOT_BYTES = 220;

/** An item's place in the near tier. It is dead, for good, once `item` is gone. */
export class Slot<T> {
  uses = 0;
  queue: Queue | undefined = undefined;
  older: Slot<unknown> | undefined = undefined;
  newer: Slot<unknown> | undefined = undefined;

  constructor(
    public item: T | undefined,
    public key: string,
    readonly bytes: number,
    readonly home: { readonly seed: number; delete(key: string): void },
  ) {}

  touch(): void {
    if (this.uses < MAX_USES) this.uses++;
  }
}

class Queue {
  bytes = 0;
  oldest: Slot<unknown> | undefined = undefined;
  private newest: Slot<unknown> | undefined = undefined;

  push(slot: Slot<unknown>): void {
    slot.queue = this;
    slot.older = this.newest;
    if (this.newest) this.newest.newer = slot;
    else this.oldest = slot;
    this.newest = slot;
    this.bytes += slot.bytes;
  }

  remove(slot: Slot<unknown>): void {
    if (slot.older) slot.older.newer = slot.newer;
    else this.oldest = slot.newer;
    if (slot.newer) slot.newer.older = slot.older;
    else this.newest = slot.older;
    slot.queue = slot.older = slot.newer = undefined;
    this.bytes -= slot.bytes;
  }
}

/**
 * One byte budget for every keyspace and kept response of a process, with S3-FIFO eviction: a newcomer waits in a
 * small probation queue and reaches the main one only if it is used again. So a flood of once-only keys cannot
 * push hot rows out, and a hit costs one counter, not a move in a list.
 */
export class NearTier {
  evictions = 0;
  private maps = 0;
  private readonly probation = new Queue();
  private readonly main = new Queue();
  private readonly evicted: RecentlySeen;

  constructor(readonly budget: number) {
    this.evicted = new RecentlySeen(Math.ceil(budget / 1024));
  }

  get bytes(): number {
    return this.probation.bytes + this.main.bytes;
  }

  map<T>(): NearMap<T> {
    return new NearMap<T>(this, ++this.maps);
  }

  /** `proven` items have been used before, so they skip probation. */
  admit(slot: Slot<unknown>, proven: boolean): void {
    (proven || this.evicted.has(slot.key, slot.home.seed) ? this.main : this.probation).push(slot);
    while (this.bytes > this.budget) this.examineOldest();
  }

  private examineOldest(): void {
    const queue = this.probation.bytes > this.budget * PROBATION_SHARE ? this.probation : this.main;
    const slot = queue.oldest;
    if (!slot) return;
    if (slot.uses > 0) {
      slot.uses--;
      queue.remove(slot);
      this.main.push(slot);
      return;
    }
    if (queue === this.probation) this.evicted.note(slot.key, slot.home.seed);
    this.evictions++;
    slot.home.delete(slot.key);
  }
}

/** One keyspace's part of the near tier. */
export class NearMap<T> {
  private readonly slots = new Map<string, Slot<T>>();

  constructor(
    private readonly tier: NearTier,
    readonly seed: number,
  ) {}

  get size(): number {
    return this.slots.size;
  }

  get(key: string): T | undefined {
    const slot = this.slots.get(key);
    slot?.touch();
    return slot?.item;
  }

  /** Looks without counting a use. */
  peek(key: string): T | undefined {
    return this.slots.get(key)?.item;
  }

  /** Refuses an item so large that it would empty the probation queue by itself. */
  set(key: string, item: T, itemBytes: number): Slot<T> | undefined {
    const proven = (this.slots.get(key)?.uses ?? 0) > 0;
    this.delete(key);
    const bytes = SLOT_BYTES + 2 * key.length + itemBytes;
    if (bytes > this.tier.budget * PROBATION_SHARE) return undefined;
    const slot = new Slot(item, unshared(key), bytes, this);
    this.slots.set(slot.key, slot);
    this.tier.admit(slot, proven);
    return slot;
  }

  delete(key: string): void {
    const slot = this.slots.get(key);
    if (!slot) return;
    this.slots.delete(key);
    slot.queue?.remove(slot);
    slot.item = undefined;
    slot.key = '';
  }

  clear(): void {
    for (const key of this.slots.keys()) this.delete(key);
  }
}

/** V8 makes a substring of 13 or more characters point into its parent, which may be a whole request body. */
function unshared(key: string): string {
  return key.length < 13 ? key : (JSON.parse(JSON.stringify(key)) as string);
}
