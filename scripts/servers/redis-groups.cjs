// Redis Cluster and Sentinel, with timeouts short enough to fail over in a second or two.
const { startRedis } = require('./redis.cjs');
const { until } = require('./until.cjs');

const SLOTS = 16_384;
const SENTINEL_GROUP = 'mymaster';

const times = (count, make) => Promise.all(Array.from({ length: count }, make));
const untilAll = (nodes, condition) => Promise.all(nodes.map((node) => until(() => condition(node))));
const isSynced = async (replica) => /master_link_status:up/.test(await replica.call('INFO', 'replication'));

/** `url` lists the nodes that a client starts from, as REDIS_URL takes them. */
const group = (seeds, nodes) => ({
  url: seeds.map((node) => node.url).join(','),
  seeds: seeds.map(({ port }) => ({ host: '127.0.0.1', port })),
  close: () => Promise.all(nodes.map((node) => node.close())),
});

/** Three masters with a third of the slots each. `replicas[i]` follows `masters[i]`. */
async function startRedisCluster({ replicas: replicaCount = 0 } = {}) {
  const config = ['cluster-enabled yes', 'cluster-node-timeout 1000', 'cluster-replica-validity-factor 0'];
  const nodes = await times(3 + replicaCount, () => startRedis(config));
  const [masters, replicas] = [nodes.slice(0, 3), nodes.slice(3)];
  const slots = Array.from({ length: SLOTS }, (_, slot) => slot);

  for (const [i, node] of nodes.entries()) {
    node.id = await node.call('CLUSTER', 'MYID');
    await node.call('CLUSTER', 'SET-CONFIG-EPOCH', i + 1);
    const share = slots.filter((slot) => Math.floor((slot * masters.length) / SLOTS) === i);
    if (share.length > 0) await node.call('CLUSTER', 'ADDSLOTS', share);
    for (const other of nodes.slice(0, i)) await node.call('CLUSTER', 'MEET', '127.0.0.1', other.port);
  }
  await untilAll(nodes, async (node) => /cluster_state:ok/.test(await node.call('CLUSTER', 'INFO')));

  for (const [i, replica] of replicas.entries()) await replica.call('CLUSTER', 'REPLICATE', masters[i].id);
  await untilAll(replicas, isSynced);
  // A master votes only for a node that it knows to be a replica.
  await untilAll(masters, async (node) => {
    const known = await node.call('CLUSTER', 'NODES');
    return (known.match(/slave/g) ?? []).length === replicas.length;
  });
  return { ...group(masters, nodes), masters, replicas };
}

/** A master, its replica, and one sentinel that watches them under `name`. */
async function startRedisSentinel({ name = SENTINEL_GROUP } = {}) {
  const master = await startRedis();
  const replica = await startRedis([`replicaof 127.0.0.1 ${master.port}`]);
  await until(() => isSynced(replica));

  const config = [
    `sentinel monitor ${name} 127.0.0.1 ${master.port} 1`,
    `sentinel down-after-milliseconds ${name} 1000`,
    `sentinel failover-timeout ${name} 2000`,
  ];
  const sentinel = await startRedis(config, { sentinel: true });
  await until(async () =>
    /master-link-status\W+ok/.test(JSON.stringify(await replicasKnownTo(sentinel, name))),
  );
  return { ...group([sentinel], [sentinel, replica, master]), name, master, replica, sentinel };
}

const replicasKnownTo = (sentinel, name) => sentinel.call('SENTINEL', 'REPLICAS', name);

module.exports = { startRedisCluster, startRedisSentinel };
