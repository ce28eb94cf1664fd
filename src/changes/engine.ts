import { Background } from '../cache/background';
import { MAX_BATCH, type Environment, type Lanes, type Mode } from '../cache/environment';
import { Lane } from '../cache/lane';
import { NearTier } from '../cache/near-tier';
import type { Observer } from '../cache/observer';
import type { Runtime } from '../cache/runtime';
import { Follower } from './follower';
import { GuardedStore } from './guarded-store';
import type { ChangeLog, Store } from './ports';

const MAX_RUNNING_REFRESHES = 10;
const MAX_QUEUED_REFRESHES = 10_000;
/** How long `close` lets fills and releases of locks finish. */
const DRAIN_MS = 300;

export interface EngineSettings {
  readonly window: number;
  readonly memory: number;
  readonly concurrency: number;
  readonly maxQueued: number;
  readonly loadTimeout: number;
}

/** One process's cache, whatever its log and stores are made of: the environment that its loaders run in. */
export class Engine implements Environment {
  mode: Mode = 'on';
  readonly background: Background;
  readonly near: NearTier;
  readonly gate: Follower;
  readonly shared: GuardedStore;
  readonly loadTimeout: number;
  /** For everything that queries the database. */
  readonly lanes: Lanes;

  constructor(
    private readonly log: ChangeLog,
    stores: readonly Store[],
    private readonly settings: EngineSettings,
    readonly runtime: Runtime,
    readonly observer: Observer,
  ) {
    this.background = new Background(runtime);
    this.near = new NearTier(settings.memory);
    this.gate = new Follower(log, settings.window, runtime, this.background, observer);
    this.shared = new GuardedStore(stores, log, this.gate, runtime, this.background, observer);
    this.loadTimeout = settings.loadTimeout;
    this.lanes = this.newLanes(MAX_BATCH);
  }

  /** A source that itself loads needs lanes of its own: holding a turn while waiting for one would deadlock. */
  newLanes(maxBatchSize: number): Lanes {
    const { concurrency, maxQueued } = this.settings;
    const refreshes = Math.min(MAX_RUNNING_REFRESHES, Math.ceil(concurrency / 3));
    return {
      rebuild: new Lane(this.runtime, concurrency, maxQueued, maxBatchSize),
      refresh: new Lane(this.runtime, refreshes, MAX_QUEUED_REFRESHES, maxBatchSize),
    };
  }

  async start(): Promise<void> {
    try {
      await this.gate.start();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.background.closed) return;
    this.background.close();
    await this.background.idle(DRAIN_MS);
    await this.log.close();
  }
}
