import { describe, expect, test } from 'vitest';
import { LiveSnapshot } from '../../src/store/rdb/live-snapshot';
import { MAYFLY } from '../../src/store/rdb/versions';
import { Generator } from '../differential/generator';
import { JumpingClock, readRecords } from '../expiry/support';
import { startMayfly, until } from '../support/servers';
import { contentsOf, generatedCommands, range, runAll, YEAR_2100_MS } from './support';

const OPTIONS = {
  audiences: [MAYFLY],
  aux: {},
  libraries: [],
  compresses: true,
  checksums: true,
  keepsUse: false,
};
const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1) * 4;

async function startWith(file) {
  const server = await startMayfly();
  const loading = server.server.persistence.loading;
  loading.install(loading.readNow(file));
  return server;
}

function fileOf(snapshot) {
  const chunks = [];
  for (let chunk = snapshot.nextChunk(); chunk; chunk = snapshot.nextChunk()) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** Values that take several steps each, under the names that generated commands use. */
function largeValues() {
  const names = range(600, (i) => `m${i}`);
  return [
    ['SELECT', 0],
    ['DEL', 'list:0', 'set:0', 'zset:0', 'hash:0', 'stream:0'],
    ['SETRANGE', 'long', 600_000, 'x'],
    ['RPUSH', 'list:0', ...names],
    ['SADD', 'set:0', ...names],
    ['ZADD', 'zset:0', ...names.flatMap((name, i) => [i, name])],
    ['HSET', 'hash:0', ...names.flatMap((name) => [name, name])],
    ...range(300, (i) => ['XADD', 'stream:0', `0-${i + 1}`, 'f', i]),
    ...range(700, (i) => ['SET', `filler:${i}`, i]),
  ];
}

test.each(range(SEEDS, (i) => i))(
  'a snapshot holds the moment that it began, whatever follows: seed %i',
  async (seed) => {
    const server = await startMayfly();
    const wire = await server.connect();
    await wire.pipeline(generatedCommands(seed, 400));
    await runAll(wire, largeValues());
    const commands = generatedCommands(seed + 100, 2000);
    const disturb = (count) =>
      wire.pipeline([
        ...commands.splice(0, count),
        ['APPEND', 'long', 'x'],
        ['RENAME', `filler:${commands.length % 700}`, 'moved'],
      ]);

    const abandoned = new LiveSnapshot(server.engine.keyspace, OPTIONS);
    abandoned.step();
    abandoned.abandon();
    for (; !abandoned.isScanned; abandoned.step()) await disturb(1);

    const expected = await contentsOf(server);
    const snapshot = new LiveSnapshot(server.engine.keyspace, OPTIONS);
    for (let steps = 0; !snapshot.isScanned; snapshot.step()) {
      await disturb(1 + 15 * (seed % 4));
      if (++steps === 4) await runAll(wire, [[['SWAPDB', 0, 1], ['FLUSHALL'], ['PING'], ['PING']][seed % 4]]);
    }
    expect(await contentsOf(await startWith(fileOf(snapshot)))).toEqual(expected);
  },
);

test.each(range(SEEDS, (i) => i))('a huge stream may change while it is saved: seed %i', async (seed) => {
  const g = new Generator(seed);
  const settings = { 'stream-node-max-entries': 4, 'stream-node-max-bytes': 0 };
  // The second server gets the same commands and takes no snapshot.
  const servers = [];
  for (let i = 0; i < 2; i++)
    servers.push(await startMayfly(settings, { clock: new JumpingClock(YEAR_2100_MS) }));
  const wires = await Promise.all(servers.map((it) => it.connect()));
  const run = (commands) => Promise.all(wires.map((wire) => wire.pipeline(commands)));
  let last = 0;
  const add = () => ['XADD', 's', ++last, g.pick('f', 'f', 'g'), 'v'.repeat(g.int(1, 30_000))];
  const change = () =>
    g.pick(
      add,
      add,
      () => ['XDEL', 's', ...range(g.int(1, 6), () => g.pick(g.int(1, last), last - g.int(0, 8)))],
      () => ['XTRIM', 's', 'MINID', g.int(1, 40)],
      () => ['XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 2, 'STREAMS', 's', '>'],
      () => ['XACK', 's', 'g', g.int(1, 20)],
      () => ['PEXPIRE', 's', g.int(1, 1000)],
    )();
  await run([...range(150, add), ['XGROUP', 'CREATE', 's', 'g', 0], ...range(10, change)]);
  const { keyspace } = servers[0].engine;
  const { memory, reclaimer } = keyspace.storage;

  const abandoned = new LiveSnapshot(keyspace, OPTIONS);
  await run([add()]);
  if (seed % 2) abandoned.step();
  for (abandoned.abandon(); !abandoned.isScanned; ) abandoned.step();

  const expected = await contentsOf(servers[0]);
  const snapshot = new LiveSnapshot(keyspace, OPTIONS);
  let steps = 0;
  for (; !snapshot.isScanned; snapshot.step()) {
    if (++steps > seed % 2) await run(range(2, change));
    if (steps === 25) await run([[['PING'], ['PING'], ['DEL', 's'], ['XTRIM', 's', 'MAXLEN', 0]][seed % 4]]);
  }
  expect(steps).toBeGreaterThan(25);
  expect(await contentsOf(await startWith(fileOf(snapshot)))).toEqual(expected);
  expect(await contentsOf(servers[0])).toEqual(await contentsOf(servers[1]));
  await until(() => reclaimer.pending === 0);
  expect(memory.usedBytes).toBe(servers[1].engine.keyspace.storage.memory.usedBytes);
});

/** A target that takes nothing until it is opened. */
function stalledTarget() {
  const target = { chunks: [], aux: { note: 'hello' } };
  const opened = new Promise((resolve) => {
    target.open = resolve;
  });
  target.write = (chunk) => opened.then(() => void target.chunks.push(chunk));
  return target;
}

async function startWithMegabytes() {
  const server = await startMayfly({ rdbcompression: 'no' });
  const wire = await server.connect();
  await runAll(
    wire,
    range(8, (i) => ['SETRANGE', `big:${i}`, 2 ** 21 - 1, 'x']),
  );
  return { wire, server, snapshots: server.server.persistence.snapshots };
}

test('a stalled target stops the scan, but not a write to a huge value', async () => {
  const { wire, server, snapshots } = await startWithMegabytes();
  const target = stalledTarget();
  const done = snapshots.stream(() => target);
  await until(() => snapshots.current.writtenKeys > 0);
  for (let i = 0; i < 50; i++) await wire.call('PING');
  expect(snapshots.current.writtenKeys).toBeLessThan(3);

  await runAll(wire, [
    ['MULTI'],
    ['APPEND', 'big:0', 'y'],
    ['EXEC'],
    ...range(8, (i) => ['SET', `big:${i}`, 'small']),
  ]);
  target.open();
  await done;
  const file = Buffer.concat(target.chunks);
  expect((await server.server.persistence.loading.read(file)).aux.get('note')).toBe('hello');
  const copy = await (await startWith(file)).connect();
  expect(await copy.pipeline(range(8, (i) => ['STRLEN', `big:${i}`]))).toEqual(range(8, () => 2 ** 21));
});

test('snapshots take turns, and one that is cancelled or fails does not spoil the next', async () => {
  const { snapshots } = await startWithMegabytes();
  const control = new AbortController();
  const last = stalledTarget();
  const outcomes = Promise.allSettled([
    snapshots.stream(stalledTarget, control.signal),
    snapshots.stream(() => ({ write: () => Promise.reject(new Error('broken')) })),
    snapshots.stream(() => last),
  ]);
  await until(() => snapshots.current.writtenKeys > 0);
  control.abort(new Error('cancelled'));
  last.open();
  expect((await outcomes).map((it) => it.reason?.message)).toEqual(['cancelled', 'broken', undefined]);
  expect(await (await (await startWith(Buffer.concat(last.chunks))).connect()).call('DBSIZE')).toBe(8);
});

describe('a huge value is saved in steps, not on the spot', () => {
  const START = 1_800_000_000_000;
  const HUGE = 'x'.repeat(2 ** 21);
  const LONG_STREAM = range(40, () => ['XADD', 'expired', '*', 'f', HUGE.slice(-50_000)]);
  /** Its groups are too large for a fork. */
  const FULL_STREAM = [['XGROUP', 'CREATE', 'expired', HUGE, 0, 'MKSTREAM'], ...LONG_STREAM];
  const TIMED_KEY = ['SET', 'k', 'v', 'PX', 10];
  const FIELDS = [
    ['HSET', 'k', 'f', 'v', 'large', HUGE],
    ['HPEXPIRE', 'k', 10, 'FIELDS', 1, 'f'],
  ];
  const byTimer = ({ clock }) => clock.set(START + 10);
  const byCommand =
    (line, reply) =>
    async ({ clock, wire }) => {
      clock.jump(START + 10);
      expect(await wire.run(line)).toEqual(reply);
      clock.set(START + 10);
    };
  const byEviction = ({ wire }) => wire.run('CONFIG SET maxmemory-policy volatile-ttl maxmemory 1mb');

  test.each([
    ['when it expires', [['SET', 'k', HUGE, 'PX', 10]], byTimer],
    ['when a read finds it due', [['SET', 'k', HUGE, 'PX', 10]], byCommand('GET k', null)],
    ['when one of its fields expires', FIELDS, byTimer],
    ['when a read finds one of its fields due', FIELDS, byCommand('HGET k f', null)],
    ['when it is evicted', [['SET', 'k', HUGE, 'PX', 10]], byEviction],
    ['when it is the expiry stream, and is forked', [...LONG_STREAM, TIMED_KEY], byTimer],
    ['when it is the expiry stream', [...FULL_STREAM, TIMED_KEY], byTimer],
    ['when a read adds to the expiry stream', [...FULL_STREAM, TIMED_KEY], byCommand('GET k', null)],
    ['when a write adds to the expiry stream', [...FULL_STREAM, TIMED_KEY], byCommand('DEL k', 0)],
  ])('%s', async (_, commands, trigger) => {
    const clock = new JumpingClock(START);
    const server = await startMayfly({ 'expiry-stream': 'expired', rdbcompression: 'no' }, { clock });
    const { keyspace } = server.engine;
    const wire = await server.connect();
    await runAll(wire, commands);
    // The scan stalls in database 0, before it gets to these keys.
    await runAll(wire, [['SWAPDB', 0, 1], ...range(4, (i) => ['SET', i, HUGE]), ['SELECT', 1]]);
    const snapshots = server.server.persistence.snapshots;
    const before = await contentsOf(await startWith(snapshots.toBuffer()));

    // This listener comes before the snapshot's own, which would save the value.
    const rushed = [];
    keyspace.hooks.beforeWrite.add((entry) => {
      if (snapshots.current?.expedite(entry)) rushed.push(entry.key.toString());
    });
    const changed = [];
    keyspace.hooks.changed.add((_db, key) => changed.push(key.toString()));
    const target = stalledTarget();
    const done = snapshots.stream(() => target);
    await trigger({ clock, wire });
    await until(() => changed.includes('k'));
    expect(rushed).toEqual([]);
    const records = (await readRecords(wire, 'expired')).filter(
      ({ key, piece = '1' }) => key === 'k' && piece === '1',
    );
    expect(records).toHaveLength(trigger === byEviction ? 0 : 1);

    target.open();
    await done;
    expect(await contentsOf(await startWith(Buffer.concat(target.chunks)))).toEqual(before);
  });
});
