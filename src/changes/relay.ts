import type { Background } from '../cache/background';
import type { Position } from '../cache/ports';
import { withDeadline, type Deadline, type Runtime } from '../cache/runtime';
import { NO_CURSOR, type Batch, type ChangeLog, type Store } from './ports';

/** The longest that a reader waits for Redis. */
const TIMEOUT_MS = 200;
const PROBE_PAUSE_MS = 200;
/** A timeout does not take a command back, so probes are patient: a silent Redis collects few of them. */
const PROBE_TIMEOUT_MS = 5000;
const KEYS_PER_CALL = 10_000;
const CATCH_UP_ROUNDS = 5;

class RedisTimeout extends Error {
  readonly code = 'ETIMEDOUT';
}

export interface RelayHost {
  readonly runtime: Runtime;
  readonly background: Background;
  readonly log: ChangeLog;
  position(): Position;
  /** `error` is absent when the store is back. */
  healthChanged(error?: unknown): void;
}

/** Keeps one store level with the log, and keeps readers away from it while it is behind, silent or failing. */
export class Relay {
  isUp = true;
  private catchingUp: Promise<void> | undefined;

  constructor(
    readonly store: Store,
    /** Whether a key's entries live in this store. */
    private readonly holds: (name: string) => boolean,
    private readonly host: RelayHost,
  ) {}

  /** Sent at once, so that on the store's connection the batches go ahead of the reads that need them. */
  forward(batches: readonly Batch[]): void {
    const at = this.host.position();
    this.tell(async () => {
      if ((await this.apply(at.log, batches)) < at.cursor) await this.catchUp();
    });
  }

  /** Sends a command whose reply no reader awaits. */
  tell(send: () => Promise<unknown>): void {
    if (!this.isUp) return;
    this.host.background.run(this.within(PROBE_TIMEOUT_MS, send).catch((error: unknown) => this.trip(error)));
  }

  /** A reply counts only if the store had applied every batch up to `at`. Otherwise the caller does without. */
  async ask<R extends { cursor: number }>(at: Position, send: () => Promise<R>): Promise<R | undefined> {
    if (!this.isUp) return undefined;
    try {
      const reply = await this.within(TIMEOUT_MS, async (deadline) => {
        const first = await send();
        if (first.cursor >= at.cursor) return first;
        await this.catchUp();
        return deadline.passed ? first : send();
      });
      return reply.cursor >= at.cursor ? reply : undefined;
    } catch (error) {
      this.trip(error);
      return undefined;
    }
  }

  private within<T>(ms: number, work: (deadline: Deadline) => Promise<T>): Promise<T> {
    return withDeadline(this.host.runtime, ms, work, () => new RedisTimeout(), ms > TIMEOUT_MS);
  }

  private trip(error: unknown): void {
    if (!this.isUp || this.host.background.closed) return;
    this.isUp = false;
    this.host.healthChanged(error);
    void this.recover();
  }

  private async recover(): Promise<void> {
    while (await this.host.background.pause(PROBE_PAUSE_MS)) {
      try {
        await this.catchUp();
      } catch {
        continue;
      }
      this.isUp = true;
      return this.host.healthChanged();
    }
  }

  private catchUp(): Promise<void> {
    return (this.catchingUp ??= this.within(PROBE_TIMEOUT_MS, (deadline) => this.replay(deadline)).finally(
      () => (this.catchingUp = undefined),
    ));
  }

  /** Replays what the store has missed. If the log no longer has that, the store starts anew. */
  private async replay(deadline: Deadline): Promise<void> {
    const { host, store } = this;
    for (let round = 0; round < CATCH_UP_ROUNDS && !deadline.passed; round++) {
      const { log } = host.position();
      let cursor = await store.apply(log, []);
      const at = host.position();
      if (at.log !== log) continue;
      if (cursor >= at.cursor) return;
      const missed = cursor === NO_CURSOR ? undefined : (await host.log.read({ log, cursor })).batches;
      cursor = await (missed ? this.apply(log, missed) : store.restart(at, host.runtime.token()));
      if (log === host.position().log && cursor >= host.position().cursor) return;
    }
  }

  /** In calls of bounded size, so that a long replay does not stall Redis. */
  private async apply(log: string, batches: readonly Batch[]): Promise<number> {
    let call: Batch[] = [];
    let size = 0;
    for (const batch of batches) {
      const keys = batch.keys.filter(this.holds);
      if (size > 0 && size + keys.length > KEYS_PER_CALL) {
        await this.store.apply(log, call);
        call = [];
        size = 0;
      }
      call.push({ ...batch, keys });
      size += keys.length + 1;
    }
    return this.store.apply(log, call);
  }
}
