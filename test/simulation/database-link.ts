import { CacheError } from '../../src/cache/errors';
import type { Host } from './scheduler';
import type { World } from './world';

/** `refused` fails at once, `stalled` answers when the cut ends, and `swallowed` never answers. */
export const CUTS = ['refused', 'stalled', 'swallowed'] as const;
type Cut = (typeof CUTS)[number];

/** How long a process may take to notice that the database is back. */
const AFTERMATH_MS = 150;

/** One process's connections to the database. Statements may overtake each other, as they do in a pool. */
export class DatabaseLink {
  /** A read that starts after this has no excuse to fail. */
  troubledUntil = -Infinity;
  private cut: { kind: Cut; until: number } | undefined;

  constructor(
    private readonly world: World,
    private readonly host: Host,
  ) {}

  sever(kind: Cut, until: number): void {
    this.cut = { kind, until };
    this.trouble(until);
  }

  /** A slow statement reads first and answers late, which is what makes its result old. */
  query<T>(statement: () => T, timeoutMs = this.world.plan.loadTimeout, slowMs = 0): Promise<T> {
    const { scheduler } = this.world;
    const cut = this.cut && this.cut.until > scheduler.now ? this.cut : undefined;
    return new Promise((resolve, reject) => {
      const runsAt = (cut?.kind === 'stalled' ? cut.until : scheduler.now) + this.world.hop();
      if (!cut || cut.kind === 'stalled') {
        return void scheduler.at(runsAt, () => {
          const result = statement();
          scheduler.at(runsAt + slowMs + this.world.hop(), () => resolve(result), this.host);
        });
      }
      // The driver's own timeout, just ahead of the cache's.
      const failsAt = cut.kind === 'refused' ? runsAt : scheduler.now + timeoutMs - 2;
      this.trouble(failsAt);
      const fail = () => {
        this.trouble(scheduler.now);
        reject(new CacheError('SOURCE_UNAVAILABLE', 'The database could not answer'));
      };
      scheduler.at(failsAt, fail, this.host);
    });
  }

  trouble(until: number): void {
    this.troubledUntil = Math.max(this.troubledUntil, until + AFTERMATH_MS);
  }
}
