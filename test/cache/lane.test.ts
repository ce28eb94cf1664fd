import { Lane } from '../../src/cache/lane';
import { systemRuntime } from '../../src/cache/runtime';

/** A lane on a clock and an event loop that the test moves. */
function steppedLane() {
  const deferred = [];
  const batches = [];
  let now = 0;
  const runtime = { ...systemRuntime, now: () => now, defer: (callback) => void deferred.push(callback) };
  const load = new Lane(runtime, 2, 100, 100).batcher(async (keys) => {
    batches.push(keys);
    return { results: keys, finished: Promise.resolve() };
  });
  function pass(ms = 0) {
    now += ms;
    for (const callback of deferred.splice(0)) callback();
  }
  return { load, pass, batches };
}

test('a lone key is loaded after one pass of the event loop', async () => {
  const { load, pass, batches } = steppedLane();
  const result = load('a');
  pass();
  expect(batches).toEqual([['a']]);
  expect(await result).toBe('a');
});

test('a batch stays open until a pass brings no key', () => {
  const { load, pass, batches } = steppedLane();
  load('a');
  for (const key of ['b', 'c']) {
    load(key);
    pass();
  }
  expect(batches).toEqual([]);
  pass();
  expect(batches).toEqual([['a', 'b', 'c']]);
});

test('keys that keep coming hold a batch for no more than 2 ms', () => {
  const { load, pass, batches } = steppedLane();
  load('a');
  for (const key of ['b', 'c', 'd']) {
    load(key);
    pass(1);
  }
  expect(batches).toEqual([['a', 'b', 'c'], ['d']]);
});
