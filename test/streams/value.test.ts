import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { CompactionPass } from '../../src/store/compaction-pass';
import { Fork } from '../../src/store/rdb/fork';
import { dumpValue, restoreValue } from '../../src/store/rdb/payload';
import { StreamId } from '../../src/types/stream/id';
import { STREAM } from '../../src/types/stream/type';
import { Generator } from '../differential/generator';
import { Harness, SEEDS } from '../values/harness';
import { failAllocations } from '../values/shortage';
import { describeStream, EDITS, Model } from './model';

function expectToMatch(entry, expected) {
  expect(describeStream(STREAM.open(entry)) === String(expected)).toBe(true);
}

const entryOf = ({ db, key }) => db.writeAny(key);
const forkOf = (harness) => new Fork(0, entryOf(harness), harness.db.keyspace.pinned);

describe.each(SEEDS)('seed %i', (seed) => {
  test.each([
    [100, false],
    [3, true],
  ])(
    'a stream agrees with its model, copied, moved and saved (%i to a node, negative handles %s)',
    (size, isNegative) => {
      const g = new Generator(seed * 1000 + size);
      const harness = new Harness(STREAM, { 'stream-node-max-entries': size });
      if (isNegative) harness.withNegativeHandles();
      const model = new Model();
      for (let step = 1; step <= 600; step++) {
        harness.edit((stream) => g.pick(...EDITS)(g, stream, model));
        if (step % 50 > 0) continue;
        harness.churn();
        expectToMatch(entryOf(harness), model);
        const restored = restoreValue(Slice.of(dumpValue(entryOf(harness), false)), harness.db, harness.key);
        expectToMatch(restored, model);
        harness.db.table.remove(restored);
      }
      harness.expectAllMemoryBack();
    },
  );

  test('forks stay as they were, whatever becomes of the stream, even as memory runs out', () => {
    const g = new Generator(seed);
    const harness = new Harness(STREAM, { 'stream-node-max-entries': 10 });
    const { memory } = harness.storage;
    let failureRate = 0;
    const shortage = failAllocations(memory, () => g.chance(failureRate));
    const model = new Model();
    const forks = [];
    for (let step = 1; step <= 900; step++) {
      failureRate = g.pick(0, 0.01, 0.4);
      harness.edit((stream) => shortage.during(() => g.pick(...EDITS)(g, stream, model)));
      if (step % 30 > 0) continue;
      shortage.during(() => forks.push([forkOf(harness), String(model)]));
      expectToMatch(entryOf(harness), model);
      if (step % 300 === 0) {
        memory.startDraining(Infinity, Infinity);
        for (const pass = new CompactionPass(harness.db.table); pass.step(); );
        memory.stopDraining();
      }
      if (forks.length < 3) continue;
      const [fork, expected] = forks.splice(g.int(0, 2), 1)[0];
      expectToMatch(fork.entry, expected);
      fork.discard();
    }
    forks.push([forkOf(harness), String(model)]);
    harness.db.delete(harness.key);
    harness.usedBytes();
    for (const [fork, expected] of forks) {
      expectToMatch(fork.entry, expected);
      fork.discard();
    }
    expect(shortage.failures).toBeGreaterThan(30);
    expect(harness.db.keyspace.pinned.bytes).toBe(0);
    harness.expectAllMemoryBack();
  });
});

/** With this many entries, each pending for one of so many consumers. */
function crowded(entries, consumers) {
  const harness = new Harness(STREAM);
  const words = [Slice.of('f'), Slice.of('value')];
  harness.edit((stream) => {
    const group = stream.addGroup(Slice.of('g'), StreamId.MIN, 0);
    const members = Array.from({ length: consumers }, (_, i) => group.addConsumer(Slice.of(`c${i}`), 0));
    for (let i = 1; i <= entries; i++) {
      stream.append(StreamId.of(i, 0), words);
      group.assign(StreamId.of(i, 0), members[i % consumers], 0, 1);
    }
  });
  return harness;
}

test('a fork shares pending entries too, so it takes little memory however many there are', () => {
  const harness = crowded(100_000, 3);
  const before = harness.usedBytes();
  expect(Fork.isPossibleFor(entryOf(harness))).toBe(true);
  const fork = forkOf(harness);
  expect(harness.usedBytes() - before).toBeLessThan(harness.bytes / 30);
  fork.discard();
  harness.expectAllMemoryBack();
});

test('a crowd of consumers is not forked, and is visited in short steps, each slot once', () => {
  const harness = crowded(50_000, 10_000);
  const entry = entryOf(harness);
  expect(Fork.isPossibleFor(entry)).toBe(false);
  const seen = [];
  let cursor = 0;
  do {
    const before = seen.length;
    cursor = STREAM.visitSlots(entry, cursor, (handle) => seen[seen.push(handle) - 1]);
    expect(seen.length - before).toBeLessThan(1000);
  } while (cursor !== 0);
  expect(new Set(seen).size).toBe(seen.length);
  const restored = restoreValue(Slice.of(dumpValue(entry, false)), harness.db, harness.key);
  expectToMatch(restored, describeStream(STREAM.open(entry)));
  harness.db.table.remove(restored);
  harness.expectAllMemoryBack();
});

test('a small stream with a group is freed at once', () => {
  const harness = crowded(5, 2);
  harness.db.delete(harness.key);
  expect(harness.storage.reclaimer.pending).toBe(0);
  harness.expectAllMemoryBack();
});
