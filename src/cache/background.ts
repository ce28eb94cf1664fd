import type { Runtime } from './runtime';

/** Work that no request awaits: kept track of so that tests can wait for it and `close()` can end it. */
export class Background {
  closed = false;
  private readonly tasks = new Set<Promise<unknown>>();
  private readonly timers = new Set<() => void>();

  constructor(private readonly runtime: Runtime) {}

  /** A task reports its own failures; what reaches here has nobody left to tell. */
  run(task: Promise<unknown>): void {
    const forget = (): void => void this.tasks.delete(tracked);
    const tracked = task.then(forget, forget);
    this.tasks.add(tracked);
  }

  /** Resolves to false, and early, once the cache has closed. */
  pause(ms: number): Promise<boolean> {
    if (this.closed) return Promise.resolve(false);
    return new Promise((resolve) => {
      const wake = (): void => {
        cancel();
        this.timers.delete(wake);
        resolve(!this.closed);
      };
      const cancel = this.runtime.after(ms, wake, true);
      this.timers.add(wake);
    });
  }

  /** Its timer also keeps the process alive for the caller, which background timers do not. */
  idle(atMostMs = 2 ** 30): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.runtime.after(atMostMs, resolve);
      const check = (): void => {
        if (this.tasks.size > 0) return void Promise.all(this.tasks).then(check);
        cancel();
        resolve();
      };
      check();
    });
  }

  close(): void {
    this.closed = true;
    for (const wake of this.timers) wake();
  }
}
