import type { Host } from './scheduler';
import { StoreData, type Script } from './store';
import type { World } from './world';

/** One Redis server: all of a plain Redis, or some hash tags of a Cluster. */
export class RedisNode {
  data: StoreData;
  /** What a restart or a failover goes back to. */
  snapshot: StoreData;
  /** A second primary, which some processes reach instead while the network is split. */
  rival: StoreData | undefined;
  frozenUntil = 0;
  downUntil = 0;

  constructor(now: () => number) {
    this.data = new StoreData(now);
    this.snapshot = this.data.copy();
  }
}

/**
 * `refused` fails at once. `stalled` runs commands late, `deaf` runs them and loses the replies, and `resent` runs
 * them now and again when the cut ends, as ioredis does after it reconnects.
 */
export const REDIS_CUTS = ['refused', 'stalled', 'deaf', 'resent'] as const;

/** One process's connection to one node. Commands run, and replies arrive, in the order of sending. */
export class RedisLink {
  cut: { kind: (typeof REDIS_CUTS)[number]; until: number } | undefined;
  reachesRival = false;
  private lastRun = 0;
  private lastReply = 0;

  constructor(
    private readonly world: World,
    private readonly host: Host,
    readonly node: RedisNode,
  ) {}

  send<T>(script: Script<T>): Promise<T> {
    const { world, node, cut } = this;
    const { scheduler } = world;
    const kind = cut && cut.until > scheduler.now ? cut.kind : undefined;
    const leavesAt = kind === 'stalled' || kind === 'resent' ? cut!.until : scheduler.now;
    if (kind === 'resent') scheduler.at(Math.max(this.lastRun, scheduler.now), () => this.run(script));
    this.lastRun = Math.max(this.lastRun, node.frozenUntil, leavesAt + world.hop());
    return new Promise((resolve, reject) => {
      scheduler.at(this.lastRun, () => {
        const reply = kind === 'refused' ? new Error('ECONNREFUSED') : this.run(script);
        const lost = kind === 'deaf';
        const deliver = () => {
          if (lost) reject(new Error('ECONNRESET'));
          else if (reply instanceof Error) reject(reply);
          else resolve(reply);
        };
        this.lastReply = Math.max(this.lastReply, scheduler.now + world.hop(), lost ? cut!.until : 0);
        scheduler.at(this.lastReply, deliver, this.host);
      });
    });
  }

  private run<T>(script: Script<T>): T | Error {
    const { node, world } = this;
    if (node.downUntil > world.scheduler.now) return new Error('ECONNREFUSED');
    try {
      return ((this.reachesRival && node.rival) || node.data).run(script);
    } catch (error) {
      return error as Error;
    }
  }
}
