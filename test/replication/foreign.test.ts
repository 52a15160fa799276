// Replicas that are Redis or Valkey get nothing that they cannot take.

import { describe, expect, test } from 'vitest';
import { ruleFor } from '../../src/features/replication/foreign/commands';
import { Release } from '../../src/features/replication/foreign/release';
import { Args } from '../../src/resp/args';
import { recordingLog } from '../persistence/support';
import { error, play } from '../support/cases';
import { hasRedis, hasValkey, startMayfly, until } from '../support/servers';
import { follow, inStep, node, startPromptRedis, startPromptValkey, untilInfo } from './support';

async function startPrimary(settings = {}) {
  const log = recordingLog();
  const untilLogged = (text) => until(() => log.lines.find((line) => line.includes(text)));
  return { ...(await node(startMayfly, settings, { log })), untilLogged, log };
}

describe.skipIf(!hasRedis)('Redis as a replica', () => {
  test('is cut off before a newer command, and catches up by a snapshot', async () => {
    const [primary, redis] = await Promise.all([startPrimary(), node(startPromptRedis)]);
    await follow(redis, primary);
    await play(primary.wire, [['MSET a c b a'], ['BITOP DIFF d a b']]);
    expect(await primary.untilLogged('a write with BITOP needs Redis 8.2')).toContain(
      "taken for Redis 8.0; if it is newer, say so with 'repl-redis-version'",
    );
    await untilInfo(primary, 'sync_full', 2);
    await inStep(primary, redis);
    expect([await redis.wire.run('GET d'), await redis.wire.info('cmdstat_bitop')]).toEqual([
      '\x02',
      undefined,
    ]);
  });

  test('that cannot hold a deadline keeps its data, is told why, and comes back when the deadline is gone', async () => {
    const [primary, redis] = await Promise.all([
      startPrimary({ 'repl-redis-version': '7.2' }),
      node(startPromptRedis),
    ]);
    await follow(redis, primary);
    await play(primary.wire, [
      ['SET k v'],
      ['WAIT 1 0', 1],
      ['MULTI'],
      ['HSET h f v'],
      ['HEXPIRE h 1000 FIELDS 1 f'],
      ['EXEC'],
    ]);
    const reason = 'the key "h" is a hash with field deadlines, which needs Redis 7.4 or Valkey 9.0';
    await primary.untilLogged('a write with HPEXPIREAT needs Redis 7.4 or Valkey 9.0');
    await primary.untilLogged(reason);
    await until(() => redis.output().split(reason).length > 2);
    expect(primary.log.lines.filter((line) => line.includes(reason))).toHaveLength(1);
    await play(redis.wire, [['KEYS *', ['k']]]);
    await primary.wire.run('HPERSIST h FIELDS 1 f');
    await until(() => redis.wire.run('HGET h f'));
  });

  test.each([
    ['SADDEX k EX 1000 MEMBERS 1 m', 'a set with member deadlines, which needs Redis 8.12'],
    ['ZADDEX k EX 1000 MEMBERS 1 5 m', 'a sorted set with member deadlines, which needs Mayfly'],
  ])('gets the key of %j by no way', async (line, reason) => {
    const [primary, replica, target] = await Promise.all([
      startPrimary({ 'repl-redis-version': '8.6' }),
      node(startPromptRedis),
      node(startPromptRedis),
    ]);
    await follow(replica, primary);
    await play(primary.wire, [
      [line],
      [`MIGRATE 127.0.0.1 ${target.port} k 0 30000`, error('Target instance replied with error')],
      ['EXISTS k', 1],
    ]);
    await primary.untilLogged(`a write with ${line.split(' ')[0]} needs`);
    await primary.untilLogged(`the key "k" is ${reason}`);
    for (const { wire } of [replica, target]) await play(wire, [['DBSIZE', 0]]);
  });

  test('is known by its version if it was the primary', async () => {
    const [mayfly, redis] = await Promise.all([startPrimary(), node(startPromptRedis)]);
    await follow(mayfly, redis);
    await redis.wire.run('FAILOVER');
    await untilInfo(redis, 'master_link_status', 'up');
    await play(mayfly.wire, [['SET a c'], ['BITOP ONE d a'], ['WAIT 1 0', 1]]);
    expect(await mayfly.wire.info('sync_full')).toBe('0');
  });
});

test.skipIf(!hasValkey)(
  "Valkey gets field deadlines in its own format, and a payload of Redis's in the common one",
  async () => {
    const [primary, valkey] = await Promise.all([startPrimary(), node(startPromptValkey)]);
    await primary.wire.run('HSETEX h PXAT 4102444800000 FIELDS 1 f v');
    await follow(valkey, primary);
    await play(primary.wire, [
      ['RESTORE k 0 "\\x00\\x01v\\x0d\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00"'],
      ['WAIT 1 0', 1],
    ]);
    await play(valkey.wire, [
      ['HPEXPIRETIME h FIELDS 1 f', [4102444800000]],
      ['GET k', 'v'],
    ]);
    expect(await primary.wire.info('sync_full')).toBe('1');
    await primary.wire.run('BITOP ONE d k');
    await primary.untilLogged('needs Redis 8.2, and the replica is Valkey 9');
  },
);

test.each([
  ['XADD s MAXLEN ~ 5 LIMIT 1 1-1 ACKED IDMP', undefined],
  ['XADD s NOMKSTREAM MINID 5 delref * f v', { Redis: '8.2' }],
  ['XADD s KEEPREF IDMP p i * f v', { Redis: '8.6' }],
  ['SET IFEQ IFNE', undefined],
  ['SET k v IFNE w', { Redis: '8.4' }],
  ['ZUNIONSTORE d 1 COUNT AGGREGATE MAX', undefined],
  ['ZUNIONSTORE d 1 k AGGREGATE COUNT', { Redis: '8.8' }],
  ['HSETEX h FIELDS 1 NX v', { Redis: '8.0', Valkey: '9.0' }],
  ['HSETEX h FIELDS 1 f v KEEPTTL', { Redis: '8.4' }],
  ['RESTORE k 0 \x07module', {}],
])('%j needs %j', async (line, since) => {
  const args = Args.of(line.split(' '));
  const { engine } = await startMayfly();
  expect(ruleFor(engine.registry.resolve(args))(args)).toEqual(since);
});

test.each([
  ...(hasRedis ? [['Redis', startPromptRedis]] : []),
  ...(hasValkey ? [['Valkey', startPromptValkey]] : []),
])('%s has just those writes that it is thought to', async (server, start) => {
  const [{ engine, wire: ours }, { wire }] = await Promise.all([node(startMayfly), node(start)]);
  const modules = (await wire.run('MODULE LIST')).map(([, name]) => name);
  const release = new Release(server, await wire.info(`${server.toLowerCase()}_version`), false, modules);
  const names = await ours.run('ACL CAT write');
  // A module's writes need not be in the category, nor their names in lower case.
  const theirs = (await wire.run('COMMAND LIST')).map((name) => name.toLowerCase());
  const isThoughtKnown = (name) => {
    const args = Args.of([...name.split('|'), 'AND', 'FIELDS', '0']);
    const command = engine.registry.resolve(args);
    const since = ruleFor(command)(args);
    return !since || release.has(since);
  };
  expect(names.filter(isThoughtKnown)).toEqual(names.filter((name) => theirs.includes(name)));
});
