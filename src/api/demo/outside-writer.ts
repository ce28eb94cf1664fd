import { isDeepStrictEqual } from 'node:util';
import type { Pool } from 'pg';
import type { Question } from './traffic';

/** W, the cache's default freshness window. */
export const WINDOW_MS = 20;
const SHOP = '2';

const nameAt = (version: number) => `Renamed ${version}`;

/** Renames one shop again and again, behind the app's back, and knows which names a reader may be given. */
export class OutsideWriter {
  private begun = 0;
  /** When each version was known to be committed. */
  private readonly committedAt: number[] = [];

  constructor(private readonly pool: Pool) {}

  /** The first write only sets the scene. */
  get renames(): number {
    return this.committedAt.length - 1;
  }

  async write(): Promise<void> {
    const version = this.begun++;
    await this.pool.query('UPDATE shops SET name = $1 WHERE id = $2', [nameAt(version), SHOP]);
    this.committedAt[version] = performance.now();
  }

  /** The answer must be no older than the last write committed W before it was asked. */
  ask(): Question {
    const seenBy = performance.now() - WINDOW_MS;
    const oldest = Math.max(
      0,
      this.committedAt.findLastIndex((at) => at <= seenBy),
    );
    return {
      query: 'query ($id: ID!) { shop(id: $id) { name } }',
      variables: { id: SHOP },
      isRight: (data) => {
        const allowed = Array.from({ length: this.begun - oldest }, (_, newer) => nameAt(oldest + newer));
        return allowed.some((name) => isDeepStrictEqual(data, { shop: { name } }));
      },
    };
  }
}
