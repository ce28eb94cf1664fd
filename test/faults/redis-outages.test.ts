import { FLAWLESS, freePort, race, shopName, startFleet, startRedis, until } from '../support';

let redis, fleet;
beforeAll(async () => {
  redis = await startRedis();
  fleet = await startFleet(3, { REDIS_URL: redis.url });
});
beforeEach(() => fleet.untilSharing());

const untilRefused = (code) => until(async () => (await redis.call('INFO', 'errorstats')).includes(code));

const FAULTS = {
  async 'is flushed again and again'(keepRacing) {
    for (let i = 0; i < 3; i++) {
      await redis.call('FLUSHALL');
      await keepRacing();
    }
  },
  async freezes(keepRacing) {
    redis.freeze();
    await keepRacing(1500).finally(redis.thaw);
  },
  async 'turns read-only'(keepRacing) {
    // As the replica of a master that is not there, it keeps its data and answers reads.
    await redis.call('REPLICAOF', '127.0.0.1', await freePort());
    await untilRefused('READONLY');
    await keepRacing(1000);
    await redis.call('REPLICAOF', 'NO', 'ONE');
  },
  async 'runs out of memory'(keepRacing) {
    await redis.call('CONFIG', 'SET', 'maxmemory', '1');
    await untilRefused('OOM');
    await keepRacing(1000);
    await redis.call('CONFIG', 'SET', 'maxmemory', '0');
  },
  async 'restarts from an old snapshot'(keepRacing) {
    await redis.call('SAVE');
    await keepRacing(500);
    await redis.restart();
  },
  async 'loses its scripts'(keepRacing) {
    await redis.call('CONFIG', 'RESETSTAT');
    await redis.call('SCRIPT', 'FLUSH');
    await untilRefused('NOSCRIPT');
    await keepRacing();
  },
  async 'is gone for a while'(keepRacing) {
    await redis.stop();
    await keepRacing(1000).finally(redis.start);
  },
};

test.each(Object.keys(FAULTS))(
  'no read is stale or fails when Redis %s, and caching resumes',
  async (name) => {
    const outcome = await race(fleet, async (keepRacing) => {
      await FAULTS[name](keepRacing);
      await keepRacing(700);
    });

    expect(outcome).toEqual(FLAWLESS);
    await fleet.untilSharing();
  },
);

test('an entry that comes back from an old snapshot is not served to a process that has no copy', async () => {
  const [first, second] = fleet.apis;
  await fleet.rename([101], 'before the snapshot');
  await shopName(first, 101);
  const [key] = await until(async () => {
    const keys = await redis.call('KEYS', '*shops:id:101');
    return keys.length === 1 && !keys[0].includes(':lock:') && keys;
  });
  await redis.call('SAVE');
  await fleet.rename([101], 'after the snapshot');
  await until(async () => (await redis.call('EXISTS', key)) === 0);

  await redis.restart();
  await fleet.untilSharing();
  expect(await shopName(second, 101)).toBe('after the snapshot');
});
