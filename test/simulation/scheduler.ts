import type { Runtime } from '../../src/cache/runtime';
import type { Random } from './random';

const MAX_EVENTS = 500_000;
const WALL_AT_START = 1_800_000_000_000;

interface Event {
  readonly at: number;
  readonly order: number;
  readonly host: Host | undefined;
  run: (() => void) | undefined;
}

const isBefore = (a: Event, b: Event) => a.at < b.at || (a.at === b.at && a.order < b.order);

/** The one clock of a run. Events happen one at a time, and all the promises that one sets off settle before the next. */
export class Scheduler {
  now = 0;
  events = 0;
  private readonly heap: Event[] = [];
  private stopped = false;

  /** An event of a `host` waits while that is paused, and is lost if it is dead. */
  at(at: number, run: () => void, host?: Host): Event {
    const { heap } = this;
    const event = { at, order: this.events++, host, run };
    let index = heap.length;
    for (let parent; index > 0 && isBefore(event, heap[(parent = (index - 1) >> 1)]!); index = parent) {
      heap[index] = heap[parent]!;
    }
    return (heap[index] = event);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.at(this.now + ms, resolve));
  }

  stop(): void {
    this.stopped = true;
  }

  /** Resolves when nothing is left to happen. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      const settled = Promise.resolve();
      // A tick that is asked for inside a microtask runs only once there are no microtasks left.
      const tick = () => process.nextTick(step);
      const step = () => {
        try {
          if (this.events > MAX_EVENTS) throw new Error(`Liveness: still busy after ${MAX_EVENTS} events`);
          if (!this.stopped && this.runNext()) void settled.then(tick);
          else resolve();
        } catch (error) {
          reject(error);
        }
      };
      void settled.then(tick);
    });
  }

  private runNext(): boolean {
    for (let event; (event = this.take());) {
      const { at, host, run } = event;
      if (!run || host?.dead) continue;
      if (host && host.pausedUntil > at) {
        this.at(host.pausedUntil, () => event.run?.(), host);
        continue;
      }
      this.now = at;
      run();
      return true;
    }
    return false;
  }

  private take(): Event | undefined {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop();
    if (!last || last === first) return first;
    let index = 0;
    for (let child = 1; child < heap.length; index = child, child = 2 * child + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1]!, heap[child]!)) child++;
      if (isBefore(last, heap[child]!)) break;
      heap[index] = heap[child]!;
    }
    heap[index] = last;
    return first;
  }
}

/** The machine under one process: clocks of its own, and timers that fire a little early or late. */
export class Host implements Runtime {
  dead = false;
  pausedUntil = 0;
  private tokens = 0;
  private readonly origin: number;
  private readonly skew: number;

  constructor(
    readonly name: string,
    private readonly scheduler: Scheduler,
    private readonly chance: Random,
  ) {
    this.origin = chance.upTo(100_000);
    this.skew = chance.upTo(100) - 50;
  }

  now(): number {
    return this.origin + this.scheduler.now;
  }

  wall(): number {
    return Math.floor(WALL_AT_START + this.skew + this.scheduler.now);
  }

  after(ms: number, callback: () => void): () => void {
    const delay = Math.max(0.1, ms - 1 + 2 * this.chance.next());
    const event = this.scheduler.at(this.scheduler.now + delay, callback, this);
    return () => (event.run = undefined);
  }

  defer(callback: () => void): void {
    this.scheduler.at(this.scheduler.now + 0.01, callback, this);
  }

  random(): number {
    return this.chance.next();
  }

  token(): string {
    return `${this.name}-${++this.tokens}`;
  }
}
