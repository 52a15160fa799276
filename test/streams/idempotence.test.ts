// What the differential test cannot compare: expiry, replays, and what is stored.

import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { ManualClock } from '../../src/base/time/manual-clock';
import { versionOf } from '../../src/store/rdb/payload';
import { untilInfo } from '../persistence/support';
import { play } from '../support/cases';
import { hasRedis, startMayfly, startRedis, until } from '../support/servers';

const START = 1_800_000_000_000;

async function setUp(settings = {}) {
  const clock = new ManualClock(START);
  const server = await startMayfly(settings, { clock });
  return { ...server, clock, client: await server.connect() };
}

/** Duration, maximum size, producers, idempotent IDs, added and duplicates. */
async function ledgerOf(client, key = 's') {
  const info = await client.call('XINFO', 'STREAM', key);
  return info.filter((_, i) => /^(idmp|pids|iids)-/.test(info[i - 1]));
}

test('an idempotent ID counts for just as long as the duration, which a duplicate does not renew', async () => {
  const { client, clock } = await setUp({ 'stream-idmp-duration': 5 });
  await play(client, [['XADD s IDMP p a * f v', `${START}-0`], ['CONFIG SET stream-idmp-duration 50']]);
  clock.set(START + 4999);
  await play(client, [
    ['XADD s IDMP p a * f w', `${START}-0`],
    ['XADD s IDMP q a * f v', `${START + 4999}-0`],
  ]);
  clock.set(START + 5000);
  expect(await ledgerOf(client)).toEqual([5, 100, 1, 1, 2, 1]);
  await play(client, [['XADD s IDMP p a * f v', `${START + 5000}-0`]]);
});

test.each([[[]], [['SWAPDB 0 1']], [['DEL s']], [['FLUSHALL']]])(
  'the memory of expired IDs comes back unasked, after %j',
  async (lines) => {
    const { client, clock, engine } = await setUp();
    const { memory } = engine.keyspace.storage;
    await client.run('XADD s MAXLEN 0 * f v');
    const before = memory.usedBytes;
    await client.pipeline(
      Array.from({ length: 3000 }, (_, i) => ['XADD', 's', 'IDMP', i % 500, i, 'MAXLEN', 0, '*', 'f', 'v']),
    );
    expect(memory.usedBytes).toBeGreaterThan(before + 100_000);
    for (const line of lines) await client.run(line);
    clock.set(START + 101_000);
    await until(() => memory.usedBytes < before + 1000);
  },
);

test('what has expired is not loaded', async () => {
  const { client, clock } = await setUp();
  await client.pipeline(
    Array.from({ length: 100 }, (_, i) => ['XADD', 's', 'IDMP', i, i, 'MAXLEN', 0, '*', 'f', 'v']),
  );
  const payload = await client.run('DUMP s');
  clock.set(START + 100_000);
  await client.call('RESTORE', 't', 0, payload);
  expect(await ledgerOf(client, 't')).toEqual([100, 100, 0, 0, 100, 0]);
  expect(await client.run('MEMORY USAGE t')).toBeLessThan(300);
});

test.each([
  ['ahead', 1_000_000],
  ['behind', -1_000_000],
])(
  'a replica whose clock is far %s and whose settings differ gets just what was added',
  async (_, shiftMs) => {
    const { client, clock, port } = await setUp({ 'stream-idmp-maxsize': 2, 'repl-diskless-sync-delay': 0 });
    const replica = await startMayfly(
      { replicaof: `127.0.0.1 ${port}` },
      { clock: new ManualClock(START + shiftMs) },
    );
    const copy = await replica.connect();
    await untilInfo(copy, 'master_link_status', 'up');
    const send = (...iids) =>
      client.pipeline(iids.map((iid) => ['XADD', 's', 'IDMP', 'p', iid, '*', 'f', iid]));
    await send('a', 'a', 'b', 'c', 'a');
    clock.set(START + 100_000);
    await send('a', 'a', 'z');
    await until(async () => (await copy.run('XLEN s')) >= 6);
    expect(await copy.run('XRANGE s - +')).toEqual(await client.run('XRANGE s - +'));
    expect(await ledgerOf(copy)).toEqual([100, 2, ...(shiftMs < 0 ? [1, 2] : [0, 0]), 6, 2]);
  },
);

test('a stream is written in the oldest form that holds it', async () => {
  const { client } = await setUp();
  const versionAfter = async (line) => {
    await client.run(line);
    return versionOf(Slice.of(await client.run('DUMP s')));
  };
  expect(await versionAfter('XGROUP CREATE s g 0 MKSTREAM')).toBe(11);
  expect(await versionAfter('XADD s 1 f v')).toBe(11);
  expect(await versionAfter('XNACK s g FAIL IDS 1 1 FORCE')).toBe(14);
  expect(await versionAfter('XREADGROUP GROUP g c CLAIM 0 STREAMS s >')).toBe(11);
  expect(await versionAfter('XCFGSET s IDMP-MAXSIZE 100')).toBe(11);
  expect(await versionAfter('XADD s IDMPAUTO p * f v')).toBe(13);
});

test.skipIf(!hasRedis)(
  'a retry of any length is known after the stream has moved to or from Redis',
  async () => {
    const settings = { 'stream-idmp-maxsize': 5000 };
    const [ours, theirs] = [
      await (await startMayfly(settings)).connect(),
      await (await startRedis(settings)).connect(),
    ];
    const text = Array.from({ length: 2200 }, (_, i) => String.fromCharCode((i * i + 7 * i) % 251)).join('');
    for (const [key, from, to] of [
      ['out', ours, theirs],
      ['in', theirs, ours],
    ]) {
      const adds = Array.from({ length: 700 }, (_, i) => [
        ...['XADD', key, 'IDMPAUTO', 'p', '*', text.slice(0, i % 3), text.slice(0, i < 300 ? i : i * 3)],
        ...(i % 5 === 4 ? ['g', i] : []),
      ]);
      const ids = await from.pipeline(adds);
      expect(await to.call('RESTORE', key, 0, await from.call('DUMP', key))).toBe('OK');
      expect(await ledgerOf(to, key)).toEqual([100, 5000, 1, 700, 700, 0]);
      expect(await to.pipeline(adds)).toEqual(ids);
    }
  },
);
