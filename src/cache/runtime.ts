import { AsyncResource } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { performance } from 'node:perf_hooks';

/** Time, scheduling and randomness, passed in so that tests and the simulation can own them. */
export interface Runtime {
  /** Monotonic milliseconds. */
  now(): number;
  /** Whole milliseconds since 1970. Only ages of entries rest on it, never freshness. */
  wall(): number;
  /** Returns a function that cancels the timer. A background timer does not keep the process alive. */
  after(ms: number, callback: () => void, background?: boolean): () => void;
  /** Runs `callback` after the pending I/O, outside the caller's AsyncLocalStorage context. */
  defer(callback: () => void): void;
  random(): number;
  /** A string that no process has made before. */
  token(): string;
}

// Made at import, so it belongs to no request: a batch serves many viewers and must run as none of them.
// Its scope works on after `emitDestroy`, without which jest would report it as an open handle.
const neutral = new AsyncResource('breakwater').emitDestroy();

export const systemRuntime: Runtime = {
  now: () => performance.now(),
  wall: () => Date.now(),
  after(ms, callback, background) {
    const timer = neutral.runInAsyncScope(() => setTimeout(callback, ms));
    if (background) timer.unref();
    return () => clearTimeout(timer);
  },
  defer(callback) {
    neutral.runInAsyncScope(() => setImmediate(callback));
  },
  random: Math.random,
  token: randomUUID,
};

export function sleep(runtime: Runtime, ms: number): Promise<void> {
  return new Promise((resolve) => runtime.after(ms, resolve));
}

/** Tells work that nobody waits for it any more. */
export interface Deadline {
  passed: boolean;
}

export function withDeadline<T>(
  runtime: Runtime,
  ms: number,
  work: (deadline: Deadline) => Promise<T>,
  timedOut: () => Error,
  background = false,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const deadline: Deadline = { passed: false };
    let settled = false;
    const expire = (): void => {
      if (settled) return;
      deadline.passed = true;
      reject(timedOut());
    };
    // After a stall of our own, timers fire before the reply that is already in the socket is read.
    const cancel = runtime.after(ms, () => runtime.defer(expire), background);
    const settle =
      <R>(how: (result: R) => void) =>
      (result: R): void => {
        settled = true;
        cancel();
        how(result);
      };
    work(deadline).then(settle(resolve), settle(reject));
  });
}
