/** Upper bounds, in milliseconds: from a kept response to a load that times out. */
export const BOUNDS_MS: readonly number[] = [
  0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000,
];

export interface Durations {
  /** How many took at most `boundsMs[i]` and more than the bound before. The extra last one has no upper bound. */
  readonly counts: readonly number[];
  readonly sumMs: number;
}

export class Histogram {
  private readonly counts = new Float64Array(BOUNDS_MS.length + 1);
  private sumMs = 0;

  get total(): number {
    return this.counts.reduce((sum, count) => sum + count);
  }

  add(ms: number): void {
    let bucket = 0;
    // Nearly every value is in the first few buckets, so a scan beats a search.
    while (bucket < BOUNDS_MS.length && ms > BOUNDS_MS[bucket]!) bucket++;
    this.counts[bucket]!++;
    this.sumMs += ms;
  }

  read(): Durations {
    return { counts: [...this.counts], sumMs: this.sumMs };
  }
}
