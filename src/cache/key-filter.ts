import { BloomFilter } from './bloom';
import type { Environment } from './environment';
import { FilterExchange } from './filter-exchange';
import { describe } from './observer';
import type { KeyScan, Source } from './ports';

/** Room to grow before a rebuild; with it the filter takes 2 bytes a key. */
const HEADROOM = 1.12;
const MIN_SPARE_KEYS = 1000;
const WAIT_FOR_BUILDER_MS = 100;
const RETRY_MS = 1000;

/** The keys that the log names while a filter is being made. */
class Build {
  cancelled = false;
  private early: string[] = [];
  private bloom: BloomFilter | undefined;

  add(key: string): void {
    if (this.bloom) this.bloom.add(key);
    else this.early.push(key);
  }

  /** From here on, keys go straight into `bloom`. */
  pourInto(bloom: BloomFilter): BloomFilter {
    for (const key of this.early) bloom.add(key);
    this.early = [];
    return (this.bloom = bloom);
  }
}

/**
 * A Bloom filter that keeps up with its table. It starts to collect keys from the log and only then scans, so a row
 * is in the scan, the log or both. Until it is complete it lets every key through.
 */
export class KeyFilter {
  serving: BloomFilter | undefined;
  private build: Build | undefined;
  /** How long the last scan took: a table that is reset again and again is not scanned back to back. */
  private scanMs = 0;
  private readonly exchange: FilterExchange;

  constructor(
    private readonly source: Source<unknown>,
    private readonly keys: KeyScan,
    private readonly environment: Environment,
  ) {
    this.exchange = new FilterExchange(source.space, environment);
    this.start();
  }

  excludes(key: string): boolean {
    return this.serving !== undefined && !this.serving.has(key);
  }

  add(key: string): void {
    this.serving?.add(key);
    this.build?.add(key);
    if (this.serving?.isFull && !this.build) this.start();
  }

  reset(): void {
    this.serving = undefined;
    this.start();
  }

  private start(delay = this.scanMs): void {
    const { background, observer } = this.environment;
    if (this.build) this.build.cancelled = true;
    const build = (this.build = new Build());
    background.run(
      this.run(build, delay).catch(async (error: unknown) => {
        if (this.isOver(build)) return;
        const message = `The filter of ${this.source.id} was not built: ${describe(error)}`;
        observer.event({ type: 'filter-failed', message });
        // Not awaited: `idle()` must not hang on a database that stays away.
        void background.pause(RETRY_MS).then(() => this.isOver(build) || this.start(0));
      }),
    );
  }

  private isOver(build: Build): boolean {
    return build.cancelled || this.environment.background.closed;
  }

  /** One process of a fleet scans, under a lock; the others take its filter from Redis. */
  private async run(build: Build, delay: number): Promise<void> {
    const { background } = this.environment;
    await background.pause(delay);
    while (!this.isOver(build)) {
      const offer = await this.exchange.obtain();
      if (offer instanceof BloomFilter) return this.serve(build, build.pourInto(offer));
      if (offer === 'busy') {
        await background.pause(WAIT_FOR_BUILDER_MS);
        continue;
      }
      try {
        const bloom = await this.scan(build);
        if (this.isOver(build)) return;
        this.serve(build, bloom);
        return await offer.publish(bloom);
      } finally {
        offer.release();
      }
    }
  }

  private scan(build: Build): Promise<BloomFilter> {
    const { runtime, observer } = this.environment;
    return observer.work('scan', this.source.id, 0, async () => {
      const startedAt = runtime.now();
      const count = await this.keys.count();
      const bloom = build.pourInto(new BloomFilter(Math.ceil(count * HEADROOM) + MIN_SPARE_KEYS));
      for (let last: string | undefined; !this.isOver(build);) {
        const page = await this.keys.page(last);
        if (page.length === 0) break;
        for (const key of page) bloom.add(key);
        last = page.at(-1);
      }
      this.scanMs = runtime.now() - startedAt;
      return bloom;
    });
  }

  private serve(build: Build, bloom: BloomFilter): void {
    if (this.isOver(build)) return;
    this.serving = bloom;
    this.build = undefined;
    if (bloom.isFull) this.start();
  }
}
