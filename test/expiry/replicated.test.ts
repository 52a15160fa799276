import { describe, expect, test } from 'vitest';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { hasRedis, startMayfly, until } from '../support/servers';
import { JumpingClock, readRecords } from './support';

/** Far ahead of real time, so that a Redis replica finds nothing due by its own clock. */
const START = 4_000_000_000_000;
const ON = { 'expiry-stream': 'expired' };

async function startOnClock() {
  const clock = new JumpingClock(START);
  return { ...(await node(startMayfly, ON, { clock })), clock };
}

/** A string, a field, a whole hash and a set, which are all due `ms` after the start. */
function timedData(name, ms) {
  return [
    ['SET', `${name}:string`, 'v', 'PXAT', START + ms],
    ['HSETEX', `${name}:field`, 'PXAT', START + ms, 'FIELDS', 1, 'f', 'v'],
    ['HSET', `${name}:hash`, 'a', 1, 'b', 2],
    ['PEXPIREAT', `${name}:hash`, START + ms],
    ['SADD', `${name}:set`, 'm'],
    ['PEXPIREAT', `${name}:set`, START + ms],
  ];
}

const keysOf = (...names) =>
  names.flatMap((name) => ['field', 'hash', 'set', 'string'].map((it) => `${name}:${it}`)).sort();
const reportedKeys = async ({ wire }) => (await readRecords(wire, 'expired')).map(({ key }) => key).sort();
const readAll = ({ wire }, name) => wire.call('EXISTS', ...keysOf(name));

async function expectSameEntries(primary, replica, keys) {
  await until(async () => (await primary.wire.call('XLEN', 'expired')) >= keys.length);
  await inStep(primary, replica);
  expect(await reportedKeys(primary)).toEqual(keys);
  const entriesOf = ({ wire }) => wire.run('XRANGE expired - +');
  expect(await entriesOf(replica)).toEqual(await entriesOf(primary));
}

describe.each([
  ['Mayfly', true, startOnClock],
  ['Redis', hasRedis, () => node(startPromptRedis)],
])('with %s as the replica', (_, isThere, startReplica) => {
  test.skipIf(!isThere)('both sides have one entry for each expiry, lazy or active', async () => {
    const [primary, replica] = [await startOnClock(), await startReplica()];
    await primary.wire.pipeline([...timedData('unsynced', 10), ...timedData('active', 20)]);
    primary.clock.set(START + 10);
    await follow(replica, primary);
    await primary.wire.pipeline(timedData('lazy', 30));
    primary.clock.set(START + 20);
    await expectSameEntries(primary, replica, keysOf('unsynced', 'active'));
    primary.clock.jump(START + 30);
    await readAll(primary, 'lazy');
    await expectSameEntries(primary, replica, keysOf('unsynced', 'active', 'lazy'));
    expect(await replica.wire.call('KEYS', '*')).toEqual(['expired']);
  });
});

test('a replica whose clock is ahead adds no entry, and adds what is owed once it is promoted', async () => {
  const [primary, replica] = [await startOnClock(), await startOnClock()];
  await follow(replica, primary);
  await primary.wire.pipeline([
    ...timedData('early', 10),
    ...timedData('owed', 20),
    ...timedData('late', 30),
  ]);
  await inStep(primary, replica);
  replica.clock.set(START + 20);
  expect([await readAll(replica, 'early'), await readAll(replica, 'owed')]).toEqual([0, 0]);
  expect(await reportedKeys(replica)).toEqual([]);
  primary.clock.set(START + 10);
  await expectSameEntries(primary, replica, keysOf('early'));
  expect(await replica.wire.info('expiry_stream_added')).toBe('0');

  await replica.wire.run('REPLICAOF NO ONE');
  await follow(primary, replica);
  replica.clock.set(START + 30);
  primary.clock.set(START + 30);
  await expectSameEntries(replica, primary, keysOf('early', 'owed', 'late'));
  expect(await primary.wire.info('expiry_stream_added')).toBe('4');
});
