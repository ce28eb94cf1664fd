import { hashText } from './bloom';

/** Tells repeats from one-offs in fixed memory. A hint only: it forgets, and now and then mistakes a text. */
export class RecentlySeen {
  private readonly hashes: Uint32Array;

  constructor(size: number) {
    this.hashes = new Uint32Array(size);
  }

  note(text: string, seed?: number): boolean {
    const hash = hashText(text, seed);
    const index = hash % this.hashes.length;
    const seen = this.hashes[index] === hash;
    this.hashes[index] = hash;
    return seen;
  }

  has(text: string, seed?: number): boolean {
    const hash = hashText(text, seed);
    return this.hashes[hash % this.hashes.length] === hash;
  }
}
