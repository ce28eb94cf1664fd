/** 14.4 bits and 10 probes a key give one false "maybe" in 1,000 at full capacity. */
const BITS_PER_KEY = 14.4;
const PROBES = 10;

// Looked up once: inside a vm context, as under jest, each use of a global is slow.
const { imul } = Math;

function finalise(hash: number): number {
  hash = imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

/** A 32-bit hash that every process computes alike. Not for secrets. */
export function hashText(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) {
    hash = imul(hash ^ text.charCodeAt(i), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return finalise(hash);
}

export class BloomFilter {
  readonly bytes: Uint8Array;
  private readonly scale: number;

  constructor(
    readonly capacity: number,
    /** About how many different keys it holds. */
    public count = 0,
  ) {
    this.bytes = new Uint8Array(Math.ceil((capacity * BITS_PER_KEY) / 8));
    this.scale = (this.bytes.length * 8) / 2 ** 32;
  }

  get isFull(): boolean {
    return this.count > this.capacity;
  }

  has(key: string): boolean {
    return this.probe(key, false);
  }

  /** Returns whether the key seemed to be there already. */
  add(key: string): boolean {
    const known = this.probe(key, true);
    if (!known) this.count++;
    return known;
  }

  private probe(key: string, set: boolean): boolean {
    const { bytes, scale } = this;
    const step = hashText(key, 0x9747b28c);
    let hash = hashText(key);
    let found = true;
    for (let i = 0; i < PROBES; i++, hash = (hash + step) >>> 0) {
      const bit = (hash * scale) >>> 0;
      const byte = bytes[bit >>> 3] ?? 0;
      const mask = 1 << (bit & 7);
      if (byte & mask) continue;
      if (!set) return false;
      found = false;
      bytes[bit >>> 3] = byte | mask;
    }
    return found;
  }
}
