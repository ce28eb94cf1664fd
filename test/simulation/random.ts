import { hashText } from '../../src/cache/bloom';

/** Every choice of one run, drawn from its seed. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = hashText(String(seed)) || 1;
  }

  /** Marsaglia's xorshift. */
  next(): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  /** From 1 to `most`. */
  upTo(most: number): number {
    return 1 + Math.floor(this.next() * most);
  }

  /** Each order of magnitude is as likely as the next, so that both close races and long waits come up. */
  span(least: number, most: number): number {
    return least * (most / least) ** this.next();
  }

  pick<T>(items: readonly T[]): T {
    return items[this.upTo(items.length) - 1]!;
  }
}
