import { FLAWLESS, race, startFleet, startProxy, startRedis } from '../support';

test('processes that start with no Redis serve, and use it once it is there', async () => {
  const redis = await startRedis();
  await redis.stop();
  const fleet = await startFleet(2, { REDIS_URL: redis.url });

  expect(await race(fleet, () => redis.start())).toEqual(FLAWLESS);
  await fleet.untilSharing();
});

test('processes that start with a Redis that accepts connections and says nothing do the same', async () => {
  const redis = await startRedis();
  redis.freeze();
  const fleet = await startFleet(2, { REDIS_URL: redis.url });

  expect(await race(fleet, async () => redis.thaw())).toEqual(FLAWLESS);
  await fleet.untilSharing();
});

test('connections to Redis that go silent for good are replaced', async () => {
  const redis = await startRedis();
  const wire = await startProxy(redis.url);
  const fleet = await startFleet(2, { REDIS_URL: wire.url });
  await fleet.untilSharing();

  expect(await race(fleet, async () => expect(wire.silence()).toBe(2))).toEqual(FLAWLESS);
  await fleet.untilSharing();
});
