import { FLAWLESS, race, startFleet, startRedisSentinel, until } from '../support';

async function fleetOnSentinel() {
  const redis = await startRedisSentinel();
  const fleet = await startFleet(2, { REDIS_MODE: 'sentinel', REDIS_URL: redis.url });
  await fleet.untilSharing();

  const untilPromoted = () =>
    until(async () => {
      const [, port] = await redis.sentinel.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', redis.name);
      return Number(port) === redis.replica.port;
    });
  return { redis, fleet, untilPromoted };
}

test('no read is stale or fails when the master dies and a replica that lags takes over', async () => {
  const { redis, fleet, untilPromoted } = await fleetOnSentinel();

  const outcome = await race(fleet, async (keepRacing) => {
    // The replica cannot sign in again, so it misses the last invalidations.
    await redis.replica.call('CONFIG', 'SET', 'masterauth', 'wrong');
    await redis.master.call('CLIENT', 'KILL', 'TYPE', 'replica');
    await keepRacing();
    await redis.master.stop();
    await untilPromoted();
    await keepRacing(1000);
  });

  expect(outcome).toEqual(FLAWLESS);
  await fleet.untilSharing();
});

test('nor when the old master lives on, and processes are split between the two', async () => {
  const { redis, fleet, untilPromoted } = await fleetOnSentinel();
  const latecomers = [];

  const outcome = await race(fleet, async (keepRacing) => {
    await redis.sentinel.call('SENTINEL', 'FAILOVER', redis.name);
    await untilPromoted();
    latecomers.push(await fleet.addApi());
    await keepRacing();
  });
  const apis = [...fleet.apis, ...latecomers];

  expect(outcome).toEqual(FLAWLESS);
  expect(await race({ ...fleet, apis }, (keepRacing) => keepRacing(500))).toEqual(FLAWLESS);
});
