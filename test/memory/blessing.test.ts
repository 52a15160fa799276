// BLESS is from Redis 8.12, so these run on Mayfly alone.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CompactionPass } from '../../src/store/compaction-pass';
import { error, inAnyOrder, play } from '../support/cases';
import { startMayfly, temporaryFolder, until } from '../support/servers';

const YES = ['NO-EVICT'];
const VALUE = 'v'.repeat(200);
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const blessing = (key) => ['BLESS', 'SET', key, 'NO-EVICT'];

async function blessedKeys(wire) {
  const keys = [];
  let cursor = '0';
  do {
    const [next, page] = await wire.call('BLESS', 'SCAN', cursor, 'NO-EVICT', 'COUNT', 7);
    keys.push(...page);
    cursor = next;
  } while (cursor !== '0');
  return keys.sort();
}

test('BLESS sets, shows and clears a protection, and says so', async () => {
  const { connect } = await startMayfly({ 'notify-keyspace-events': 'Kg' });
  const [wire, listener] = [await connect(), await connect()];
  await listener.run('SUBSCRIBE __keyspace@0__:a');
  await play(wire, [
    ['BLESS SET a NO-EVICT', { error: 'ERR no such key' }],
    ['BLESS GET a', { error: 'ERR no such key' }],
    ['MSET a 1 b 2'],
    ['BLESS SET a NONE', error('syntax error')],
    ['BLESS SET a no-evict', 1],
    ['BLESS SET a NO-EVICT', 0],
    ['BLESS SET b NO-EVICT', 1],
    ['BLESS GET a', YES],
    ['BLESS SCAN 0 NO-EVICT', ['0', inAnyOrder('a', 'b')]],
    ['BLESS SCAN 0 NO-EVICT COUNT 0', error('out of range')],
    ['BLESS SCAN 0 NO-EVICT MATCH a', error('syntax error')],
    ['CONFIG SET maxmemory 1'],
    ['BLESS CLEAR a NO-EVICT', 1],
    ['BLESS CLEAR a NO-EVICT', 0],
    ['BLESS GET a', []],
    ['BLESS SET a NO-EVICT', error('OOM')],
    ['INFO stats', expect.stringContaining('blessed_keys:1\r')],
    ['ACL SETUSER default resetkeys %R~*'],
    ['BLESS CLEAR b NO-EVICT', error('NOPERM')],
  ]);
  expect([(await listener.next())[2], (await listener.next())[2]]).toEqual(['bless', 'unbless']);
});

/** Each gives a command, and does to the set of blessed keys what that must do if it succeeds. */
const CHANGES = [
  (a) => [blessing(a), (keys) => keys.add(a)],
  (a) => [blessing(a), (keys) => keys.add(a)],
  (a) => [['BLESS', 'CLEAR', a, 'NO-EVICT'], (keys) => keys.delete(a)],
  (a) => [['DEL', a], (keys) => keys.delete(a)],
  (a) => [['PEXPIREAT', a, 1], (keys) => keys.delete(a)],
  (a) => [['SET', a, 1]],
  (a) => [['APPEND', a, VALUE]],
  (a) => [['EXPIRE', a, 1000]],
  (a) => [['SUNIONSTORE', a, 'set']],
  (a) => [['EVAL', "return redis.call('RESTORE', KEYS[1], 0, redis.call('DUMP', 'set'), 'REPLACE')", 1, a]],
  (a, b) => [['RENAME', a, b], (keys) => (keys.delete(a) ? keys.add(b) : keys.delete(b))],
  (a, b) => [
    ['COPY', a, b, 'REPLACE'],
    (keys, copied) => copied && (keys.has(a) ? keys.add(b) : keys.delete(b)),
  ],
  () => [['DEBUG', 'RELOAD']],
];

