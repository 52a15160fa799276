import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { SlotRanges } from '../../src/features/cluster/slot-migration/slot-ranges';
import { error, play } from '../support/cases';
import { startMayfly, temporaryFolder, until } from '../support/servers';
import { untilFollowing } from './nodes';
import {
  agreement,
  caughtUp,
  digestOf,
  importUpToHandoff,
  mayflyNode,
  moveAtomically,
  slotOf,
  startShards,
  statusOf,
  untilEqual,
} from './resharding';

/** Both are the first shard's at the start. */
const [B, F] = ['b', 'f'].map(slotOf);
const EMPTY_DIGEST = '0'.repeat(40);

async function checkRefusals({ source, destination, destinationReplica }) {
  await play(destination.wire, [
    ['CLUSTER MIGRATION IMPORT 1 2 3', error('wrong number of arguments')],
    ['CLUSTER MIGRATION IMPORT 2 1', error('start slot number 2 is greater than end slot number 1')],
    ['CLUSTER MIGRATION IMPORT 1 5 3 9', error('Slot 3 specified multiple times')],
    ['CLUSTER MIGRATION IMPORT 1 16384', error('Invalid or out of range slot')],
    ['CLUSTER MIGRATION IMPORT 1 9000', error('slots belong to different source nodes')],
    ['CLUSTER MIGRATION IMPORT 9000 9000', error('already the owner')],
    ['CLUSTER MIGRATION STATUS SOME', error('unknown argument')],
    ['CLUSTER MIGRATION STATUS ALL', []],
    ['CLUSTER MIGRATION CANCEL ID nothing', 0],
    ['TRIMSLOTS RANGES 1 9000 9000', error('the slot 9000 is served by this node')],
    ['TRIMSLOTS RANGES 2 1 1', error('invalid number of ranges')],
    ['AUTH "internal connection" guess', error('invalid internal password')],
  ]);
  await play(destinationReplica.wire, [['CLUSTER MIGRATION IMPORT 1 1', error('not allowed on replica')]]);
  const outsider = await source.connect();
  await play(outsider, [['CLUSTER SYNCSLOTS SYNC id 1 1', error('only allowed for internal clients')]]);
  await outsider.closed;
}

async function checkCancellation({ source, destination, destinationReplica }) {
  await source.wire.run('MSET {b}1 v {b}2 v');
  const { id, proceed } = await importUpToHandoff(source, destination, B);
  await untilEqual(source, destinationReplica);
  await play(destination.wire, [
    ['KEYS *', []],
    ['DBSIZE', 0],
    ['RANDOMKEY', null],
    [`CLUSTER COUNTKEYSINSLOT ${B}`, 0],
    ['GET {b}1', error('MOVED')],
    [`CLUSTER SETSLOT ${B} IMPORTING ${source.id}`, error('active atomic slot migration')],
    [`CLUSTER MIGRATION IMPORT ${B} ${B}`, error('overlapping import exists')],
    ['CLUSTER MIGRATION IMPORT 1 1', error('another ASM task')],
    [`CLUSTER MIGRATION CANCEL ID ${id}`, 1],
  ]);
  expect(await statusOf(destination, id)).toMatchObject({
    state: 'canceled',
    last_error: expect.stringContaining('user request'),
  });
  await until(async () => (await statusOf(source, id)).state === 'failed');
  proceed();
  for (const node of [destination, destinationReplica])
    await until(async () => (await digestOf(node)) === EMPTY_DIGEST);
  expect(await source.wire.run('MGET {b}1 {b}2')).toEqual(['v', 'v']);
}

/** The source keeps what is due, as it would if it were behind with its removals. */
async function checkExpiryOnTheWay({ source, destination }) {
  await play(source.wire, [
    ['DEBUG SET-ACTIVE-EXPIRE 0'],
    ['SET {b}due v PX 1'],
    ['HSET {b}hash stays v'],
    ['HSETEX {b}hash PX 1 FIELDS 1 due v'],
  ]);
  const { id, proceed } = await importUpToHandoff(source, destination, B);
  const added = async ({ wire }) => Number(await wire.info('expiry_stream_added'));
  await destination.wire.run('SET a v PX 5');
  await until(async () => (await added(destination)) > 0);
  expect(await added(destination)).toBe(1);
  proceed();
  await until(async () => (await statusOf(source, id)).state === 'completed');
  await until(async () => (await added(destination)) === 3);
  await source.wire.run('DEBUG SET-ACTIVE-EXPIRE 1');
  await until(async () => (await digestOf(source)) === EMPTY_DIGEST);
  expect(await added(source)).toBe(0);
  await destination.wire.run('FLUSHALL');
}

