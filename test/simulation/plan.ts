import type { Random } from './random';

export type Plan = ReturnType<typeof drawPlan>;

/** The fleet, its settings and its weather, for one seed. */
export function drawPlan(random: Random) {
  const calm = random.chance(0.12);
  const stores = random.pick(calm ? [1, 3] : [0, 1, 1, 1, 1, 1, 1, 1, 2, 3, 4]);
  return {
    /** No faults, so that P4 can be held to the letter from the first read on. */
    calm,
    processes: 1 + random.upTo(2),
    /** Hash tags, and the servers that share them. */
    stores,
    nodes: Math.min(stores, random.upTo(3)),
    /** Few ids, so that reads and writes collide. */
    ids: 1 + random.upTo(4),
    /** Whether two versions of the app, with rows of different shapes, run side by side. */
    mixedShapes: !calm && random.chance(0.1),
    /** Whether one write inserts more rows than the filter has room for. */
    growth: !calm && random.chance(0.02),
    steps: 30 + random.upTo(40),
    longestGap: random.pick([10, 40, 150]),
    longestHop: random.pick([0.5, 3, 12]),
    longestLoad: random.pick([2, 40, 150]),
    shortTtl: random.pick([30, 300, 60_000]),
    window: random.pick([20, 20, 20, 5, 0, 60]),
    /** 10,000 bytes hold about ten rows, and no list of any length. */
    memory: random.pick([1024, 10_000, 25_000, 1_000_000, 1_000_000]),
    concurrency: random.upTo(4),
    maxQueued: !calm && random.chance(0.03) ? 4 : 50_000,
    loadTimeout: 10_000,
  };
}
