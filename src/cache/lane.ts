import DataLoader from 'dataloader';
import { CacheError } from './errors';
import type { MaybePromise } from './maybe-promise';
import type { Runtime } from './runtime';

const LINGER_MS = 2;

/** A result for each key, which may settle early, and the end of the work that holds the turn. */
export interface Turn<R> {
  readonly results: readonly MaybePromise<R>[];
  readonly finished: Promise<unknown>;
}

/**
 * A cap on the batches that run at once. A batch stays open while it waits for its turn, so the busier the
 * source is, the fewer and larger the queries get.
 */
export class Lane {
  running = 0;
  queued = 0;
  private arrivals = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly runtime: Runtime,
    readonly concurrency: number,
    private readonly maxQueued: number,
    private readonly maxBatchSize: number,
  ) {}

  get isFull(): boolean {
    return this.queued >= this.maxQueued;
  }

  /** Returns a function that loads one key through a DataLoader whose batches take turns in this lane. */
  batcher<K, R>(
    take: (keys: readonly K[]) => Promise<Turn<R>>,
    maxBatchSize = this.maxBatchSize,
  ): (key: K) => Promise<R> {
    const release = (): void => {
      this.running--;
      this.advance();
    };
    const loader = new DataLoader<K, MaybePromise<R>>(
      async (keys) => {
        this.queued -= keys.length;
        const turn = take(keys);
        turn.then(({ finished }) => finished).then(release, release);
        return (await turn).results;
      },
      {
        cache: false,
        maxBatchSize,
        batchScheduleFn: (dispatch) => {
          this.waiting.push(dispatch);
          this.advance();
        },
      },
    );
    return (key) => {
      if (this.isFull) {
        return Promise.reject(
          new CacheError('CACHE_OVERLOADED', `${this.maxQueued} keys are already waiting to be loaded`),
        );
      }
      this.queued++;
      this.arrivals++;
      return loader.load(key) as Promise<R>;
    };
  }

  private advance(): void {
    const dispatch = this.running < this.concurrency && this.waiting.shift();
    if (!dispatch) return;
    this.running++;
    this.linger(dispatch, this.runtime.now() + LINGER_MS);
  }

  /** Misses come in waves that span several passes of the event loop, so a batch waits for a pass that brings none. */
  private linger(dispatch: () => void, until: number): void {
    const { runtime, arrivals } = this;
    runtime.defer(() => {
      if (this.arrivals === arrivals || runtime.now() >= until) dispatch();
      else this.linger(dispatch, until);
    });
  }
}