test('a blessing outlasts new values, follows its key, ends with it, and leaks nothing', async () => {
  const { connect, engine } = await startMayfly();
  const wire = await connect();
  const { memory, reclaimer } = engine.keyspace.storage;
  const emptyBytes = memory.usedBytes;
  const key = fc.constantFrom(...'abcde');
  const steps = fc.array(fc.tuple(fc.constantFrom(...CHANGES), key, key), { minLength: 30, maxLength: 60 });
  const property = fc.asyncProperty(steps, async (given) => {
    const expected = new Set();
    await wire.run('SADD set x y');
    for (const [change, a, b] of given) {
      const [words, apply] = change(a, b);
      const reply = await wire.call(...words);
      if (!reply.error) apply?.(expected, reply);
      expect(await blessedKeys(wire), words.join(' ')).toEqual([...expected].sort());
    }
    await wire.run('FLUSHALL');
    await until(() => reclaimer.pending === 0);
    expect(memory.usedBytes).toBe(emptyBytes);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

test('blessings survive compaction, MOVE and SWAPDB', async () => {
  const { connect, engine } = await startMayfly({ activedefrag: 'no' });
  const wire = await connect();
  const kept = range(2000, (i) => `key:${i * 20}`).sort();
  await wire.run('DEBUG POPULATE 40000 key 200');
  await wire.pipeline(kept.map(blessing));
  await wire.call('EVAL', "for i = 0, 39999 do if i % 20 > 0 then redis.call('DEL', 'key:' .. i) end end", 0);
  const { memory } = engine.keyspace.storage;
  const counts = { movedKeys: 0 };
  memory.startDraining(0.8, Infinity);
  for (const pass = new CompactionPass(engine.keyspace.database(0).table, counts); pass.step(); );
  memory.stopDraining();
  expect(counts.movedKeys).toBeGreaterThan(0);
  expect(await blessedKeys(wire)).toEqual(kept);
  await play(wire, [['MOVE key:0 1', 1], ['SWAPDB 0 1'], ['BLESS SCAN 0 NO-EVICT', ['0', ['key:0']]]]);
});

test("blessings reach snapshots, in 8.12's version only while there are any, and the log and replicas", async () => {
  const dir = temporaryFolder();
  const primary = await startMayfly({ dir, appendonly: 'yes' });
  const wire = await primary.connect();
  const signature = async () =>
    (await wire.run('SAVE')) && readFileSync(join(dir, 'dump.rdb'), 'latin1').slice(0, 9);
  await play(wire, [['MSET a 1 c 3'], ['HSET b old 1']]);
  expect(await signature()).toBe('REDIS0011');
  await wire.call(...blessing('a'));
  expect(await signature()).toBe('REDIS0017');
  const replica = await (await startMayfly({ replicaof: `127.0.0.1 ${primary.port}` })).connect();
  await until(async () => (await replica.info('blessed_keys')) === '1');
  await wire.call(...blessing('b'));
  // These two reach the stream as a deletion, and then the new value.
  await play(wire, [
    ['ZADD z 1 m'],
    ['ZUNIONSTORE a 1 z AGGREGATE COUNT'],
    ['HIMPORT PREPARE p f'],
    ['HIMPORT SET b p v'],
  ]);
  await until(async () => (await replica.run('HGET b f')) === 'v');
  expect(await blessedKeys(replica)).toEqual(['a', 'b']);
  await primary.server.close();
  expect(await blessedKeys(await (await startMayfly({ dir, appendonly: 'yes' })).connect())).toEqual([
    'a',
    'b',
  ]);
});

test.each([
  'allkeys-lru',
  'allkeys-lfu',
  'allkeys-random',
  'volatile-lrm',
  'volatile-ttl',
  'volatile-random',
])('%s evicts all but blessed keys, and then lets the limit be passed by a quarter', async (policy) => {
  const wire = await (await startMayfly({ 'maxmemory-policy': policy })).connect();
  await wire.pipeline(range(1000, (i) => ['SET', i, VALUE, 'EX', 1000]));
  await wire.pipeline(range(1000, blessing));
  const used = Number(await wire.info('used_memory'));
  await wire.call('CONFIG', 'SET', 'maxmemory', used + 20_000);
  const replies = await wire.pipeline(range(2000, (i) => ['SET', `other:${i}`, VALUE, 'EX', 2000]));
  expect(new Set(replies)).toEqual(new Set(['OK']));
  expect(await wire.call('EXISTS', ...range(1000, String))).toBe(1000);
  await wire.call('CONFIG', 'SET', 'maxmemory', Math.round(used / 1.1));
  await until(async () => (await wire.run('DBSIZE')) === 1000);
  expect(await wire.run('SET small 1 EX 5000')).toBe('OK');
  await wire.call('CONFIG', 'SET', 'maxmemory', Math.round(used / 1.4));
  await until(async () => (await wire.run('DBSIZE')) === 1000);
  expect(await wire.run('SET small 1')).toEqual(error('OOM'));
});
