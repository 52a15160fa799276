import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { hasRedis, until } from '../support/servers';
import {
  agreement,
  caughtUp,
  clientOf,
  importUpToHandoff,
  mayflyNode,
  moveAtomically,
  moveKeyByKey,
  redisNode,
  slotOf,
  startShards,
  statusOf,
  untilEqual,
} from './resharding';

/** Two in each shard's third of the slots. The first has slot 0, which redis-cli moves first. */
const TAGS = ['06S', 'b', 'c', 'g', 'a', 'd'];
const FAR = 4e12;
/** Enough that both servers send such a hash in pieces. */
const FIELDS = Array.from({ length: 700 }, (_, i) => `${'f'.repeat(400)}${i}`);

const redisCli = (...words) =>
  promisify(execFile)('redis-cli', ['--cluster', ...words.map(String), '--cluster-yes']);

async function fill(client, tag) {
  const writes = [
    ['SET', `${tag}string`, 'v', 'PXAT', FAR],
    ['HSET', `${tag}hash`, 'plain', 1],
    ['HSETEX', `${tag}hash`, 'PXAT', FAR + 1, 'FIELDS', 1, 'timed', 2],
    ['HSET', `${tag}large`, ...FIELDS.flatMap((name, i) => [name, i])],
    ['HPEXPIREAT', `${tag}large`, FAR + 2, 'FIELDS', 2, FIELDS[1], FIELDS[699]],
    ['PEXPIREAT', `${tag}large`, FAR + 3],
    ['RPUSH', `${tag}list`, 1, 2, 3],
    ['SADD', `${tag}set`, 1, 'two'],
    ['ZADD', `${tag}zset`, 0.1, 'a', 'inf', 'b'],
    ...Array.from({ length: 600 }, (_, i) => ['XADD', `${tag}stream`, `${i + 1}-0`, 'n', i]),
    ['XGROUP', 'CREATE', `${tag}stream`, 'group', 0],
    ['XREADGROUP', 'GROUP', 'group', 'reader', 'COUNT', 2, 'STREAMS', `${tag}stream`, '>'],
  ];
  await Promise.all(writes.map(([command, ...words]) => client.call(command.toLowerCase(), ...words)));
}

/** Redis's MIGRATE sends the time that is left, so a key's deadline arrives later by the time on the way. */
async function contentOf(client, tag) {
  const inMinutes = (deadline) => Math.round((deadline - FAR) / 60_000);
  return {
    string: [await client.get(`${tag}string`), inMinutes(await client.pexpiretime(`${tag}string`))],
    hash: [
      await client.hgetall(`${tag}hash`),
      await client.call('hpexpiretime', `${tag}hash`, 'FIELDS', 2, 'plain', 'timed'),
    ],
    large: await client.hmget(`${tag}large`, ...FIELDS),
    largeDeadline: inMinutes(await client.pexpiretime(`${tag}large`)),
    fieldDeadlines: await client.call('hpexpiretime', `${tag}large`, 'FIELDS', FIELDS.length, ...FIELDS),
    list: await client.lrange(`${tag}list`, 0, -1),
    set: (await client.smembers(`${tag}set`)).sort(),
    zset: await client.zrange(`${tag}zset`, 0, -1, 'WITHSCORES'),
    stream: [await client.xrange(`${tag}stream`, '-', '+'), await client.xpending(`${tag}stream`, 'group')],
  };
}

/** Redis would drop the write or the key, and say so only in its log. */
async function checkUnfitValue(mayfly, redis) {
  const slot = slotOf('z');
  const expectRefusal = async (id, reason) => {
    for (const node of [mayfly, redis])
      await until(async () => reason.test((await statusOf(node, id))?.last_error));
    expect(await redis.wire.run('CLUSTER MIGRATION CANCEL ALL')).toBe(1);
  };
  await mayfly.wire.run('ZADD z 1 member');
  const { id, proceed } = await importUpToHandoff(mayfly, redis, slot);
  await mayfly.wire.run(`ZPEXPIREAT z ${FAR} MEMBERS 1 member`);
  proceed();
  await expectRefusal(id, /a write with ZPEXPIREAT needs Mayfly, and the destination is Redis 8/);
  await expectRefusal(
    await redis.wire.call('CLUSTER', 'MIGRATION', 'IMPORT', slot, slot),
    /the key "z" is a sorted set.* needs Mayfly/,
  );
  expect(await mayfly.wire.run('ZPEXPIRETIME z MEMBERS 1 member')).toEqual([FAR]);
}

test.skipIf(!hasRedis)(
  'three Mayfly and three Redis nodes move slots both ways by both methods, and survive a killed primary',
  async () => {
    const shards = await startShards([
      [mayflyNode, redisNode],
      [redisNode, mayflyNode],
      [redisNode, mayflyNode],
    ]);
    const nodes = shards.flat();
    const [[mayfly], [redis, heir], [otherRedis]] = shards;
    const client = clientOf(nodes);
    for (const tag of TAGS) await fill(client, `{${tag}}`);
    const original = await contentOf(client, '{b}');
    expect(original.hash[1]).toEqual([-1, FAR + 1]);
    const checkContent = async (live) => {
      await agreement(live);
      for (const tag of TAGS) expect(await contentOf(client, `{${tag}}`), tag).toEqual(original);
    };

    let [count, isWriting] = [0, true];
    const writing = (async () => {
      for (; isWriting; count++) await Promise.all(['{b}count', '{c}count'].map((key) => client.incr(key)));
    })();
    for (const [move, from, to, tag] of [
      [moveAtomically, mayfly, redis, 'b'],
      [moveAtomically, redis, mayfly, 'c'],
      [moveKeyByKey, redis, mayfly, 'b'],
      [moveKeyByKey, mayfly, otherRedis, 'c'],
      [moveAtomically, otherRedis, mayfly, 'a'],
      [moveAtomically, mayfly, redis, 'a'],
    ]) {
      await move(from, to, slotOf(tag));
      await agreement(nodes);
    }
    isWriting = false;
    await writing;
    expect([await client.get('{b}count'), await client.get('{c}count')]).toEqual([`${count}`, `${count}`]);
    await checkContent(nodes);

    const address = `127.0.0.1:${mayfly.port}`;
    await redisCli(
      'reshard',
      address,
      '--cluster-from',
      mayfly.id,
      '--cluster-to',
      redis.id,
      '--cluster-slots',
      4,
    );
    await agreement(nodes);
    await redisCli('rebalance', address, '--cluster-threshold', 0.001);
    await checkContent(nodes);

    for (const [primary, replica] of shards) {
      await caughtUp(primary, replica);
      await untilEqual(primary, replica);
    }
    await redis.kill();
    const survivors = nodes.filter((node) => node !== redis);
    for (const { wire } of survivors)
      await wire.run('CONFIG SET cluster-node-timeout 1000 cluster-replica-validity-factor 0');
    await until(async () => (await heir.wire.run('ROLE'))[0] === 'master');
    for (const { wire } of survivors) await wire.run('CONFIG SET cluster-node-timeout 60000');
    await checkContent(survivors);
    await checkUnfitValue(heir, otherRedis);
  },
);
