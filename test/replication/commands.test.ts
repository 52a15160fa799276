import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { between, cases, error, play } from '../support/cases';
import {
  hasRedis,
  onBoth,
  startMayfly,
  startMayflyProcess,
  startRedis,
  temporaryFolder,
  until,
} from '../support/servers';
import { follow, fragileLink, inStep, listen, node, untilInfo } from './support';

const run = promisify(execFile);

cases('replication commands', {
  'on a lone primary': [
    ['ROLE', ['master', 0, []]],
    ['WAIT 0 0', 0],
    ['WAIT 1 1', 0],
    ['WAIT x 0', error('not an integer')],
    ['WAIT 1 -1', error('timeout is negative')],
    ['REPLICAOF NO ONE', 'OK'],
    ['REPLICAOF 127.0.0.1 65536', { error: 'ERR Invalid master port' }],
    ['REPLCONF', 'OK'],
    ['REPLCONF capa', error('syntax error')],
    ['REPLCONF capa new listening-port 1', 'OK'],
    ['REPLCONF what 1', { error: 'ERR Unrecognized REPLCONF option: what' }],
    ['REPLCONF rdb-only 2', error('out of range')],
    ['REPLCONF rdb-filter-only keys', { error: 'ERR Unsupported rdb-filter-only option: keys' }],
    ['PSYNC ? 1 FAILOVER', { error: "ERR PSYNC FAILOVER can't be sent to a master." }],
    ['FAILOVER', { error: 'ERR FAILOVER requires connected replicas.' }],
    ['FAILOVER ABORT', { error: 'ERR No failover in progress.' }],
    ['FAILOVER TIMEOUT 0', { error: 'ERR FAILOVER timeout must be greater than 0' }],
    ['FAILOVER TO a', error('syntax error')],
    ['FAILOVER FORCE FORCE', error('syntax error')],
    ['CONFIG SET min-replicas-to-write 1'],
    ['SET a 1', { error: 'NOREPLICAS Not enough good replicas to write.' }],
    [`EVAL "return redis.call('set', 'a', 1)" 0`, error('NOREPLICAS')],
    ['GET a', null],
    ['CONFIG SET min-slaves-max-lag 0'],
    ['SET a 1', 'OK'],
  ],
});

cases(
  'in cluster mode',
  {
    'there is no replication to set up': [
      ['REPLICAOF NO ONE', { error: 'ERR REPLICAOF not allowed in cluster mode.' }],
      ['FAILOVER', error('ERR FAILOVER not allowed in cluster mode.')],
    ],
  },
  { settings: { 'cluster-enabled': 'yes' } },
);

onBoth('a replica with no link', (start) => {
  test('refuses what it must', async () => {
    const [replica, silent] = await Promise.all([node(start), listen(() => {})]);
    const [blocked, queuing] = [await replica.connect(), await replica.connect()];
    blocked.send('BLPOP', 'list', 0);
    await untilInfo(replica, 'blocked_clients', 1);
    await play(queuing, [['MULTI'], ['SET a 2']]);
    await play(replica.wire, [
      ['SET a 1'],
      [`REPLICAOF 127.0.0.1 ${silent.port}`, 'OK'],
      [`SLAVEOF 127.0.0.1 ${silent.port}`, 'OK Already connected to specified master'],
      ['CONFIG GET replicaof', ['replicaof', `127.0.0.1 ${silent.port}`]],
      ['ROLE', ['slave', '127.0.0.1', silent.port, expect.any(String), -1]],
      ['HELLO 2', expect.arrayContaining(['replica'])],
      ['GET a', '1'],
      ['SET a 2', { error: "READONLY You can't write against a read only replica." }],
      [`EVAL "return redis.call('del', 'a')" 0`, error('READONLY')],
      [`EVAL "#!lua\\nreturn 1" 0`, error('READONLY')],
      ['WAIT 0 0', error('WAIT cannot be used with replica instances')],
      ['WAITAOF 0 0 0', error('WAITAOF cannot be used with replica instances')],
      ['SYNC', { error: "NOMASTERLINK Can't SYNC while not connected with my master" }],
      ['FAILOVER', { error: 'ERR FAILOVER is not valid when server is a replica.' }],
      ['PSYNC other 1 FAILOVER', { error: 'ERR PSYNC FAILOVER replid must match my replid.' }],
    ]);
    expect(await blocked.next()).toEqual(error('UNBLOCKED force unblock'));
    expect(await queuing.call('EXEC')).toEqual(error('EXECABORT Transaction discarded because of: READONLY'));
    await play(replica.wire, [
      ['CONFIG SET replica-read-only no'],
      ['SET a 3', 'OK'],
      ['CONFIG SET replica-serve-stale-data no'],
      ['GET a', error('MASTERDOWN Link with MASTER is down')],
      ['REPLICAOF NO ONE', 'OK'],
      ['GET a', '3'],
    ]);
    expect(await replica.wire.info('role')).toBe('master');
  });
});

