import type { Background } from '../cache/background';
import { CacheError } from '../cache/errors';
import { describe, type Observer } from '../cache/observer';
import { keyName, type Changes, type Gate, type Position, type Space, type Watcher } from '../cache/ports';
import { sleep, withDeadline, type Runtime } from '../cache/runtime';
import { NO_CURSOR, type Batch, type ChangeLog, type LogPage } from './ports';
import { Watchers } from './watchers';

const IDLE_POLL_MS = 1000;
/** A poll this old means that nobody can know what was written. */
const DOUBT_MS = 250;
const MAX_WAIT_MS = 2000;
const RETRY_MS = 100;
const TICK_MS = 50;
/** Short enough that readers get past a silent connection within a second. */
const SHORTEST_POLL_TIMEOUT_MS = 600;
const LONGEST_POLL_TIMEOUT_MS = 6000;

/** Follows the change log, and holds a read back until it has applied the writes that the read must see. */
export class Follower implements Gate {
  position: Position = { log: '', cursor: NO_CURSOR };
  epoch = 0;
  /** When the last answered poll was sent: everything committed before then has been applied. */
  freshAt = -Infinity;
  inDoubt = false;
  onBatches: ((batches: readonly Batch[]) => void) | undefined;
  private sentAt = -Infinity;
  private polling = false;
  private failures = 0;
  private pollTimeout = LONGEST_POLL_TIMEOUT_MS;
  private resting = false;
  private ownWrites = 0;
  private ownWritesApplied = 0;
  private turn: { ended: Promise<void>; end(): void } | undefined;
  private readonly watchers = new Watchers();

  constructor(
    private readonly log: ChangeLog,
    readonly window: number,
    private readonly runtime: Runtime,
    private readonly background: Background,
    private readonly observer: Observer,
  ) {
    log.onOwnWrite(() => this.ownWrites++);
  }

  async start(): Promise<void> {
    // Upkeep logs what changed with no trigger firing. If no process was running then, Redis has yet to hear of it.
    await this.log.upkeep();
    await this.exchange();
    void this.keepUp();
  }

  isOpen(startedAt: number): boolean {
    // Polling at half the window means that, under load, the reply is in before anybody needs it.
    if (startedAt - this.sentAt > this.window / 2) this.poll();
    return this.covers(startedAt, this.ownWrites);
  }

  async wait(startedAt: number, lenient: boolean): Promise<boolean> {
    const { ownWrites } = this;
    const deadline = this.runtime.now() + MAX_WAIT_MS;
    while (!this.covers(startedAt, ownWrites)) {
      if (this.background.closed) throw new CacheError('CACHE_CLOSED', 'The cache has been closed');
      this.poll();
      if (lenient && this.inDoubt) return false;
      // With no doubt, the time went on a stall of our own, and the poll that is under way will do.
      if (this.inDoubt && this.runtime.now() >= deadline) {
        throw new CacheError('SOURCE_UNAVAILABLE', `The database did not answer within ${MAX_WAIT_MS} ms`);
      }
      await this.nextTurn();
    }
    return true;
  }

  async catchUp(): Promise<void> {
    this.ownWrites++;
    await this.wait(this.runtime.now(), false);
  }

  /** Waits out the window, so that whatever starts afterwards, anywhere, sees what was committed before. */
  async flush(): Promise<void> {
    const { runtime } = this;
    const end = runtime.now() + this.window;
    this.ownWrites++;
    // Timers may fire early, so only the clock can say that the window has passed.
    while (runtime.now() <= end) await sleep(runtime, Math.max(1, Math.ceil(end - runtime.now())));
  }

  watch(space: Space, watcher: Watcher): void {
    this.watchers.add(space, watcher);
  }

  async changedSince(position: Position, space: Space): Promise<string[] | undefined> {
    const { batches } = await this.log.read(position);
    if (!batches || batches.some((batch) => batch.resets.includes(space.table))) return undefined;
    const prefix = keyName(space, '');
    const names = batches.flatMap((batch) => batch.keys.filter((name) => name.startsWith(prefix)));
    return names.map((name) => name.slice(prefix.length));
  }

