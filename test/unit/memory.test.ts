import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { DeadlineHeap, NO_DEADLINE } from '../../src/memory/deadline-heap';
import { HashIndex } from '../../src/memory/hash-index';
import { Hasher } from '../../src/memory/hasher';
import { Memory, NULL, offsetOf } from '../../src/memory/memory';
import { sizeClassOf, slotBytesOf } from '../../src/memory/size-classes';
import { failAllocations } from '../values/shortage';

const SEEDS = [1, 2, 3];

function takeAny(items, random) {
  const index = random.below(items.length);
  [items[index], items[items.length - 1]] = [items.at(-1), items[index]];
  return items.pop();
}

test('each size has the smallest class that holds it', () => {
  const misfits = Array.from({ length: 2 ** 18 }, (_, i) => i + 1).filter((bytes) => {
    const sizeClass = sizeClassOf(bytes);
    return slotBytesOf(sizeClass) < bytes || (sizeClass > 0 && slotBytesOf(sizeClass - 1) >= bytes);
  });
  expect(misfits).toEqual([]);
});

test.each(SEEDS)('slots never overlap, and are all accounted for (seed %i)', (seed) => {
  const [memory, random, live] = [new Memory(), new Random(seed), []];
  const bytesOf = (handle) =>
    new Slice(memory.block(handle), offsetOf(handle), memory.capacity(handle)).view();
  const freeOne = () => {
    const { handle, filler } = takeAny(live, random);
    if (!bytesOf(handle).equals(Buffer.alloc(memory.capacity(handle), filler)))
      expect.fail('A slot was overwritten');
    memory.free(handle);
  };
  for (let i = 0; i < 8000; i++) {
    if (live.length > 0 && random.fraction() < 0.4) freeOne();
    const handle = memory.allocate(1 + random.below(2 ** (random.below(100) === 0 ? 19 : random.below(11))));
    live.push({ handle, filler: i & 0xff });
    bytesOf(handle).fill(i & 0xff);
  }
  expect(memory.usedBytes).toBe(live.reduce((sum, { handle }) => sum + memory.capacity(handle), 0));
  while (live.length > 0) freeOne();
  expect(memory.usedBytes).toBe(0);
});

test.each(SEEDS)('the index agrees with a map as it grows and shrinks (seed %i)', (seed) => {
  const [memory, random, live] = [new Memory(), new Random(seed), []];
  const index = HashIndex.create(memory);
  const holds = ({ hash, handle }) => {
    let found = index.find(hash);
    while (found !== NULL && found !== handle) found = index.find(hash, found);
    return found === handle;
  };
  for (const size of [20_000, 300, 6000, 0]) {
    while (live.length < size) {
      const collides = live.length > 0 && random.below(50) === 0;
      live.push({ hash: collides ? live.at(-1).hash : random.int32(), handle: memory.allocate(8) });
      index.insert(live.at(-1).hash, live.at(-1).handle);
    }
    const removed = Array.from({ length: live.length - size }, () => takeAny(live, random));
    for (const { hash, handle } of removed) {
      index.remove(hash, handle);
      memory.free(handle);
    }

    expect([index.size, live.every(holds), removed.some(holds)]).toEqual([size, true, false]);
    const scanned = [];
    let cursor = 0;
    do cursor = index.scan(cursor, 37, (handle) => scanned.push(handle));
    while (cursor !== 0);
    expect(scanned.sort().join()).toBe(
      live
        .map((it) => it.handle)
        .sort()
        .join(),
    );
    expect(index.bytes).toBeLessThanOrEqual(size * 45 + 1024);
  }
  let cursor = 0;
  do cursor = index.dismantle(cursor, () => {});
  while (cursor !== 0);
  expect(memory.usedBytes).toBe(0);
});

test.each(SEEDS)('the heap gives deadlines back in order after any changes (seed %i)', (seed) => {
  const [memory, random, deadlines] = [new Memory(), new Random(seed), new Map()];
  const heap = new DeadlineHeap(memory, 0);
  const members = Array.from({ length: 14_000 }, () => memory.allocate(8)).map((handle) => {
    memory.block(handle).setFloat64(offsetOf(handle), 0);
    return handle;
  });
  for (let i = 0; i < 60_000; i++) {
    const member = members[random.below(members.length)];
    deadlines.set(member, random.below(5) === 0 ? NO_DEADLINE : random.below(3000));
    heap.set(member, deadlines.get(member));
  }
  const expected = [...deadlines.values()].filter(Number.isFinite).sort((a, b) => a - b);
  let due = 0;
  heap.forEachDue(1000, () => due++);
  expect(due).toBe(expected.filter((deadline) => deadline <= 1000).length);
  const taken = [];
  for (; heap.size > 0; heap.set(heap.first, NO_DEADLINE)) {
    taken.push(heap.earliest === deadlines.get(heap.first) ? heap.earliest : 'wrong member');
  }
  expect(taken.join()).toBe(expected.join());
});

test("the hasher gives HalfSipHash's spread, and another one under another key", () => {
  const [first, second] = [new Hasher(new Random(1)), new Hasher(new Random(2))];
  const names = Array.from({ length: 16_000 }, (_, i) => `key:${i}`);
  const buckets = new Array(16).fill(0);
  for (const name of names) buckets[first.of(Slice.of(name)) >>> 28]++;
  expect(buckets.every((count) => count > 880 && count < 1120)).toBe(true);
  expect(names.filter((name) => first.of(Slice.of(name)) === second.of(Slice.of(name)))).toEqual([]);
});

