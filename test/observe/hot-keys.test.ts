import { HotKeys } from '../../src/observe/hot-keys';
import { Sampler } from '../../src/observe/sampler';
import { watchedBlog } from './watched-blog';

function stillClock() {
  const clock: any = { time: 0, now: () => clock.time };
  return clock;
}

describe('hot keys', () => {
  it('include those that are served from kept responses', async () => {
    const { cache, serve } = await watchedBlog();
    const post = await serve();

    await post('{ author(id: 1) { likes } }', 30);
    for (let n = 0; n < 10; n++) await post(`query Q${n} { author(id: 2) { id } }`);

    expect(cache.stats().responses.kept).toBeGreaterThan(20);
    const rows = cache.hotKeys().filter(({ keyspace }) => keyspace === 'Author.id');
    expect(rows.map(({ key }) => key)).toEqual(['1', '2']);
    // The computed field read author 1 once more, when it was first made.
    expect(rows[0].readsPerSecond / rows[1].readsPerSecond).toBeCloseTo(31 / 10);
  });

  it('stand out in a flood of keys that are read once, in bounded memory', () => {
    const hot = new HotKeys(stillClock());

    for (let n = 0; n < 20_000; n++) hot.add('Shop.id', n % 100 === 0 ? 'hot' : String(n), 1);

    expect(hot.top(1)).toEqual([{ keyspace: 'Shop.id', key: 'hot', readsPerSecond: 200 }]);
    expect(hot.top(Infinity).length).toBeLessThanOrEqual(1024);
  });

  it('are forgotten a minute after their last read', () => {
    const clock = stillClock();
    const hot = new HotKeys(clock);
    hot.add('Shop.id', '1', 80);

    clock.time = 40_000;
    expect(hot.top(1)).toMatchObject([{ key: '1', readsPerSecond: 2 }]);
    clock.time = 60_000;
    expect(hot.top(1)).toEqual([]);
  });

  it('are sampled in full again when a burst has passed', () => {
    const clock = stillClock();
    const sampler = new Sampler(clock, 200);
    for (let n = 0; n < 100_000; n++) sampler.weigh();

    clock.time = 3000;
    sampler.relax();

    expect([sampler.weigh(), sampler.weigh(), sampler.weigh()]).toEqual([1, 1, 1]);
  });

  it.each([50, 200_000])(
    'are sampled at a bounded rate, with the right total, at %d reads a second',
    (rate) => {
      const clock = stillClock();
      const sampler = new Sampler(clock, 200);
      let samples = 0;
      let total = 0;

      for (let n = 0; n < 10 * rate; n++) {
        clock.time += 1000 / rate;
        const weight = sampler.weigh();
        samples += Math.sign(weight);
        total += weight;
      }

      expect(samples).toBeLessThan(3000);
      expect(Math.abs(total / (10 * rate) - 1)).toBeLessThan(0.1);
    },
  );
});
