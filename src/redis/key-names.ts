import { VIEWS, type View } from '../cache/ports';

/** Part of every key, so that entries in another format are never met. */
const FORMAT = 1;

/**
 * The hash tags of a Cluster. Their slots lie one in the middle of each sixteenth of the slot range, so that an
 * evenly divided Cluster of up to 16 nodes has keys on every node.
 */
export const CLUSTER_TAGS = '18 5x 1a j 19 2 64 2t 7t 34 du 2j 6r 22 dt t'.split(' ');

/** `<prefix>:<format>:<log>:{<tag>}:`, then `meta`, `<view>:<table>:<column>:<value>`, or `lock:` and the same. */
export class KeyNames {
  private readonly base: string;

  constructor(prefix: string, log: string, tag: string) {
    this.base = `${prefix}:${FORMAT}:${log}:{${tag}}:`;
  }

  get meta(): string {
    return `${this.base}meta`;
  }

  entry(view: View, name: string): string {
    return `${this.base}${view}:${name}`;
  }

  lock(view: View, name: string): string {
    return `${this.base}lock:${view}:${name}`;
  }

  /** Everything that a change to `name` deletes. */
  all(name: string): string[] {
    return VIEWS.flatMap((view) => [this.entry(view, name), this.lock(view, name)]);
  }
}