test('an index can hold numbers that name no slot, and one of them twice', () => {
  const index = HashIndex.create(new Memory());
  const numbers = [2 ** 30, 5, 2 ** 30];
  for (const number of numbers) index.insert(7, number);
  const scanned = [];
  index.scan(0, Infinity, (number) => scanned.push(number), false);
  expect(scanned.sort()).toEqual(numbers.toSorted());
  expect([0, 1, 2, 3].map((nth) => index.findNth(7, nth))).toEqual([...numbers, NULL]);
});

test.each([24, 4000, 300_000])('a shared slot of %i bytes lasts until its last owner frees it', (bytes) => {
  const memory = new Memory();
  const [before, shared, after] = [1, 2, 3].map(() => memory.allocate(bytes));
  memory.block(shared).setInt32(offsetOf(shared), 42);
  memory.share(shared);
  memory.share(shared);
  expect([before, shared, after].map((it) => memory.isShared(it))).toEqual([false, true, false]);
  for (const handle of [before, after, shared, shared]) memory.free(handle);
  expect(memory.isShared(shared)).toBe(false);
  expect(memory.block(shared).getInt32(offsetOf(shared))).toBe(42);
  memory.free(shared);
  expect(memory.usedBytes).toBe(0);
});

test('of two neighbours in an index that hold the same number, the one with the hash is removed', () => {
  const index = HashIndex.create(new Memory());
  for (const hash of [1, 2]) index.insert(hash, 5);
  index.remove(2, 5);
  expect([index.find(1), index.find(2)]).toEqual([5, NULL]);
});

test.each([0, 191, 1500, 40_000])(
  'an index that was readied for %i holds them, and shrinks again',
  (count) => {
    const [memory, random] = [new Memory(), new Random(1)];
    const index = HashIndex.create(memory);
    const hashes = Array.from({ length: count }, () => random.int32());
    index.reserve(count);
    expect(index.bytes).toBeGreaterThan(count < 200 ? 0 : count * 8);
    for (const hash of hashes) index.insert(hash, 5);
    expect(index.bytes).toBeLessThan(100 + count * 16);
    expect(hashes.filter((hash) => index.find(hash) !== 5)).toEqual([]);
    for (const hash of hashes) index.remove(hash, 5);
    expect(memory.usedBytes).toBeLessThan(200);
  },
);

test('a hash depends on every byte of a name, and on none around it', () => {
  const [hasher, random] = [new Hasher(new Random(1)), new Random(1)];
  for (let length = 0; length <= 13; length++) {
    const bytes = Buffer.from(Array.from({ length: length + 8 }, () => random.below(256)));
    const hash = () => hasher.of(Slice.of(bytes).part(4, length));
    const matters = (_, at) => {
      const before = hash();
      bytes[at] ^= 0x81;
      return hash() !== before;
    };
    expect([...bytes].map(matters)).toEqual([...bytes].map((_, at) => at >= 4 && at < 4 + length));
  }
});

test('slots that wait for reuse keep no arena from going back', () => {
  const memory = new Memory();
  const handles = Array.from({ length: 30_000 }, () => memory.allocate(2000));
  for (const handle of handles.toSorted((a, b) => (a % 97) - (b % 97))) memory.free(handle);
  memory.trim();
  // A class keeps one page open, and the first arena stays.
  expect(memory.source.arenas.size).toBeLessThanOrEqual(2);
});

test('no slot of a draining arena is handed out, whenever it was freed', () => {
  const memory = new Memory();
  const handles = Array.from({ length: 100 }, () => memory.allocate(40));
  for (const handle of handles.slice(0, 5)) memory.free(handle);
  memory.startDraining(Infinity, Infinity);
  for (const handle of handles.slice(5, 10)) memory.free(handle);
  const fresh = Array.from({ length: 20 }, () => memory.allocate(40));
  expect(fresh.map((handle) => memory.relocate(handle))).toEqual(fresh);
});

test('an index that gets no memory to shrink in still removes, and shrinks later', () => {
  const [memory, random] = [new Memory(), new Random(1)];
  const index = HashIndex.create(memory);
  const hashes = Array.from({ length: 5000 }, () => random.int32());
  for (const hash of hashes) index.insert(hash, 5);
  const shortage = failAllocations(memory, () => true);
  const removed = hashes.splice(100);
  expect(shortage.during(() => removed.map((hash) => index.remove(hash, 5)))).toBe(false);
  expect([index.size, hashes.every((hash) => index.has(hash, 5))]).toEqual([100, true]);
  const { bytes } = index;
  for (const hash of hashes) index.remove(hash, 5);
  expect(index.bytes).toBeLessThan(bytes / 2);
});

test('a collection is asked for again while a dropped arena is resident, but not without end', () => {
  const memory = new Memory();
  const handle = memory.allocate(20_000_000);
  const leftBehind = memory.block(handle);
  memory.free(handle);
  const requests = Array.from({ length: 20 }, () => memory.trim());
  expect([...requests.slice(0, 3), requests.at(-1)]).toEqual([true, true, true, false]);
  expect(memory.block(handle)).not.toBe(leftBehind);
});
