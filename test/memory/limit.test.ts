import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { ExpiryHold } from '../../src/store/expiry/expiry';
import { between, cases, error } from '../support/cases';
import { startMayfly, until } from '../support/servers';

const OOM = { error: "OOM command not allowed when used memory > 'maxmemory'." };
const VALUE = 'v'.repeat(100);
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

cases('the memory limit', {
  'refuses what needs memory, and nothing else': [
    ['SET a 1'],
    ['CONFIG SET maxmemory 1'],
    ['SET b 1', OOM],
    ['GET a', '1'],
    ['EXPIRE a 100', 1],
    ['DEL a', 1],
    ['CONFIG SET maxmemory 0'],
    ['SET b 1', 'OK'],
  ],
  'a refused command spoils its transaction': [
    ['CONFIG SET maxmemory 1'],
    ['MULTI'],
    ['SET a 1', OOM],
    ['EXEC', error('EXECABORT')],
  ],
  'a transaction of reads runs': [
    ['CONFIG SET maxmemory 1'],
    ['MULTI'],
    ['GET a', 'QUEUED'],
    ['EXEC', [null]],
  ],
  'a transaction is not stopped half way': [
    ['MULTI'],
    ['CONFIG SET maxmemory 1'],
    ['SET a 1'],
    ['EXEC', ['OK', 'OK']],
  ],
  'a script may read, and may go on once it has written': [
    ['SET a 1'],
    ['CONFIG SET maxmemory 1'],
    [`EVAL "return redis.call('GET', 'a')" 0`, '1'],
    [`EVAL "return redis.call('SET', 'b', 1)" 0`, error('OOM')],
    [`EVAL "redis.call('DEL', 'a') return redis.call('SET', 'b', 1)" 0`, 'OK'],
    ['EVAL "#!lua\\nreturn 1" 0', error('OOM')],
    [`EVAL "#!lua flags=allow-oom\\nreturn redis.call('SET', 'c', 1)" 0`, 'OK'],
  ],
  'nothing is evicted inside a script': [
    ['CONFIG SET maxmemory-policy allkeys-random maxmemory 5mb'],
    [`EVAL "for i = 1, 8 do redis.call('SETRANGE', i, 1000000, 'x') end return redis.call('DBSIZE')" 0`, 8],
    ['DBSIZE', between(0, 5)],
  ],
  'a volatile policy spares keys with no TTL of their own': [
    ['HSET h f v'],
    ['HEXPIRE h 100 FIELDS 1 f'],
    ['SET timed 1 EX 1000'],
    ['CONFIG SET maxmemory-policy volatile-ttl maxmemory 1'],
    ['SET b 1', OOM],
    ['KEYS *', ['h']],
  ],
  'OBJECT follows the policy': [
    ['SET a 1'],
    ['OBJECT FREQ a', error('An LFU maxmemory policy is not selected')],
    ['CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0 lfu-decay-time 0'],
    ['SET b text'],
    ['OBJECT IDLETIME b', error('An LFU maxmemory policy is selected')],
    ['OBJECT FREQ b', 5],
    ['GET b'],
    ['TTL b'],
    ['OBJECT FREQ b', 6],
  ],
  MEMORY: [
    ['SETRANGE a 99999 x'],
    ['MEMORY USAGE a SAMPLES 0', between(100_000, 250_000)],
    ['MEMORY USAGE missing', null],
    ['MEMORY USAGE a SAMPLES -1', error('syntax')],
    ['MEMORY USAGE a SAMPLES', error('syntax')],
    ['MEMORY USAGE a SAMPLES x', error('not an integer')],
    ['MEMORY STATS', expect.arrayContaining(['keys.count', 1, 'db.0', 'dataset.bytes'])],
    ['MEMORY DOCTOR', expect.any(String)],
    ['MEMORY PURGE', 'OK'],
  ],
});

async function start(settings = {}) {
  const clock = new ManualClock(1_700_000_000_000);
  const server = await startMayfly({ 'maxmemory-eviction-tenacity': 100, ...settings }, { clock });
  const wire = await server.connect();
  const used = async () => Number(await wire.info('used_memory'));
  const limitTo = async (share) =>
    wire.call('CONFIG', 'SET', 'maxmemory', Math.floor((await used()) * share));
  return { ...server, clock, wire, used, limitTo };
}

const KINDS = ['lru', 'lfu', 'random'].flatMap((kind) => [`allkeys-${kind}`, `volatile-${kind}`]);

