import type { Policy } from '../../src/cache/policy';
import { Request, type Want } from './request';
import { submit } from './workload';
import type { World } from './world';

/** Long enough that nothing lapses in the middle of a stampede. */
export const STAMPEDE_TTL = 6000;

/** Waits until the requests are answered, and nothing goes on behind them. */
export async function quiet(world: World): Promise<void> {
  await world.until('every request was answered', () =>
    world.processes.every(({ requests }) => requests === 0),
  );
  let busy = world.processes.length;
  for (const { engine } of world.processes) void engine.background.idle().then(() => busy--);
  await world.until('background work ended', () => busy === 0);
}

/** Every process asks for the same keys at about the same time. No key may be read more than `most` times. */
export async function stampede(world: World, wants: readonly Want[], most: 0 | 1): Promise<void> {
  const { random, plan } = world;
  // Two versions of the app cannot use each other's copies.
  const processes = world.processes.filter(({ shape }) => shape === world.processes[0]!.shape);
  world.note?.(`STAMPEDE, of at most ${most} load a key`);
  world.loads.clear();
  for (const process of processes) {
    const strategy = random.pick(['MUTEX', 'LOGICAL'] as const);
    const policy: Policy = { strategy, ttl: STAMPEDE_TTL, nullTtl: STAMPEDE_TTL, maxStale: 60_000 };
    const ask = () => {
      const request = new Request(process, policy);
      return Promise.all(wants.map((want) => request.read(want)));
    };
    submit(process, ask, plan.window + random.span(0.01, 10));
  }
  await quiet(world);
  // With no Redis each process loads for itself, and again if it has no room to keep the result.
  if (plan.stores === 0 && plan.memory < 1_000_000) return;
  const allowed = plan.stores > 0 ? most : processes.length;
  for (const [key, loads] of world.loads) {
    // A filter is built when its keyspace is first used, which a process may have put off until now.
    if (key.startsWith('scan') && !plan.calm) continue;
    if (loads > allowed) world.fail(`P4: ${key} was read ${loads} times, where ${allowed} would do`);
  }
}