/** The same writes go to a server outside the cluster. */
async function checkLargeValues({ source, sourceReplica, destination, destinationReplica }) {
  const model = { wire: await (await startMayfly()).connect() };
  const fill = `for i = 1, 3000 do redis.call('SET', '{f}' .. i, i) end
  for i = 1, 1000 do
    local name = string.rep('x', 300) .. i
    redis.call('HSET', KEYS[1], name, i) redis.call('SADD', KEYS[2], name)
    redis.call('ZADD', KEYS[3], i / 7, name) redis.call('RPUSH', KEYS[4], name)
    if i % 9 == 0 then
      redis.call('HPEXPIREAT', KEYS[1], 4e12 + i, 'FIELDS', 1, name)
      redis.call('SPEXPIREAT', KEYS[2], 4e12 + i, 'MEMBERS', 1, name)
      redis.call('ZPEXPIREAT', KEYS[3], 4e12 + i, 'MEMBERS', 1, name)
    end
  end
  return redis.call('PEXPIREAT', KEYS[4], 4e12)`;
  const keys = ['{f}hash', '{f}set', '{f}zset', '{f}list'];
  for (const { wire } of [source, model]) expect(await wire.call('EVAL', fill, 4, ...keys)).toBe(1);
  await source.wire.call(
    'FUNCTION',
    'LOAD',
    "#!lua name=lib\nredis.register_function('one', function() return 1 end)",
  );
  const writer = await source.connect();
  const moved = moveAtomically(source, destination, F);
  for (let i = 1, isHere = true; isHere; i++) {
    const writes = [
      ['INCR', `{f}${i}`],
      ['RENAME', `{f}${1500 + (i % 1500)}`, `{f}renamed${i}`],
      ['HINCRBY', '{f}hash', 'count', 1],
      ['LMOVE', '{f}list', '{f}list', 'LEFT', 'RIGHT'],
      ['EVAL', "return redis.call('ZINCRBY', '{f}zset', 1, 'undeclared')", 1, '{f}'],
    ];
    const replies = await writer.pipeline(writes);
    const served = writes.filter((_, at) => !replies[at]?.error?.startsWith('MOVED'));
    await model.wire.pipeline(served);
    isHere = served.length > 0;
  }
  await moved;
  await caughtUp(destination, destinationReplica);
  const digest = await digestOf(model);
  for (const node of [destination, destinationReplica]) expect(await digestOf(node)).toBe(digest);
  for (const node of [source, sourceReplica])
    await until(async () => (await digestOf(node)) === EMPTY_DIGEST);
  const last = `${'x'.repeat(300)}999`;
  await play(destination.wire, [
    [`HPEXPIRETIME {f}hash FIELDS 1 ${last}`, [4e12 + 999]],
    [`SPEXPIRETIME {f}set MEMBERS 1 ${last}`, [4e12 + 999]],
    ['PEXPIRETIME {f}list', 4e12],
    ['FCALL one 0', 1],
    ['FLUSHALL'],
  ]);
}

async function checkTakeoverHalfWay({ source, destination, destinationReplica }) {
  await source.wire.run('SET c v');
  const { id, proceed } = await importUpToHandoff(source, destination, slotOf('c'));
  await caughtUp(destination, destinationReplica);
  await destinationReplica.wire.run('CLUSTER FAILOVER TAKEOVER');
  await untilFollowing(destination, destinationReplica);
  await until(async () => (await statusOf(source, id)).state === 'failed');
  proceed();
  expect((await statusOf(destination, id)).state).toBe('canceled');
  for (const node of [destinationReplica, destination])
    await until(async () => (await digestOf(node)) === EMPTY_DIGEST);
  await agreement([source, destination, destinationReplica]);
  expect(await source.wire.run('GET c')).toBe('v');
}