describe('eviction', () => {
  test.each([...KINDS, 'volatile-ttl'])('%s keeps to the limit, in every database', async (policy) => {
    const { wire, used } = await start({ maxmemory: 200_000, 'maxmemory-policy': policy });
    await wire.pipeline(range(100, (i) => ['SET', `lasting${i}`, VALUE]));
    for (const db of [0, 3]) {
      const replies = await wire.pipeline([
        ['SELECT', db],
        ...range(2000, (i) => ['SET', i, VALUE, 'EX', 100 + i]),
      ]);
      expect(new Set(replies)).toEqual(new Set(['OK']));
    }
    expect(await used()).toEqual(between(180_000, 200_000));
    await wire.call('SELECT', 0);
    expect((await wire.call('KEYS', 'lasting*')).length === 100).toBe(policy.startsWith('volatile'));
  });

  test.each(KINDS.slice(0, 4))('%s keeps the keys in use', async (policy) => {
    const { wire, clock, limitTo } = await start({ 'maxmemory-policy': policy });
    await wire.pipeline(range(2000, (i) => ['SET', i, VALUE, 'EX', 1000]));
    clock.set(clock.now() + 10_000);
    await wire.pipeline(range(500, (i) => ['GET', i]));
    await limitTo(0.6);
    expect(await wire.call('EXISTS', ...range(500, String))).toBeGreaterThan(490);
    expect(await wire.call('DBSIZE')).toBeLessThan(1300);
  });

  test('volatile-ttl goes exactly by deadline, past field deadlines', async () => {
    const { wire, limitTo } = await start({ 'maxmemory-policy': 'volatile-ttl' });
    await wire.pipeline(range(50, (i) => ['HSETEX', `h${i}`, 'EX', 10, 'FIELDS', 1, 'f', 'v']));
    await wire.pipeline(range(500, (i) => ['SET', (i * 7) % 500, VALUE, 'EX', 100 + ((i * 7) % 500)]));
    await limitTo(0.6);
    const evicted = Number(await wire.info('evicted_keys'));
    expect(evicted).toBeGreaterThan(100);
    expect(await wire.pipeline(range(500, (i) => ['EXISTS', i]))).toEqual(range(500, (i) => +(i >= evicted)));
  });

  test('what has expired or been flushed goes before anything live', async () => {
    const { wire, clock, used } = await start({ 'maxmemory-policy': 'allkeys-random' });
    await wire.run('DEBUG SET-ACTIVE-EXPIRE 0');
    await wire.pipeline(range(100, (i) => ['SET', `live${i}`, VALUE]));
    const limit = (await used()) * 10;
    await wire.pipeline(range(3000, (i) => ['SET', i, VALUE, 'PX', 1]));
    await wire.pipeline([['SELECT', 1], ...range(3000, (i) => ['SET', i, VALUE])]);
    clock.set(clock.now() + 1);
    await wire.pipeline([['FLUSHDB'], ['CONFIG', 'SET', 'maxmemory', limit], ['PING']]);
    expect(await used()).toBeLessThanOrEqual(limit);
    expect(await wire.info('evicted_keys')).toBe('0');
  });

  test('is announced, breaks a WATCH, and is propagated as DEL', async () => {
    const settings = { 'maxmemory-policy': 'allkeys-lru', 'notify-keyspace-events': 'Ee' };
    const { wire, connect, engine } = await start(settings);
    const listener = await connect();
    await listener.run('SUBSCRIBE __keyevent@0__:evicted');
    await wire.pipeline([
      ['SET', 'a', 1],
      ['WATCH', 'a'],
    ]);
    let stream = '';
    engine.effects.log.toggleSink((block, at, length) => {
      stream += block.bytes.toString('latin1', at, at + length);
    }, true);
    await wire.run('CONFIG SET maxmemory 1');
    expect((await listener.next())[2]).toBe('a');
    expect(await wire.pipeline([['MULTI'], ['EXEC']])).toEqual(['OK', null]);
    expect(stream).toBe('*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n*2\r\n$3\r\nDEL\r\n$1\r\na\r\n');
  });

  test.each([...KINDS, 'volatile-ttl'])('%s never takes a spared key', async (policy) => {
    const { wire, engine } = await start({ 'maxmemory-policy': policy });
    engine.keyspace.isSpared = ({ key }) => key.toString() === '0';
    await wire.pipeline(range(50, (i) => ['SET', i, VALUE, 'EX', 100 + i]));
    await wire.run('CONFIG SET maxmemory 1');
    expect(await wire.run('SET a 1')).toEqual(OOM);
    expect(await wire.run('KEYS *')).toEqual(['0']);
  });

  test('EXEC is refused if the limit was reached since its writes were queued', async () => {
    const { wire, connect } = await start();
    await wire.pipeline([['MULTI'], ['SET', 'a', 1]]);
    await (await connect()).run('CONFIG SET maxmemory 1');
    expect(await wire.call('EXEC')).toEqual(error('EXECABORT Transaction discarded because of: OOM'));
  });

  test.each(['Replica', 'Paused', 'Loading'])('waits while expiry is held: %s', async (reason) => {
    const { wire, engine } = await start({ 'maxmemory-policy': 'allkeys-lru' });
    await wire.run('SET a 1');
    engine.keyspace.expiry.hold(ExpiryHold[reason], true);
    await wire.run('CONFIG SET maxmemory 1');
    expect(await wire.call('DBSIZE')).toBe(1);
    engine.keyspace.expiry.hold(ExpiryHold[reason], false);
    expect(await wire.call('DBSIZE')).toBe(0);
  });

  test('a large excess is worked off in the background', async () => {
    const { wire, engine } = await start({
      'maxmemory-policy': 'allkeys-lru',
      'maxmemory-eviction-tenacity': 0,
    });
    await wire.pipeline(range(2000, (i) => ['SET', i, VALUE]));
    const [, size] = await wire.pipeline([['CONFIG', 'SET', 'maxmemory', 20_000], ['DBSIZE']]);
    expect(size).toBeGreaterThan(1900);
    await until(() => engine.keyspace.storage.memory.usedBytes <= 20_000);
  });
});

