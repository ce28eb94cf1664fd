import { BloomFilter } from './bloom';
import { digest } from './digest';
import type { Environment } from './environment';
import type { Fill, Position, Rejected, Space, Stored } from './ports';

/** Small enough that no part holds up Redis or the event loop. */
const PART_BYTES = 384 * 1024;
const KEEP_MS = 10 * 60_000;
const HEAD = 'head';

interface Head {
  readonly position: Position;
  readonly capacity: number;
  readonly count: number;
  /** The digest of each part, which is also its key. */
  readonly parts: readonly string[];
}

/** The right, and the duty, to scan. */
export interface Commission {
  publish(bloom: BloomFilter): Promise<void>;
  release(): void;
}

/** Passes a built filter between processes as ordinary entries: a head, and parts that are named by their digest. */
export class FilterExchange {
  private readonly space: Space;

  constructor(
    private readonly keySpace: Space,
    private readonly environment: Environment,
  ) {
    // The keyspace's shape does not matter: every version of an entity has the same keys.
    this.space = {
      table: keySpace.table,
      column: `${keySpace.column}/filter`,
      view: 'rows',
      shape: 'bloom1',
    };
  }

  async obtain(): Promise<BloomFilter | Commission | 'busy'> {
    const { shared, gate } = this.environment;
    for (let rejected: Rejected; ;) {
      const lease = await shared.claim(this.space, [{ key: HEAD, rejected }]);
      const [claim] = lease.claims;
      if (claim === 'busy') return claim;
      if (typeof claim === 'object') {
        const bloom = await this.download(claim).catch(() => undefined);
        if (bloom) return bloom;
        rejected = rejected === undefined ? claim.version : 'any';
        continue;
      }
      let head: Fill | undefined;
      return {
        publish: async (bloom) => {
          if (claim === 'won') head = await this.upload(bloom, gate.position);
        },
        release: () => lease.settle(() => head),
      };
    }
  }

  /** Bits are only ever set, so parts that are copied after `position` hold at least what it promises. */
  private async upload(bloom: BloomFilter, position: Position): Promise<Fill> {
    const parts: string[] = [];
    for (let offset = 0; offset < bloom.bytes.length; offset += PART_BYTES) {
      const part = Buffer.from(bloom.bytes.subarray(offset, offset + PART_BYTES));
      const key = digest(part);
      const lease = await this.environment.shared.claim(this.space, [{ key, rejected: 'any' }]);
      lease.settle(() => this.fill(part.toString('base64')));
      // Answered after the fill. On a Cluster the head would otherwise overtake its parts, and cost a second scan.
      await this.environment.shared.isLocked(this.space, key);
      parts.push(key);
    }
    const head: Head = { position, capacity: bloom.capacity, count: bloom.count, parts };
    const body = JSON.stringify(head);
    return this.fill(digest(body) + body);
  }

  /** A filter with one bit missing would hide a row, so it is taken whole or not at all. */
  private async download({ body }: Stored): Promise<BloomFilter | undefined> {
    const { shared, gate } = this.environment;
    const json = body.slice(body.indexOf('{'));
    if (body !== digest(json) + json) return undefined;
    const head = JSON.parse(json) as Head;
    const bloom = new BloomFilter(head.capacity, head.count);
    for (const [index, key] of head.parts.entries()) {
      const [stored] = await shared.mget(this.space, [key]);
      const part = Buffer.from(stored?.body ?? '', 'base64');
      if (digest(part) !== key) return undefined;
      bloom.bytes.set(part, index * PART_BYTES);
    }
    const since = await gate.changedSince(head.position, this.keySpace);
    if (!since) return undefined;
    for (const key of since) bloom.add(key);
    return bloom.isFull ? undefined : bloom;
  }

  private fill(body: string): Fill {
    return { body, version: this.environment.runtime.wall(), keepMs: KEEP_MS };
  }
}
