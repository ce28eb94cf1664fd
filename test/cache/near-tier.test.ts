import fc from 'fast-check';
import { NearTier } from '../../src/cache/near-tier';

describe('NearTier', () => {
  it('never holds more than its budget, and counts exactly the slots that are live', () => {
    const step = fc.tuple(
      fc.constantFrom('set', 'set', 'get', 'delete'),
      fc.nat(1),
      fc.nat(60),
      fc.nat(2500),
    );
    fc.assert(
      fc.property(fc.array(step, { minLength: 100, maxLength: 400 }), (steps) => {
        const tier = new NearTier(20_000);
        const maps = [tier.map(), tier.map()];
        const slots = [];
        for (const [action, map, key, bytes] of steps) {
          const result = maps[map][action](String(key), 'item', bytes);
          if (action === 'set' && result) slots.push(result);
          expect(tier.bytes).toBeLessThanOrEqual(20_000);
        }
        const live = slots.filter((slot) => slot.item !== undefined);
        expect(tier.bytes).toBe(live.reduce((sum, slot) => sum + slot.bytes, 0));
        expect(maps[0].size + maps[1].size).toBe(live.length);
      }),
      { seed: 7, numRuns: 30 },
    );
  });

  it('keeps hot keys through a flood of once-only keys fifty times its size', () => {
    const map = new NearTier(1_000_000).map();
    const hot = Array.from({ length: 500 }, (_, i) => `hot${i}`);
    for (const key of hot) {
      map.set(key, key, 750);
      map.get(key);
    }

    for (let i = 0; i < 50_000; i++) map.set(`once${i}`, i, 750);

    expect(hot.filter((key) => map.peek(key) === undefined)).toEqual([]);
  });

  it('lets a new working set replace an old one, even if its keys repeat only slowly', () => {
    const map = new NearTier(1_000_000).map();
    const pass = (name) => {
      let hits = 0;
      for (let i = 0; i < 600; i++) {
        if (map.get(name + i)) hits++;
        else map.set(name + i, true, 750);
      }
      return hits;
    };

    for (const name of ['old', 'older', 'new']) for (let round = 0; round < 5; round++) pass(name);

    expect(pass('new')).toBeGreaterThan(570);
  });
});
