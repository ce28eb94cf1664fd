import type { Runtime } from '../cache/runtime';

const LONGEST_STRIDE = 4096;
const STALE_MS = 2000;

/** Picks about `target` events a second, whatever their rate: all of them in a quiet process, few in a busy one. */
export class Sampler {
  private countdown = 1;
  private stride = 1;
  private samples = 0;
  private since: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly target: number,
  ) {
    this.since = runtime.now();
  }

  /** How many events this one stands for; 0 for most, at the price of one decrement. */
  weigh(): number {
    return --this.countdown > 0 ? 0 : this.take();
  }

  /** After a burst, the countdown could outlast the quiet that follows, and then give one read a burst's weight. */
  relax(): void {
    const now = this.runtime.now();
    if (now - this.since < STALE_MS) return;
    this.countdown = this.stride = 1;
    this.samples = 0;
    this.since = now;
  }

  private take(): number {
    const weight = this.stride;
    const now = this.runtime.now();
    const elapsed = now - this.since;
    if (++this.samples >= this.target || elapsed >= 1000) {
      const perSecond = (this.samples * this.stride * 1000) / Math.max(elapsed, 1);
      this.stride = Math.min(Math.ceil(perSecond / this.target), LONGEST_STRIDE);
      this.samples = 0;
      this.since = now;
    }
    // A fixed gap would fall in step with a query that reads the same number of keys each time.
    this.countdown = 1 + Math.floor(Math.random() * (2 * this.stride - 1));
    return weight;
  }
}