  async announce(changes: Changes): Promise<void> {
    await this.log.append(changes);
    await this.flush();
  }

  private covers(startedAt: number, ownWrites: number): boolean {
    return this.freshAt >= startedAt - this.window && this.ownWritesApplied >= ownWrites;
  }

  private poll(): void {
    if (this.polling || this.resting || this.background.closed) return;
    this.background.run(this.exchange());
  }

  private async exchange(): Promise<void> {
    const { runtime, ownWrites, position } = this;
    const sentAt = (this.sentAt = runtime.now());
    const timeout = Math.min(this.pollTimeout * 2 ** this.failures, LONGEST_POLL_TIMEOUT_MS);
    this.polling = true;
    try {
      const page = await withDeadline(
        runtime,
        timeout,
        // The driver's timer cannot tell a stall of our own from silence, so ours must be the one that decides.
        () => this.log.poll(position, 2 * timeout),
        () => new CacheError('SOURCE_UNAVAILABLE', `The database did not answer within ${timeout} ms`),
      );
      this.apply(page);
      this.freshAt = sentAt;
      this.ownWritesApplied = ownWrites;
      if (this.failures > 0) this.observer.event({ type: 'database-up', message: 'The database is back' });
      this.failures = 0;
      this.inDoubt = false;
      const ms = runtime.now() - sentAt;
      // It follows the last poll, and doubles with each failure, so a database that is merely far away is reached.
      this.pollTimeout = Math.max(SHORTEST_POLL_TIMEOUT_MS, 4 * ms);
      this.observer.polled(ms);
    } catch (error) {
      this.fail(error);
      throw error;
    } finally {
      this.polling = false;
      this.turn?.end();
    }
  }

  /** One synchronous step, so that no read sees half a reply. */
  private apply({ head, batches }: LogPage): void {
    if (batches?.length === 0) return;
    const first = this.position.cursor === NO_CURSOR;
    this.position = head;
    this.epoch++;
    // Redis first: what the watchers set off must reach it after the batches.
    this.onBatches?.(batches ?? []);
    if (!batches) {
      this.watchers.resetAll();
      if (!first)
        this.observer.event({ type: 'reset', message: 'The change log has a gap: the cache starts empty' });
      return;
    }
    for (const batch of batches) {
      this.watchers.notify(batch);
      for (const table of batch.resets) {
        this.observer.event({ type: 'reset', message: `Everything cached from ${table} was dropped` });
      }
    }
  }

  private fail(error: unknown): void {
    if (this.failures++ === 0 && !this.background.closed) {
      this.observer.event({
        type: 'database-down',
        message: `The database is out of reach: ${describe(error)}`,
      });
      // One failure may be only a dropped connection, which is no reason to serve old answers.
      return this.runtime.defer(() => this.poll());
    }
    this.inDoubt = true;
    this.resting = true;
    // With no reader to ask for it too: doubt that outlasted the outage would give the next reader an old answer.
    void this.background.pause(RETRY_MS).then(() => {
      this.resting = false;
      this.poll();
    });
  }

  /** Resolves when a poll ends, or after a tick. All waiters share it. */
  private nextTurn(): Promise<void> {
    if (this.turn) return this.turn.ended;
    const { runtime } = this;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = () => {
        cancel();
        if (this.turn?.ended === ended) this.turn = undefined;
        resolve();
      };
    });
    const setAt = runtime.now();
    // A stall of our own says nothing about the database: pending replies are read first, and a late tick is no evidence.
    const cancel = runtime.after(TICK_MS, () =>
      runtime.defer(() => {
        const now = runtime.now();
        this.inDoubt ||= this.polling && now - this.sentAt >= DOUBT_MS && now - setAt < 2 * TICK_MS;
        end();
      }),
    );
    this.turn = { ended, end };
    return ended;
  }

  private async keepUp(): Promise<void> {
    const { background, runtime } = this;
    let tidying = false;
    while (await background.pause(IDLE_POLL_MS)) {
      if (runtime.now() - this.sentAt > IDLE_POLL_MS / 2) this.poll();
      if (tidying || this.inDoubt) continue;
      tidying = true;
      background.run(this.log.upkeep().finally(() => (tidying = false)));
    }
  }
}
