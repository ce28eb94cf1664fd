import { Database } from './database';
import { drawPlan, type Plan } from './plan';
import { Process } from './process';
import { Random } from './random';
import { RedisNode } from './redis-link';
import { Scheduler } from './scheduler';

/** Everything in one run: a clock, a database, Redis servers and the processes that use them. */
export class World {
  readonly scheduler = new Scheduler();
  readonly database = new Database(() => this.scheduler.now);
  readonly random: Random;
  readonly plan: Plan;
  readonly nodes: RedisNode[];
  /** The living ones. */
  processes: Process[] = [];
  /** How often each key has been read from its source, since this was last cleared. */
  readonly loads = new Map<string, number>();
  /** How often each kind of thing happened, which shows that the schedules reach what they are meant to. */
  readonly seen = new Map<string, number>();
  /** The last commit that a finished `flush()` has waited out. */
  flushed = 0;
  /** Added to the time that the next load takes. */
  nextLoadMs = 0;
  /** The end of the last fault. */
  calmFrom = 0;
  /** The end of the last pause, slow load or database fault: until then a slow answer is not the fault of Redis. */
  sluggishUntil = 0;
  violation: string | undefined;
  /** Given each thing that happens, when a seed is replayed. */
  note: ((line: string) => void) | undefined;
  private births = 0;

  constructor(seed: number, settings?: Partial<Plan>) {
    this.random = new Random(seed);
    this.plan = { ...drawPlan(this.random), ...settings };
    this.nodes = Array.from({ length: this.plan.nodes }, () => new RedisNode(() => this.scheduler.now));
  }

  /** One way across the network. */
  hop(): number {
    return 0.05 + this.plan.longestHop * this.random.next() ** 3;
  }

  async spawn(): Promise<void> {
    const shape = this.plan.mixedShapes ? this.random.pick(['old', 'new']) : 'old';
    const process = new Process(this, `p${++this.births}`, shape);
    await process.start();
    this.processes.push(process);
  }

  kill(process: Process): void {
    process.host.dead = true;
    this.processes = this.processes.filter((other) => other !== process);
    const restartMs = this.random.span(1, 300);
    this.lasts(restartMs + 50);
    this.scheduler.at(this.scheduler.now + restartMs, () => this.watch(this.spawn()));
  }

  /** Notes a fault of this length, and gives its end. */
  lasts(ms: number): number {
    const until = this.scheduler.now + ms;
    this.calmFrom = Math.max(this.calmFrom, until);
    return until;
  }

  slowUntil(time: number): void {
    this.sluggishUntil = Math.max(this.sluggishUntil, time);
  }

  count(what: string): void {
    this.seen.set(what, (this.seen.get(what) ?? 0) + 1);
  }

  /** Waits for something that must come about, once the faults are over. */
  async until(what: string, condition: () => boolean): Promise<void> {
    const deadline = this.scheduler.now + 30_000;
    for (let pause = 5; !condition(); pause = Math.min(2 * pause, 200)) {
      if (this.scheduler.now > deadline) this.fail(`Liveness: waited 30 s in vain until ${what}`);
      await this.scheduler.sleep(pause);
    }
  }

  watch(task: Promise<unknown>): void {
    task.catch((error) => this.fail(`Crash: ${error?.stack ?? error}`));
  }

  fail(violation: string): void {
    this.violation ??= violation;
    this.note = undefined;
    this.scheduler.stop();
  }
}
