import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { Arena, inGranules } from '../../src/memory/arena';
import { startMayfly, until } from '../support/servers';

const MIB = 2 ** 20;
const COUNT = 6000;
const NOW = 1_700_000_000_000;
const range = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));
const name = (i) => `member-${i}`.padEnd(80, '.');

test('an arena never gives the same bytes twice, and is whole again when all are back', () => {
  const steps = fc.array(fc.oneof(fc.integer({ min: 1, max: 6 * MIB }), fc.integer({ min: -50, max: 0 })), {
    size: 'medium',
  });
  const arena = new Arena(1, 32 * MIB);
  const property = fc.property(steps, (sizes) => {
    const taken = [];
    for (const size of sizes) {
      const length = inGranules(size);
      const offset = size > 0 ? arena.take(length) : undefined;
      if (offset !== undefined) taken.push([offset, length]);
      else if (taken.length > 0) arena.give(...taken.splice(Math.abs(size) % taken.length, 1)[0]);
      taken.sort((a, b) => a[0] - b[0]);
      expect(taken.some(([start], i) => i > 0 && taken[i - 1][0] + taken[i - 1][1] > start)).toBe(false);
    }
    for (const extent of taken) arena.give(...extent);
    expect(arena.take(arena.size)).toBe(0);
    arena.give(0, arena.size);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('sparse memory is given back in the background', async () => {
  const { connect, engine } = await startMayfly();
  const { memory } = engine.keyspace.storage;
  const wire = await connect();
  await wire.pipeline(range(10_000, (i) => ['SETRANGE', i, 2000 + (i % 7) * 500, i]));
  expect(memory.reservedBytes).toBeGreaterThan(32 * MIB);
  await wire.call('DEL', ...range(10_000).filter((i) => i % 10 !== 0));
  await until(() => memory.reservedBytes < 13 * MIB);
  const kept = range(1000, (i) => i * 10);
  const tails = await wire.pipeline(kept.map((i) => ['GETRANGE', i, 2000 + (i % 7) * 500, -1]));
  expect(tails).toEqual(kept.map(String));
});

/** For each kind of data: how to add an element, how to remove one, and how to read them all. */
const KINDS = {
  'keys with deadlines': {
    add: (i) => ['SET', i, name(i), 'PX', 1 + i],
    remove: (i) => ['DEL', i],
    read: [['MGET', ...range(COUNT)], ...range(COUNT / 10, (i) => ['PTTL', i * 10])],
  },
  'small hashes with deadlines': {
    add: (i) => ['HSETEX', i, 'PX', 1 + i, 'FIELDS', 1, 'f', i],
    remove: (i) => ['DEL', i],
    read: range(COUNT / 10, (i) => ['HPTTL', i * 10, 'FIELDS', 1, 'f']),
  },
  'a hash with deadlines': {
    add: (i) => ['HSETEX', 'k', 'PX', 1 + i, 'FIELDS', 1, name(i), i],
    remove: (i) => ['HDEL', 'k', name(i)],
    read: [['HGETALL', 'k']],
  },
  'a set': {
    add: (i) => ['SADD', 'k', name(i)],
    remove: (i) => ['SREM', 'k', name(i)],
    read: [['SMEMBERS', 'k']],
  },
  'a sorted set': {
    add: (i) => ['ZADD', 'k', i % 97, name(i)],
    remove: (i) => ['ZREM', 'k', name(i)],
    read: [['ZRANGE', 'k', 0, -1, 'WITHSCORES'], ...range(COUNT / 10, (i) => ['ZRANK', 'k', name(i * 10)])],
  },
  lists: {
    add: (i) => ['RPUSH', i % 100, name(i).repeat(4)],
    remove: (i) => ['DEL', i],
    read: range(100, (i) => ['LRANGE', i, 0, -1]),
  },
  streams: {
    add: (i) => ['XADD', i % 100, `${i}-1`, 'f', name(i).repeat(4)],
    remove: (i) => ['DEL', i],
    read: range(100, (i) => ['XRANGE', i, '-', '+']),
  },
};

test.each(Object.keys(KINDS))('compaction beside writes keeps %s whole', async (kind) => {
  const { add, remove, read } = KINDS[kind];
  const run = async (compacts) => {
    const clock = new ManualClock(NOW);
    const { connect, engine } = await startMayfly({ activedefrag: 'no' }, { clock });
    const { memory } = engine.keyspace.storage;
    const wire = await connect();
    const empty = memory.usedBytes;
    const replies = await wire.pipeline(range(COUNT, add));
    expect(replies.find((reply) => reply.error)).toBeUndefined();
    await wire.pipeline(
      range(COUNT)
        .filter((i) => i % 10 !== 0)
        .map(remove),
    );
    const before = memory.reservedBytes;
    if (compacts) await wire.run('MEMORY PURGE');
    for (let i = 0; i < 20; i++) await wire.pipeline([remove(i * 100), add(COUNT + i)]);
    await until(async () => (await wire.info('active_defrag_running')) === '0');
    if (compacts) expect(memory.reservedBytes).toBeLessThan(before * 0.8);
    clock.set(NOW + COUNT / 2);
    const content = await wire.pipeline([['DBSIZE'], ...read]);
    await wire.run('FLUSHALL');
    await until(() => memory.usedBytes === empty);
    return content;
  };
  expect(await run(true)).toEqual(await run(false));
});
