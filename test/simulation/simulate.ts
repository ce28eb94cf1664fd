import { LOCK_MS } from '../../src/changes/guarded-store';
import { TABLES } from './database';
import { faultsOf } from './faults';
import { quiet, stampede, STAMPEDE_TTL } from './stampede';
import { commit, Workload } from './workload';
import { World } from './world';

/** A cold start, a write and a lapse, each met by a stampede. One load outlasts its lock, unless that is renewed. */
async function calmWeather(world: World, workload: Workload): Promise<void> {
  const slowRound = world.random.upTo(4);
  const preludes = [
    () => {},
    () => commit(world, workload.edits(3)),
    () => world.scheduler.sleep(STAMPEDE_TTL + 100),
  ];
  for (const [round, prelude] of preludes.entries()) {
    await prelude();
    world.nextLoadMs = round + 1 === slowRound ? 2 * LOCK_MS : 0;
    await stampede(world, workload.everything(), 1);
  }
}

async function storm(world: World, workload: Workload): Promise<void> {
  const { random, plan, scheduler } = world;
  const maybeStrike = faultsOf(world, workload);
  const growthStep = plan.growth ? random.upTo(plan.steps) : 0;
  for (let step = 1; step <= plan.steps; step++) {
    await scheduler.sleep(random.chance(0.005) ? 1500 : random.span(0.2, plan.longestGap));
    await world.until('a process started', () => world.processes.length > 0);
    // The first process gets few requests, so it is often idle and behind.
    const process = random.pick(random.chance(0.4) ? world.processes.slice(-1) : world.processes);
    workload.step(process);
    maybeStrike(process);
    if (step === growthStep) workload.grow();
  }
}

/** With the faults over, the fleet must go back to sharing its loads, and then to making none. */
async function recovery(world: World, workload: Workload): Promise<void> {
  const { plan, scheduler } = world;
  const isWell = ({ engine, database, requests }) =>
    requests === 0 && engine.shared.state !== 'down' && database.troubledUntil < scheduler.now;
  const isOver = () => scheduler.now > world.calmFrom && world.processes.every(isWell);
  await world.until('the fleet recovered', isOver);
  await quiet(world);
  await world.until('the fleet recovered', isOver);
  if (plan.maxQueued < 100) return;
  world.nextLoadMs = 0;
  const wants = workload.everything().slice(0, 3);
  // What a process loaded alone is its own, so all start from nothing.
  commit(world, [], TABLES);
  await stampede(world, wants, 1);
  await stampede(world, wants, 0);
}

async function shutDown(world: World): Promise<void> {
  const filters = world.processes.flatMap(({ keyspaces }) =>
    keyspaces.all().flatMap(({ filter }) => filter ?? []),
  );
  await world.until('every filter was built', () =>
    filters.every(({ serving }) => serving && !serving.isFull),
  );
  await quiet(world);
  for (const { engine, name } of world.processes) {
    const lanes = Object.values(engine.lanes);
    if (lanes.some((lane) => lane.running + lane.queued !== 0))
      world.fail(`Leak: ${name} still holds a turn`);
    if (engine.near.bytes > world.plan.memory) world.fail(`Leak: ${name} is over its memory budget`);
  }
  await Promise.all(world.processes.map(({ engine }) => engine.close()));
}

export interface Outcome {
  /** Starts with the promise that was broken. */
  readonly violation: string | undefined;
  readonly seen: ReadonlyMap<string, number>;
}

/** Runs one schedule. The same seed always gives the same run, which `trace` is told line by line. */
export async function simulate(seed: number, trace?: (line: string) => void): Promise<Outcome> {
  const world = new World(seed);
  world.note = trace && ((line) => trace(`${world.scheduler.now.toFixed(2).padStart(9)} ${line}`));
  const workload = new Workload(world);
  let ended = false;
  const script = async () => {
    world.note?.(JSON.stringify(world.plan));
    commit(world, workload.edits(2 * world.plan.ids));
    await Promise.all(Array.from({ length: world.plan.processes }, () => world.spawn()));
    if (world.plan.calm) await calmWeather(world, workload);
    else {
      await storm(world, workload);
      await recovery(world, workload);
    }
    await shutDown(world);
    ended = true;
  };
  world.watch(script());
  // A timer that outlived `close()` and kept setting itself would keep this from ending.
  await world.scheduler.run().catch((error) => world.fail(error.message));
  if (!ended) world.fail('Liveness: nothing is left to happen, yet the run has not ended');
  return { violation: world.violation, seen: world.seen };
}
