import type { Runtime } from '../cache/runtime';

const GENERATION_MS = 30_000;
const MAX_TRACKED = 1024;
const MAX_KEY_LENGTH = 200;
const SEPARATOR = '\0';

export interface HotKey {
  readonly keyspace: string;
  readonly key: string;
  /** An estimate, over the last 30 to 60 seconds. */
  readonly readsPerSecond: number;
}

/** The most read keys of the recent past, in bounded memory. */
export class HotKeys {
  private current = new Map<string, number>();
  private previous = new Map<string, number>();
  private currentSince: number;
  private previousSince: number;

  constructor(private readonly runtime: Runtime) {
    this.currentSince = this.previousSince = runtime.now();
  }

  add(keyspace: string, key: string, reads: number): void {
    if (key.length > MAX_KEY_LENGTH) return;
    this.age();
    const name = keyspace + SEPARATOR + key;
    this.current.set(name, (this.current.get(name) ?? 0) + reads);
    if (this.current.size > MAX_TRACKED) this.current = new Map(largest(this.current, MAX_TRACKED / 2));
  }

  top(count: number): HotKey[] {
    this.age();
    const totals = new Map(this.previous);
    for (const [name, reads] of this.current) totals.set(name, (totals.get(name) ?? 0) + reads);
    const seconds = Math.max(1, (this.runtime.now() - this.previousSince) / 1000);
    return largest(totals, count).map(([name, reads]) => {
      const cut = name.indexOf(SEPARATOR);
      return { keyspace: name.slice(0, cut), key: name.slice(cut + 1), readsPerSecond: reads / seconds };
    });
  }

  private age(): void {
    const now = this.runtime.now();
    while (now - this.currentSince >= GENERATION_MS) {
      const empty = this.current.size === 0;
      this.previous = this.current;
      this.current = new Map();
      this.currentSince = empty ? now : this.currentSince + GENERATION_MS;
      this.previousSince = this.currentSince - GENERATION_MS;
    }
  }
}

function largest(counts: Map<string, number>, count: number): [string, number][] {
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, count);
}