test('WAIT and WAITAOF count the replicas that have the writes', async () => {
  const primary = await node(startMayfly);
  const plain = await node(startMayfly);
  const logging = await node(startMayfly, {
    dir: temporaryFolder(),
    appendonly: 'yes',
    appendfsync: 'always',
  });
  await play(primary.wire, [['CONFIG SET min-replicas-to-write 2'], ['SET a 0', error('NOREPLICAS')]]);
  for (const replica of [plain, logging]) await follow(replica, primary);
  await untilInfo(primary, 'min_slaves_good_slaves', 2);
  await play(primary.wire, [['SET a 1'], ['WAIT 2 0', 2], ['WAITAOF 0 1 0', [0, 1]]]);
  expect(await plain.wire.run('GET a')).toBe('1');
  expect(await primary.wire.call('ROLE')).toEqual([
    'master',
    between(1, 1000),
    [plain, logging].map(({ port }) => ['127.0.0.1', String(port), between(1, 1000)]),
  ]);

  await plain.wire.run('CLIENT PAUSE 100000 WRITE');
  await play(primary.wire, [['SET a 2'], ['WAIT 1 0', 1], ['WAIT 2 30', 1]]);
  primary.wire.send('WAIT', 2, 0);
  await plain.wire.run('CLIENT UNPAUSE');
  expect(await primary.wire.next()).toBe(2);
  expect(await plain.wire.run('GET a')).toBe('2');
});

onBoth('WAIT', (start) => {
  test("is about the caller's own writes, those of a command that blocked too", async () => {
    const [primary, replica] = await Promise.all([
      node(start, { 'repl-diskless-sync-delay': 0 }),
      node(start),
    ]);
    const [idle, popper] = [await primary.connect(), await primary.connect()];
    const link = await fragileLink(primary);
    await follow(replica, link);
    await play(idle, [['SET early 1'], ['WAIT 1 0', 1]]);
    popper.send('BLPOP', 'list', 0);
    await untilInfo(primary, 'blocked_clients', 1);
    link.isStalled = true;
    await play(primary.wire, [['RPUSH list a'], ['WAIT 1 10', 0]]);
    await popper.next();
    // Redis forgets the write of a command that blocked.
    if (start === startMayfly) await play(popper, [['WAIT 1 10', 0]]);
    await play(idle, [['WAIT 1 0', 1]]);
  });
});

test('messages go to replicas and not to the log, and scripts can choose', async () => {
  const dir = temporaryFolder();
  const [primary, replica] = [await node(startMayfly, { dir, appendonly: 'yes' }), await node(startMayfly)];
  await follow(replica, primary);
  const listener = await replica.connect();
  await listener.run('SUBSCRIBE news');
  const script = `redis.set_repl(redis.REPL_AOF) redis.call('set', 'logged', 1)
    redis.set_repl(redis.REPL_REPLICA) redis.call('set', 'replicated', 1)`;
  await primary.wire.pipeline([
    ['SELECT', 3],
    ['PUBLISH', 'news', 'hello'],
    ['EVAL', script, 0],
    ['WAIT', 1, 0],
  ]);
  expect(await listener.next()).toEqual(['message', 'news', 'hello']);
  await play(replica.wire, [['SELECT 3'], ['KEYS *', ['replicated']]]);
  const log = readFileSync(join(dir, 'appendonlydir/appendonly.aof.1.incr.aof'), 'latin1');
  expect(log.match(/^\w+/gm)).toEqual(['SELECT', '3', 'set', 'logged', '1']);
});

