import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { HASH } from '../../src/types/hash/type';
import { Generator } from '../differential/generator';
import { Harness, SEEDS } from './harness';
import { failAllocations } from './shortage';

test.each(SEEDS)('a field keeps a whole value, and leaks none, when memory runs out (seed %i)', (seed) => {
  const g = new Generator(seed);
  const harness = new Harness(HASH);
  const shortage = failAllocations(harness.storage.memory, () => g.chance(0.4));
  for (let step = 0; step < 3000; step++) {
    const [field, value] = [Slice.of(`f${g.int(0, 3)}`), 'v'.repeat(g.pick(0, 1, 100, 5000))];
    harness.edit((hash) => {
      const before = hash.get(field)?.toString();
      const fails = shortage.during(() => hash.set(field, Slice.of(value), Infinity));
      expect(hash.get(field)?.toString()).toBeOneOf(fails ? [before, value] : [value]);
    });
  }
  expect(shortage.failures).toBeGreaterThan(100);
  harness.expectAllMemoryBack();
});
