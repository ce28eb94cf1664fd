import { TABLES } from './database';
import { CUTS } from './database-link';
import type { Process } from './process';
import { REDIS_CUTS, type RedisNode } from './redis-link';
import type { Condition } from './store';
import { commit, type Workload } from './workload';
import type { World } from './world';

/** Where a fault strikes, and for how long if it is one that lasts. */
interface Strike {
  readonly world: World;
  readonly workload: Workload;
  readonly process: Process;
  readonly node: RedisNode;
  readonly ms: number;
}

type Faults = Record<string, (strike: Strike) => void>;

function cutDatabase(
  { world, ms }: Strike,
  processes: readonly Process[],
  kind = world.random.pick(CUTS),
): void {
  for (const { database } of processes) database.sever(kind, world.lasts(ms));
  world.slowUntil(Infinity);
}

function afflict({ world, node: { data }, ms }: Strike, condition: Condition): void {
  data.condition = condition;
  world.scheduler.at(world.lasts(ms), () => (data.condition = 'well'));
}

const FLEET_FAULTS: Faults = {
  pause({ world, process: { host, database }, ms }) {
    host.pausedUntil = Math.max(host.pausedUntil, world.lasts(ms));
    world.slowUntil(host.pausedUntil);
    // A paused process cannot learn that the database is back.
    if (database.troubledUntil > world.scheduler.now) database.trouble(host.pausedUntil);
  },
  kill: ({ world, process }) => world.kill(process),
  'slow load': ({ world, ms }) => void (world.nextLoadMs = ms / 2),
  'database partition': (strike) => cutDatabase(strike, [strike.process]),
  'database outage': (strike) => cutDatabase(strike, strike.world.processes),
  'database restart'(strike) {
    cutDatabase({ ...strike, ms: strike.ms / 10 }, strike.world.processes, 'refused');
    strike.world.database.log.restart();
  },
  'log trimmed': ({ world }) => world.database.log.trim(),
  'table reset': ({ world, workload }) => void commit(world, workload.edits(4), [world.random.pick(TABLES)]),
};

const REDIS_FAULTS: Faults = {
  flush: ({ node }) => node.data.evict(() => true),
  eviction: ({ world, node }) => node.data.evict(() => world.random.chance(0.3)),
  rewind: ({ node }) => void (node.data = node.snapshot.copy()),
  freeze: ({ world, node, ms }) => void (node.frozenUntil = world.lasts(ms)),
  'read-only spell': (strike) => afflict(strike, 'read-only'),
  'full memory': (strike) => afflict(strike, 'full'),
  'restart from a snapshot'({ world, node, ms }) {
    node.downUntil = world.lasts(ms);
    node.data = node.snapshot.copy();
  },
  'Redis partition'({ world, process, ms }) {
    world.random.pick(process.redis).cut = { kind: world.random.pick(REDIS_CUTS), until: world.lasts(ms) };
  },
  /** Two primaries take writes, and then either one's are thrown away. */
  split({ world, node, ms }) {
    const rival = (node.rival = world.random.pick([node.data, node.snapshot]).copy());
    for (const link of world.processes.flatMap((process) => process.redis)) {
      if (link.node === node) link.reachesRival = world.random.chance(0.5);
    }
    world.scheduler.at(world.lasts(ms), () => {
      if (world.random.chance(0.5)) node.data = rival;
      node.rival = undefined;
    });
  },
};

const FAULTS = { ...FLEET_FAULTS, ...REDIS_FAULTS };
export const FAULT_NAMES = Object.keys(FAULTS);

/** Each run has a few kinds of fault, often: with all kinds at once, Redis would hardly ever be in use. */
export function faultsOf(world: World, workload: Workload): (process: Process) => void {
  const { random, nodes } = world;
  const possible = nodes.length > 0 ? FAULT_NAMES : Object.keys(FLEET_FAULTS);
  const kinds = Array.from({ length: random.upTo(4) }, () => random.pick(possible));
  return (process) => {
    const node = random.pick(nodes);
    if (node && random.chance(0.1)) node.snapshot = node.data.copy();
    if (!random.chance(0.1)) return;
    const kind = random.pick(kinds);
    const ms = random.span(5, 2500);
    world.count(kind);
    world.note?.(`FAULT ${kind}: ${process.name}, node ${nodes.indexOf(node)}, ${ms.toFixed(1)} ms`);
    FAULTS[kind]!({ world, workload, process, node, ms });
  };
}
