import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { SET } from '../../src/types/set/type';
import { Generator } from '../differential/generator';
import { contentOf, Harness, SEEDS } from './harness';

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    [
      'integers of every width',
      (g) => String(BigInt(g.int(-99, 99)) << BigInt(g.pick(0, 0, 10, 30, 46, 56))),
    ],
    ['a few names', (g) => g.pick(`m${g.int(0, 60)}`, String(g.int(0, 60)))],
    ['many names', (g) => 'm'.repeat(g.pick(1, 1, 200, 300)) + g.int(0, 5000)],
  ])('a set of %s behaves as a Set', (_, member) => {
    const g = new Generator(seed);
    const harness = new Harness(SET, {});
    const model = new Set();
    for (let step = 1; step <= 200; step++) {
      harness.edit((set) => {
        for (const name of g.some(0, step < 120 ? 30 : 2, () => member(g))) {
          expect(set.add(Slice.of(name))).toBe(!model.has(name));
          model.add(name);
        }
        for (const name of g.some(0, 5, () => member(g)))
          expect(set.delete(Slice.of(name))).toBe(model.delete(name));
        for (let left = Math.min(model.size, g.int(0, step < 120 ? 4 : 40)); left > 0; left--) {
          set.pop((name) => expect(model.delete(name.toString())).toBe(true));
        }
        if (step % 20 === 0) expect(contentOf(set).sort()).toEqual([...model].sort());
      });
      if (step % 50 === 0) harness.churn();
    }
    harness.expectAllMemoryBack();
  });
});