test('FAILOVER changes places without losing a write, and can be called off', async () => {
  const [first, second] = [await node(startMayfly), await node(startMayfly)];
  await follow(second, first);
  await first.wire.run('WAIT 1 0');
  await second.wire.run('CLIENT PAUSE 100000 WRITE');
  await play(first.wire, [
    ['INCR n'],
    ['FAILOVER TO 127.0.0.1 1', error('is not a replica')],
    ['FAILOVER FORCE', error('requires both a timeout and target')],
    ['FAILOVER TIMEOUT 10', 'OK'],
    ['INCR n', 2],
    ['FAILOVER', 'OK'],
    ['FAILOVER', error('already in progress')],
    ['REPLICAOF NO ONE', error('not allowed while failing over')],
    ['FAILOVER ABORT', 'OK'],
    ['INCR n', 3],
    [`FAILOVER TO 127.0.0.1 ${second.port}`, 'OK'],
  ]);
  const paused = (await first.connect()).run('INCR n');
  await second.wire.run('CLIENT UNPAUSE');
  expect(await paused).toEqual(error('READONLY'));
  await play(second.wire, [
    ['INCR n', 4],
    ['WAIT 1 0', 1],
  ]);
  expect([await first.wire.run('GET n'), await second.wire.info('sync_full')]).toEqual(['4', '0']);

  await second.wire.run(`FAILOVER TO 127.0.0.1 ${first.port} TIMEOUT 1 FORCE`);
  await untilInfo(first, 'role', 'master');
  await inStep(first, second);
});

test('CONFIG REWRITE keeps the role', async () => {
  const [primary, replica] = [await node(startMayfly), await node(startMayfly)];
  const file = join(temporaryFolder(), 'mayfly.conf');
  writeFileSync(file, '');
  replica.engine.config.file = file;
  await play(replica.wire, [[`REPLICAOF 127.0.0.1 ${primary.port}`], ['CONFIG REWRITE']]);
  expect(readFileSync(file, 'utf8')).toContain(`replicaof 127.0.0.1 ${primary.port}\n`);
  await play(replica.wire, [
    ['REPLICAOF "a\\nb" 1', error('Invalid master host')],
    ['REPLICAOF NO ONE'],
    ['CONFIG REWRITE'],
  ]);
  expect(readFileSync(file, 'utf8')).not.toContain('replicaof');
});

test.skipIf(!hasRedis)('redis-cli takes snapshots and follows the stream', async () => {
  const { wire, port } = await node(startMayflyProcess);
  const file = join(temporaryFolder(), 'copy.rdb');
  await wire.run('DEBUG POPULATE 1000');
  await wire.call(
    'FUNCTION',
    'LOAD',
    "#!lua name=lib\nredis.register_function('one', function() return 1 end)",
  );
  for (const [option, keys] of [
    ['--rdb', 1000],
    ['--functions-rdb', 0],
  ]) {
    await run('redis-cli', ['-p', port, option, file]);
    expect((await run('redis-check-rdb', [file])).stdout).toMatch(
      new RegExp(`looks OK.*\\] ${keys} keys read`, 's'),
    );
    expect(readFileSync(file, 'latin1')).toContain('name=lib');
  }

  const follower = execFile('redis-cli', ['-p', port, '--replica']);
  onTestFinished(() => follower.kill());
  let output = '';
  follower.stdout.on('data', (chunk) => (output += chunk));
  // Its output is buffered, so it takes more than one command to see any.
  await until(async () => {
    await wire.call('SET', 'seen', 'x'.repeat(4096));
    return output.includes('"SET","seen"');
  });
});

test.skipIf(!hasRedis)("INFO has Redis's fields on persistence and replication", async () => {
  const namesOn = async (start) => {
    const settings = () => ({ dir: temporaryFolder(), appendonly: 'yes', 'repl-diskless-sync-delay': 0 });
    const [primary, replica] = await Promise.all([node(start, settings()), node(start, settings())]);
    await follow(replica, primary);
    const texts = await Promise.all(
      [primary, replica].map(({ wire }) => wire.call('INFO', 'persistence', 'replication')),
    );
    return texts.join('').match(/^\w+(?=:)|[\w-]+(?==)/gm);
  };
  const [ours, theirs] = await Promise.all([namesOn(startMayfly), namesOn(startRedis)]);
  expect(theirs.filter((name) => !ours.includes(name))).toEqual([]);
});