test('slots move whole or not at all, with their replicas, through cancellation and failover', async () => {
  const shard = [mayflyNode, mayflyNode];
  const [[source, sourceReplica], [destination, destinationReplica]] = await startShards([shard, shard], {
    'expiry-stream': 'expired',
  });
  const nodes = { source, sourceReplica, destination, destinationReplica };
  for (const check of [
    checkRefusals,
    checkCancellation,
    checkExpiryOnTheWay,
    checkLargeValues,
    checkTakeoverHalfWay,
  ])
    await check(nodes);
});

test('nodes with passwords move slots, and a restart finds what was moved and drops what was half way', async () => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes', 'cluster-allow-reads-when-down': 'yes' };
  const [[source], [destination]] = await startShards([[mayflyNode], [() => mayflyNode(settings)]]);
  await play(source.wire, [
    ['SET b moved PXAT 4000000000000'],
    ['SET f stays'],
    ['CONFIG SET requirepass one'],
  ]);
  await destination.wire.run('CONFIG SET requirepass another');
  await moveAtomically(source, destination, B);
  await importUpToHandoff(source, destination, F);
  await destination.server.close();
  const { wire, engine } = await mayflyNode(settings);
  expect(await wire.run('PEXPIRETIME b')).toBe(4e12);
  await until(() => engine.keyspace.database(0).table.size === 1);
});

test('an import starts over from the replica of a source that has died', async () => {
  const [[source, heir], [destination]] = await startShards([[mayflyNode, mayflyNode], [mayflyNode]]);
  await source.wire.run('MSET {b}stays v {b}also w');
  const { id } = await importUpToHandoff(source, destination, B);
  await caughtUp(source, heir);
  await source.server.close();
  await heir.wire.run('CLUSTER FAILOVER TAKEOVER');
  await until(async () => (await statusOf(destination, id)).state === 'completed');
  expect(await statusOf(destination, id)).toMatchObject({ source: heir.id, last_error: '' });
  expect(await destination.wire.run('MGET {b}stays {b}also')).toEqual(['v', 'w']);
});

test('the source may hand over before it hears that the end of its snapshot is sent', async () => {
  const [[source], [destination]] = await startShards([[mayflyNode], [mayflyNode]]);
  const { hooks, pause } = source.engine;
  hooks.connected.add(({ link }) => {
    const send = link.send.bind(link);
    link.send = (chunks, onSent) =>
      send(chunks, chunks[0].includes('SNAPSHOT-EOF') ? () => pause.changed.add(onSent) : onSent);
  });
  await source.wire.run('SET b v');
  await moveAtomically(source, destination, B);
  expect(await destination.wire.run('GET b')).toBe('v');
});

test('spoiled requests about slots get ordinary errors, and ranges read back as they are written', async () => {
  const random = new Random(1);
  const pick = (choices) => choices[random.below(choices.length)];
  const node = await startMayfly({ 'cluster-enabled': 'yes', 'cluster-single-node': 'yes' });
  const wire = await node.connect();
  await wire.call('AUTH', 'internal connection', node.server.clusterControl.topology.secret);
  const heads = [
    'CLUSTER MIGRATION',
    'CLUSTER SYNCSLOTS',
    'CLUSTER SYNCSLOTS CONF',
    'CLUSTER SLOT-STATS',
    'TRIMSLOTS',
  ];
  const words =
    `IMPORT STATUS CANCEL ID ALL SYNC RDBCHANNEL STREAM-EOF NODE-ID ASM-TASK RANGES SLOTSRANGE ORDERBY
    LIMIT 0 1 2 -1 16384 ${'a'.repeat(40)}`.split(/\s+/);
  const requests = Array.from({ length: 3000 }, () => [
    ...pick(heads).split(' '),
    ...Array.from({ length: 1 + random.below(5) }, () => pick(words)),
  ]);
  const errors = (await wire.pipeline(requests)).flatMap((reply) => reply.error ?? []);
  expect(errors.filter((text) => /internal/.test(text))).toEqual([]);

  const texts = Array.from({ length: 3000 }, () =>
    Array.from({ length: 1 + random.below(3) }, () =>
      pick(['0-0', '2-9', '9-2', '5-16383', '1-16384', '-', '', '7']),
    ).join(' '),
  );
  const sound = texts.filter((text) => SlotRanges.parse(text));
  expect(new Set(sound)).toEqual(new Set(['0-0', '2-9', '5-16383', '0-0 2-9', '0-0 5-16383']));
  expect(sound.map((text) => String(SlotRanges.parse(text)))).toEqual(sound);
});
