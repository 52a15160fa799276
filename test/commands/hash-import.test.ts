// No reference server here has HIMPORT: what is expected follows Redis 8.10's manual.

import { expect, test } from 'vitest';
import { range } from '../persistence/support';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { error, play } from '../support/cases';
import { hasRedis, startMayfly } from '../support/servers';

const NO_FIELDSET = { error: 'ERR no such fieldset' };

test('values follow the order of the fieldset, and the hash lists its fields by length and bytes', async () => {
  await play((await node(startMayfly)).wire, [
    ['HIMPORT PREPARE user name id age ""', 'OK'],
    ['HSETEX h EX 100 FIELDS 2 name old extra old'],
    ['EXPIRE h 100'],
    ['HIMPORT SET h user Ana 7 30 none', 'OK'],
    ['HGETALL h', ['', 'none', 'id', '7', 'age', '30', 'name', 'Ana']],
    ['TTL h', -1],
    ['HTTL h FIELDS 1 name', [-1]],
    ['COMMAND GETKEYS HIMPORT SET h user 1', ['h']],
  ]);
});

test('a refused request changes nothing', async () => {
  await play((await node(startMayfly)).wire, [
    ['HIMPORT PREPARE pair a b'],
    ['HIMPORT PREPARE pair x y x', { error: 'ERR duplicate field name in fieldset' }],
    ['HIMPORT SET h pair 1 2', 'OK'],
    ['HIMPORT SET h pair 3', { error: 'ERR value count does not match fieldset field count' }],
    ['HIMPORT SET h PAIR 3 4', NO_FIELDSET],
    ['HGETALL h', ['a', '1', 'b', '2']],
    ['SET text v'],
    ['HIMPORT SET text unknown 1', error('WRONGTYPE')],
  ]);
});

test('fieldsets belong to a connection or a script, and their memory is given back', async () => {
  const { wire, connect, engine } = await node(startMayfly);
  await play(wire, [['HIMPORT PREPARE one a'], ['HIMPORT PREPARE two a'], ['HIMPORT PREPARE two a b']]);
  await play(await connect(), [['HIMPORT SET h one 1', NO_FIELDSET]]);
  const use = `redis.pcall('HIMPORT', 'SET', 'h', 'one', 1)`;
  await play(wire, [
    [`EVAL "return ${use}" 0`, NO_FIELDSET],
    [`EVAL "redis.call('HIMPORT', 'PREPARE', 'one', 'z') return ${use}" 0`, 'OK'],
    [`EVAL "return ${use}" 0`, NO_FIELDSET],
    ['HIMPORT DISCARD one', 1],
    ['HIMPORT DISCARD one', 0],
    ['HIMPORT DISCARDALL', 1],
    ['HIMPORT PREPARE one a'],
    ['RESET'],
    ['HIMPORT SET h one 1', NO_FIELDSET],
    ['HGETALL h', ['z', '1']],
  ]);
  expect(engine.allowance.usedBytes).toBe(0);
});

test("fieldsets count in their client's memory", async () => {
  const { wire } = await node(startMayfly);
  const total = async () => Number(/tot-mem=(\d+)/.exec(await wire.run('CLIENT INFO'))[1]);
  await wire.call('HIMPORT', 'PREPARE', 'wide', ...range(5000, String));
  const withFieldset = await total();
  await wire.run('HIMPORT DISCARDALL');
  expect(withFieldset - (await total())).toBeGreaterThan(100_000);
});

test('the event is hset, with the fields', async () => {
  const { wire, connect } = await node(startMayfly, { 'notify-keyspace-events': 'KSh' });
  const listener = await connect();
  await listener.call('PSUBSCRIBE', '*');
  await play(wire, [['HIMPORT PREPARE pair a b'], ['HIMPORT SET h pair 1 2']]);
  expect([(await listener.next())[3], (await listener.next())[3]]).toEqual(['hset', 'hset|1:a,1:b']);
});

for (const [name, isThere, startReplica] of [
  ['Mayfly', true, startMayfly],
  ['Redis', hasRedis, startPromptRedis],
]) {
  test.skipIf(!isThere)(`${name} as a replica needs no fieldset`, async () => {
    const [primary, replica] = [await node(startMayfly), await node(startReplica)];
    await follow(replica, primary);
    await play(primary.wire, [
      ['HSET old extra 1'],
      ['EXPIRE old 100'],
      ['HIMPORT PREPARE pair b a'],
      ['HIMPORT SET old pair 1 2'],
      ['HIMPORT SET new pair 3 4'],
    ]);
    await inStep(primary, replica);
    expect(await replica.wire.run('DEBUG DIGEST')).toBe(await primary.wire.run('DEBUG DIGEST'));
  });
}
