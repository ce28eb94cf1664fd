import { DEFAULT_POLICY, type Strategy } from '../../src/cache/policy';
import type { Process } from './process';
import { Request } from './request';
import { commit } from './workload';
import { World } from './world';

const SHOP = { table: 'shops', column: 'id', view: 'row', key: '1' } as const;

const read = (process: Process, strategy: Strategy = 'MUTEX') =>
  new Request(process, { ...DEFAULT_POLICY, strategy }).read(SHOP);

/** Runs a schedule that is written by hand, on two processes with one shop, under the simulation's checks. */
async function play(schedule: (world: World, first: Process, second: Process) => Promise<void>) {
  const settings = { stores: 1, nodes: 1, window: 20, memory: 1_000_000, longestHop: 0.5, longestLoad: 2 };
  const world = new World(1, { ...settings, mixedShapes: false, maxQueued: 50_000 });
  const script = async () => {
    commit(world, [{ table: 'shops', id: '1', other: 'first' }]);
    await Promise.all([world.spawn(), world.spawn()]);
    await world.scheduler.sleep(50);
    await schedule(world, world.processes[0]!, world.processes[1]!);
  };
  const played = script().then(() => world.scheduler.stop());
  world.watch(played);
  await world.scheduler.run();
  expect(world.violation).toBeUndefined();
  await played;
}

async function hangLoad(world: World, holder: Process) {
  world.nextLoadMs = 60_000;
  holder.database.troubledUntil = Infinity;
  void read(holder);
  await world.until('the load began', () => world.loads.has('shops.id:row 1'));
}

it('gives the first reader after an outage the new row, though nobody has asked in between', () =>
  play(async (world, process) => {
    await read(process);
    process.database.sever('refused', world.scheduler.now + 100);
    await world.scheduler.sleep(50);
    await read(process, 'LOGICAL');
    expect(world.seen.get('answer: unverified')).toBe(1);
    commit(world, [{ table: 'shops', id: '1', other: 'second' }]);
    await world.scheduler.sleep(400);
    expect(await read(process, 'LOGICAL')).toContain('second');
  }));

it('answers a read that waited for a poll while its own process stalled', () =>
  play(async (world, process) => {
    const before = read(process);
    // This write is not in the poll that is under way, so the next read needs a second one.
    process.log.wrote();
    const after = read(process);
    process.host.pausedUntil = world.scheduler.now + 3000;
    world.slowUntil(process.host.pausedUntil);
    expect([await before, await after]).toEqual([expect.arrayContaining(['first']), await before]);
  }));

it("loads for itself when another process's load hangs", () =>
  play(async (world, holder, waiter) => {
    await hangLoad(world, holder);
    const askedAt = world.scheduler.now;
    expect(await read(waiter)).toContain('first');
    expect(world.scheduler.now - askedAt).toBeLessThan(0.8 * world.plan.loadTimeout);
    expect(world.loads.get('shops.id:row 1')).toBe(2);
  }));

it('does not make a late reader wait for a load that the earlier ones have given up on', () =>
  play(async (world, holder, waiter) => {
    await hangLoad(world, holder);
    await world.scheduler.sleep(0.75 * world.plan.loadTimeout);
    const askedAt = world.scheduler.now;
    expect(await read(waiter)).toContain('first');
    expect(world.scheduler.now - askedAt).toBeLessThan(1000);
  }));
