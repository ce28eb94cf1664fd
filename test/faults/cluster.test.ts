import { Cluster } from 'ioredis';
import {
  FLAWLESS,
  onCleanup,
  race,
  range,
  shopNames,
  startFleet,
  startRedisCluster,
  until,
} from '../support';
import { itemTable } from './library';

let cluster, fleet;
beforeAll(async () => {
  cluster = await startRedisCluster({ replicas: 1 });
  fleet = await startFleet(2, { REDIS_MODE: 'cluster', REDIS_URL: cluster.url });
});
beforeEach(() => fleet.untilSharing());

const onMasters = (...command) => Promise.all(cluster.masters.map((node) => node.call(...command)));

test('50 ids are spread over every node, and a second process gets them with no query', async () => {
  const ids = range(101, 50);
  const names = await fleet.storedNames(ids);
  const read = (api) => async () => expect(await shopNames(api, ids)).toEqual(names);

  expect(await fleet.selectsDuring(read(fleet.apis[0]))).toBe(1);
  expect(await fleet.selectsDuring(read(fleet.apis[1]))).toBe(0);

  const keys = await onMasters('KEYS', '*shops:id:1[0-5][0-9]');
  expect(keys.flat()).toHaveLength(50);
  for (const ofNode of keys) expect(ofNode.length).toBeGreaterThan(5);
});

test('a batch is one round of parallel MGETs', async () => {
  const client = new Cluster(cluster.seeds);
  onCleanup(() => client.disconnect());
  await client.ping();
  const { proxy, open } = await itemTable();
  const ids = range(1, 50);
  const [first, second] = [await open({ redis: client }), await open({ redis: client })];
  await first.loadMany(ids);
  await Promise.all([first.cache.idle(), second.cache.idle()]);

  const events = [];
  const send = client.sendCommand.bind(client);
  client.sendCommand = (command, ...rest) => {
    events.push(command.name);
    return send(command, ...rest).finally(() => events.push('reply'));
  };
  proxy.forget();
  await second.loadMany(ids);

  expect(events.join(' ')).toMatch(/^(mget ){3,16}reply( reply)+$/);
  expect(proxy.rowSelects()).toEqual([]);
});

async function migrate(slot, from, to, meanwhile) {
  await to.call('CLUSTER', 'SETSLOT', slot, 'IMPORTING', from.id);
  await from.call('CLUSTER', 'SETSLOT', slot, 'MIGRATING', to.id);
  const move = async (count) => {
    const keys = await from.call('CLUSTER', 'GETKEYSINSLOT', slot, count);
    if (keys.length > 0)
      await from.call('MIGRATE', '127.0.0.1', to.port, '', 0, 5000, 'REPLACE', 'KEYS', ...keys);
    return keys.length;
  };
  await move(Math.ceil((await from.call('CLUSTER', 'COUNTKEYSINSLOT', slot)) / 2));
  await meanwhile();
  await until(async () => (await move(1000)) === 0);
  for (const node of [to, from]) await node.call('CLUSTER', 'SETSLOT', slot, 'NODE', to.id);
}

test('no read is stale or fails while slots move, with their keys half on each node', async () => {
  const [, from, to] = cluster.masters;
  const cursors = await from.call('KEYS', '*:meta');
  const slotOf = (key) => from.call('CLUSTER', 'KEYSLOT', key);
  const [stays, ...slots] = new Set(await Promise.all(cursors.map(slotOf)));
  expect(slots.length).toBeGreaterThan(1);

  const outcome = await race(fleet, (keepRacing) =>
    Promise.all(slots.map((slot) => migrate(slot, from, to, () => keepRacing(1000)))),
  );

  expect(outcome).toEqual(FLAWLESS);
  await fleet.untilSharing();
  const left = await from.call('KEYS', '*');
  expect(new Set(await Promise.all(left.map(slotOf)))).toEqual(new Set([stays]));
});

test('no read is stale or fails when a master dies and its replica takes over', async () => {
  const outcome = await race(fleet, async (keepRacing) => {
    await cluster.masters[0].stop();
    await until(async () => (await cluster.replicas[0].call('ROLE'))[0] === 'master');
    await keepRacing(1000);
  });

  expect(outcome).toEqual(FLAWLESS);
  await fleet.untilSharing();
});