test('idle time and frequency follow the clock', async () => {
  const { wire, clock } = await start();
  await wire.run('SET a 1');
  clock.set(clock.now() + 42_000);
  expect(await wire.run('OBJECT IDLETIME a')).toBe(42);
  await wire.run('CONFIG SET maxmemory-policy allkeys-lfu');
  await wire.pipeline([['SET', 'b', 1], ...range(1000, () => ['GET', 'b'])]);
  const frequency = await wire.run('OBJECT FREQ b');
  expect(frequency).toEqual(between(13, 26));
  clock.set(clock.now() + 180_000);
  expect(await wire.run('OBJECT FREQ b')).toBe(frequency - 3);
});

test.each(['allkeys-lrm', 'volatile-lrm'])(
  '%s evicts what was changed longest ago, however much it is read',
  async (policy) => {
    const clock = new ManualClock(1_000_000);
    const wire = await (
      await startMayfly({ 'maxmemory-policy': policy, 'maxmemory-samples': 64 }, { clock })
    ).connect();
    await wire.pipeline(range(200, (i) => ['SET', i, VALUE, 'EX', 1000]));
    clock.set(1_010_000);
    await wire.pipeline(range(200, (i) => (i < 100 ? ['SETNX', i, 'x'] : ['SETRANGE', i, 0, 'w'])));
    clock.set(1_020_000);
    await wire.pipeline(range(100, (i) => ['GET', i]));
    expect([await wire.run('OBJECT IDLETIME 0'), await wire.run('OBJECT IDLETIME 100')]).toEqual([20, 10]);
    await wire.call('CONFIG', 'SET', 'maxmemory', (await wire.info('used_memory')) - 20 * VALUE.length);
    await until(async () => (await wire.run('DBSIZE')) < 190);
    expect(await wire.call('EXISTS', ...range(100, (i) => 100 + i))).toBe(100);
  },
);

test('subscriptions may take as much as the limit, whatever the data takes, and evict nothing', async () => {
  const { connect } = await startMayfly({ maxmemory: '1mb', 'maxmemory-policy': 'allkeys-lru' });
  const [wire, first, second] = [await connect(), await connect(), await connect()];
  await wire.run('SETRANGE k 700000 x');
  const name = 'c'.repeat(600_000);
  expect((await first.call('SUBSCRIBE', name)).at(-1)).toBe(1);
  expect(await second.call('PSUBSCRIBE', name)).toEqual(OOM);
  await first.run('UNSUBSCRIBE');
  expect((await second.call('PSUBSCRIBE', name)).at(-1)).toBe(1);
  expect(await wire.run('DBSIZE')).toBe(1);
});
