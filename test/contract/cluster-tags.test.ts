import { CLUSTER_TAGS, KeyNames } from '../../src/redis/key-names';
import { connectRedis, startRedis } from '../support';

const SLOTS = 16_384;

it("puts one Cluster tag in each sixteenth of Redis's slots, with all of its keys in one slot", async () => {
  const client = connectRedis((await startRedis(['cluster-enabled yes'])).url);
  const sixteenths: number[] = [];
  for (const tag of CLUSTER_TAGS) {
    const names = new KeyNames('prefix', 'log', tag);
    const keys = [names.meta, ...names.all('shops:slug:{braces}')];
    const slots = new Set(await Promise.all(keys.map((key) => client.cluster('KEYSLOT', key))));
    sixteenths.push(...[...slots].map((slot) => Math.floor((16 * slot) / SLOTS)));
  }
  expect(sixteenths.sort((a, b) => a - b)).toEqual([...Array(16).keys()]);
});
