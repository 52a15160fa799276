import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { SET } from '../../src/types/set/type';
import { Generator } from '../differential/generator';
import { contentOf, Harness, SEEDS } from './harness';
import { failAllocations } from './shortage';

test.each(SEEDS)('a set that runs out of memory frees each of its slots once (seed %i)', (seed) => {
  const g = new Generator(seed);
  const harness = new Harness(SET);
  const shortage = failAllocations(harness.storage.memory, () => g.chance(0.4));
  const model = new Set();
  for (let step = 0; step < 4000; step++) {
    const member = `m${g.int(0, 300)}`.padEnd(g.pick(0, 100, 300), '.');
    harness.edit((set) => {
      shortage.during(() =>
        g.chance(step < 2000 ? 0.8 : 0.2) ? set.add(Slice.of(member)) : set.delete(Slice.of(member)),
      );
      if (set.has(Slice.of(member))) model.add(member);
      else model.delete(member);
      if (step % 200 === 0) expect(contentOf(set).sort()).toEqual([...model].sort());
    });
  }
  expect(shortage.failures).toBeGreaterThan(100);
  harness.expectAllMemoryBack();
});

test.each(SEEDS)('running out of memory leaves no member without its deadline (seed %i)', (seed) => {
  const g = new Generator(seed);
  const harness = new Harness(SET);
  const { db, key } = harness;
  const shortage = failAllocations(harness.storage.memory, () => g.chance(0.5));
  for (let round = 0; round < 40; round++) {
    const size = g.pick(1, 5, 200);
    harness.edit((set) => {
      for (let i = 0; i < size; i++) set.add(Slice.of(`lasting${i}`));
    });
    let earliest = Infinity;
    for (let step = 0; step < 60; step++) {
      const [member, deadline] = [Slice.of(`m${step}`), g.int(1, 1000)];
      harness.edit((set) => {
        const fails = shortage.during(() => set.put(member, deadline));
        expect(set.deadlineOf(member)).toBeOneOf(fails ? [undefined, deadline] : [deadline]);
        if (set.has(member)) earliest = Math.min(earliest, deadline);
      });
      expect(db.table.memberDeadlines.earliest).toBe(earliest);
    }
    db.delete(key);
  }
  expect(shortage.failures).toBeGreaterThan(100);
});

test.each(SEEDS)('integers are not lost when memory runs out as a name joins them (seed %i)', (seed) => {
  const g = new Generator(seed);
  const harness = new Harness(SET);
  const shortage = failAllocations(harness.storage.memory, () => g.chance(0.05));
  for (let round = 0; round < 60; round++) {
    const integers = Array.from({ length: g.pick(3, 100, 500) }, (_, i) => String(i * 1_000_003));
    harness.edit((set) => {
      for (const integer of integers) set.add(Slice.of(integer));
      shortage.during(() => set.add(Slice.of('name')));
      expect(integers.filter((it) => !set.has(Slice.of(it)))).toEqual([]);
    });
    harness.db.delete(harness.key);
  }
  expect(shortage.failures).toBeGreaterThan(10);
  harness.expectAllMemoryBack();
});
