// A replica with `replica-read-only no` removes what its own clients gave a deadline, and nothing of its primary's.

import { expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { Generator } from '../differential/generator';
import { range } from '../persistence/support';
import { play } from '../support/cases';
import { onBoth, startMayfly, temporaryFolder } from '../support/servers';
import { follow, inStep, node, untilInfo } from './support';

const START_MS = 1e12;
const WRITABLE = { 'replica-read-only': 'no' };
const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1) * 3;

/** The primary's clock stands still, so it deletes nothing. */
async function startPair(settings = {}) {
  const clock = new ManualClock(START_MS);
  const primary = await node(startMayfly, {}, { clock: new ManualClock(START_MS) });
  const replica = await node(startMayfly, { ...WRITABLE, ...settings }, { clock });
  await follow(replica, primary);
  const onPrimary = (...lines) => play(primary.wire, [...lines.map((line) => [line]), ['WAIT 1 0', 1]]);
  const onReplica = (...lines) =>
    play(
      replica.wire,
      lines.map((line) => [line]),
    );
  /** Keys and fields removed by then. */
  const removedAt = async (ms) => {
    clock.set(START_MS + ms);
    const counts = [await replica.wire.info('expired_keys'), await replica.wire.info('expired_subkeys')];
    return counts.map(Number);
  };
  return { primary, replica, clock, onPrimary, onReplica, removedAt };
}

onBoth('a writable replica', (start) => {
  test('removes its own key', async () => {
    const [primary, replica] = [await node(startMayfly), await node(start, WRITABLE)];
    await follow(replica, primary);
    await replica.wire.run('SET k v PX 1');
    await untilInfo(replica, 'expired_keys', 1);
    expect(await replica.wire.run('DBSIZE')).toBe(0);
  });
});

test("its own keys and fields go on time, and the primary's stay", async () => {
  const { replica, onPrimary, onReplica, removedAt } = await startPair();
  await onPrimary(
    'SET theirs 1 PX 5',
    'SET taken 1',
    'HSETEX shared PX 5 FIELDS 1 theirs 1',
    'HSET shared n 1',
  );
  await onReplica('INCR theirs', 'PEXPIRE taken 10', 'SET own 1 PX 20', 'HINCRBY shared theirs 1');
  await onReplica('HSETEX shared PX 30 FIELDS 2 a 1 b 2', 'HSETEX whole PX 40 FIELDS 1 a 1');
  const counts = [];
  for (const ms of [9, 10, 19, 20, 29, 30, 40, 1000]) counts.push((await removedAt(ms)).join());
  expect(counts).toEqual(['0,0', '1,0', '1,0', '2,0', '2,0', '2,2', '2,3', '2,3']);
  expect([await replica.wire.run('DBSIZE'), await replica.wire.info('pending_deadlines')]).toEqual([2, '2']);
});

test("a deadline that the primary sets again is the primary's", async () => {
  const { onPrimary, onReplica, removedAt } = await startPair();
  await onReplica('MSET a 1 b 1', 'PEXPIRE a 10', 'PEXPIRE b 10', 'HSETEX h PX 10 FIELDS 2 f 1 g 1');
  await onPrimary(
    'SET a 2 PX 10',
    'SET c 2 PX 10',
    'RENAME c b',
    'HSETEX h PX 10 FIELDS 1 f 2',
    'HSET h g 2',
  );
  expect(await removedAt(1000)).toEqual([0, 0]);
});

test('they go after the replica is made read-only again', async () => {
  const { onReplica, removedAt } = await startPair();
  await onReplica('SET k v PX 10', 'CONFIG SET replica-read-only yes');
  expect(await removedAt(10)).toEqual([1, 0]);
});

test('they do not outlive a restart from a snapshot', async () => {
  const dir = temporaryFolder();
  const { primary, replica, onReplica } = await startPair({ dir });
  await onReplica('SET k v PX 10', 'SAVE');
  await replica.server.close();
  const restarted = await node(startMayfly, { dir, replicaof: `127.0.0.1 ${primary.port}` });
  await untilInfo(restarted, 'master_link_status', 'up');
  await inStep(primary, restarted);
  expect(await restarted.wire.run('DBSIZE')).toBe(0);
});

test.each(range(SEEDS, (i) => i))('its own data expires as on a primary: seed %i', async (seed) => {
  const { replica, clock } = await startPair();
  const aloneClock = new ManualClock(START_MS);
  const alone = await node(startMayfly, {}, { clock: aloneClock });
  const g = new Generator(seed);
  const [key, field, ttl] = [() => `k${g.int(0, 5)}`, () => `f${g.int(0, 3)}`, () => g.int(1, 40)];
  const payload = async () => (await alone.wire.call('DUMP', key())) ?? '';
  const command = g.pick.bind(
    g,
    () => ['SET', key(), 1, ...g.pick([], ['KEEPTTL'], ['PX', ttl()])],
    () => ['PEXPIRE', key(), ttl()],
    () => ['GETEX', key(), 'PX', ttl()],
    () => [g.pick('DEL', 'PERSIST', 'INCR'), key()],
    () => [g.pick('RENAME', 'COPY'), key(), key()],
    () => ['MOVE', key(), g.int(0, 1)],
    () => g.pick(['SELECT', 0], ['SELECT', 1], ['SWAPDB', 0, 1], g.chance(0.2) ? ['FLUSHDB'] : ['PING']),
    () => ['HSETEX', key(), 'PX', ttl(), 'FIELDS', 2, field(), 1, field(), 2],
    () => ['HSETEX', key(), 'PX', ttl(), 'FIELDS', 1, field(), 1],
    () => [g.pick('HSET', 'HINCRBY'), key(), field(), 1],
    () => ['HPEXPIRE', key(), ttl(), 'FIELDS', 1, field()],
    () => [g.pick('HPERSIST', 'HGETDEL'), key(), 'FIELDS', 1, field()],
    async () => ['RESTORE', key(), g.pick(0, ttl()), await payload(), 'REPLACE'],
  );
  const held = async ({ wire }) =>
    (await wire.call('INFO')).match(/^(db\d:keys=\d+|pending_deadlines:\d+)/gm);
  for (let ms = 0; ms < 400; ms += g.int(1, 8)) {
    for (const it of [clock, aloneClock]) it.set(START_MS + ms);
    for (let i = 0; i < 8; i++) {
      const words = await command()();
      await Promise.all([replica, alone].map(({ wire }) => wire.call(...words)));
    }
    expect(await held(replica)).toEqual(await held(alone));
  }
  clock.set(START_MS + 1000);
  expect(await replica.wire.info('pending_deadlines')).toBe('0');
  expect(replica.engine.keyspace.expiry.nextRemoval).toBe(Infinity);
});
