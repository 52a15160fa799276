// No reference server here has these commands: what is expected follows Redis 8.12's manual.

import { describe, expect, test } from 'vitest';
import { bytes, seal } from '../persistence/encodings';
import { range, recordingLog } from '../persistence/support';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { error, inAnyOrder, play } from '../support/cases';
import { hasRedis, startMayfly, until } from '../support/servers';
import { JumpingClock, readRecords } from './support';

const START = 1_800_000_000_000;
/** More than one access removes. */
const CROWD = range(3500, (i) => `due${i}`);

async function start(settings = {}) {
  const clock = new JumpingClock(START);
  const server = await node(startMayfly, settings, { clock });
  return { ...server, clock, steps: (...steps) => play(server.wire, steps) };
}

/** Returns a function that runs a line, and gives its messages on the channels that the letters turn on. */
async function listen({ connect, wire }, letters) {
  await wire.call('CONFIG', 'SET', 'notify-keyspace-events', letters);
  const listener = await connect();
  await listener.call('PSUBSCRIBE', '__*');
  return async (line = 'PING') => {
    await play(wire, [[line], ['PUBLISH __end ""']]);
    const messages = [];
    for (let it = await listener.next(); it[2] !== '__end'; it = await listener.next()) {
      messages.push(`${it[2].split(':')[1]} ${it[3]}`);
    }
    return messages;
  };
}

describe.each([
  ['listpackex', {}],
  ['hashtable', { 'set-max-listpack-entries': 0 }],
])('a set as a %s', (encoding, settings) => {
  test('takes, shows and drops deadlines', async () => {
    const { steps, clock } = await start(settings);
    await steps(
      ['SADD s 1 2 3 4 5'],
      ['SEXPIRE s 10 XX MEMBERS 1 1', [0]],
      ['OBJECT ENCODING s', 'intset'],
      ['SEXPIRE s 10 MEMBERS 2 1 9', [1, -2]],
      ['OBJECT ENCODING s', encoding],
      ['SPEXPIRE s 1500 MEMBERS 2 1 2 NX', [0, 1]],
      [`SEXPIREAT s ${START / 1000 + 20} GT MEMBERS 2 1 3`, [1, 0]],
      [`SPEXPIREAT s ${START + 30_000} LT MEMBERS 2 1 3`, [0, 1]],
      ['STTL s MEMBERS 5 1 2 3 4 9', [20, 2, 30, -1, -2]],
      ['SPTTL s MEMBERS 1 2', [1500]],
      ['SEXPIRETIME s MEMBERS 1 2', [START / 1000 + 2]],
      ['SPEXPIRETIME s MEMBERS 1 2', [START + 1500]],
      ['SADD s 2', 0],
      ['SPERSIST s MEMBERS 3 3 4 9', [1, -1, -2]],
      ['SEXPIRE s 0 MEMBERS 2 5 5', [2, -2]],
      ['STTL missing MEMBERS 2 a b', [-2, -2]],
    );
    clock.set(START + 1499);
    await steps(['SCARD s', 4]);
    clock.set(START + 1500);
    await steps(['SMEMBERS s', inAnyOrder('1', '3', '4')]);
  });

  test('SADDEX tells whether it changed anything', async () => {
    const { steps } = await start(settings);
    await steps(
      ['SADDEX s MXX EX 10 MEMBERS 1 a', 0],
      ['SADDEX s PXAT 1 MEMBERS 1 a', 0],
      ['EXISTS s', 0],
      ['SADDEX s MNX EX 10 MEMBERS 2 a b', 1],
      ['OBJECT ENCODING s', encoding],
      ['SADDEX s EX 10 MEMBERS 2 a b', 0],
      ['SADDEX s MNX EX 20 MEMBERS 2 b c', 0],
      ['SADDEX s MEMBERS 2 b c MXX EX 20', 0],
      ['SADDEX s MEMBERS 1 b MXX EX 20', 1],
      ['SADDEX s KEEPTTL MEMBERS 2 a b', 0],
      ['SADDEX s KEEPTTL MEMBERS 2 b c', 1],
      ['SADDEX s MEMBERS 1 a', 1],
      ['SADDEX s MEMBERS 1 a', 0],
      ['STTL s MEMBERS 3 a b c', [-1, 20, -1]],
      ['SADDEX s EX 0 MEMBERS 4 a b c d', 1],
      ['EXISTS s', 0],
    );
  });

  test('deadlines move with SMOVE, and STORE takes the earliest', async () => {
    const { steps } = await start(settings);
    await steps(
      ['SADD x 1 2 3 4'],
      ['SADD y 2 3 4 5'],
      ['SEXPIRE x 10 MEMBERS 2 1 2'],
      ['SEXPIRE y 20 MEMBERS 3 2 3 5'],
      ['SUNIONSTORE z y x', 5],
      ['STTL z MEMBERS 5 1 2 3 4 5', [10, 10, 20, -1, 20]],
      ['SINTERSTORE z y x', 3],
      ['STTL z MEMBERS 3 2 3 4', [10, 20, -1]],
      ['SDIFFSTORE z y x', 1],
      ['STTL z MEMBERS 1 5', [20]],
      ['SMOVE x y 2', 1],
      ['SMOVE x y 3', 1],
      ['SMOVE x new 1', 1],
      ['STTL y MEMBERS 2 2 3', [10, -1]],
      ['STTL new MEMBERS 1 1', [10]],
    );
  });
});

test.each([
  ['SEXPIRE s -1 MEMBERS 1 a', 'invalid expire time, must be >= 0'],
  [`SPEXPIREAT s ${2 ** 46} MEMBERS 1 a`, "invalid expire time in 'spexpireat' command"],
  ['SEXPIRE s 1 NX NX NX', 'missing MEMBERS argument'],
  ['SEXPIRE s 1 FIELDS 1 a', 'unknown argument: FIELDS'],
  ['SEXPIRE s 1 MEMBERS 0 a', 'Parameter `numMembers` should be greater than 0'],
  ['SEXPIRE s 1 MEMBERS 2 a', 'wrong number of arguments'],
  ['SEXPIRE s 1 NX MEMBERS 1', 'MEMBERS requires at least nummembers and one member argument'],
  ['SEXPIRE s 1 MEMBERS 1 a MEMBERS 1 a', 'MEMBERS keyword specified multiple times'],
  ['SEXPIRE s 1 XX MEMBERS 1 a GT', 'Multiple condition flags specified'],
  ['STTL s FIELDS 1 a', 'Mandatory argument MEMBERS is missing or not at the right position'],
  ['STTL s MEMBERS x a', 'Number of members must be a positive integer'],
  ['SPERSIST s MEMBERS 1 a b', 'The `nummembers` parameter must match the number of arguments'],
  ['SADDEX s MEMBERS -1 a', 'invalid number of members'],
  ['SADDEX s MNX MXX MEMBERS 1 a', 'Only one of MXX or MNX arguments can be specified'],
  [
    'SADDEX s PX 1 KEEPTTL MEMBERS 1 a',
    'Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified',
  ],
  ['SADDEX s PERSIST MEMBERS 1 a', 'unknown argument: PERSIST'],
  ['SADDEX s MEMBERS 1 a EX', 'missing expire time'],
])('%s is refused', async (line, text) => {
  const { steps } = await start();
  await steps([line, { error: `ERR ${text}` }], ['EXISTS s', 0]);
});

/** `s` has one live member among a crowd that is due. */
async function withCrowd(server) {
  await server.wire.pipeline([
    ['SADDEX', 's', 'PX', 10, 'MEMBERS', CROWD.length, ...CROWD],
    ['SADD', 's', 'live'],
    ['SADD', 'other', 'live', 'due0', 'due3000'],
  ]);
  server.clock.jump(START + 10);
  return server;
}

test.each([
  ['SCARD s', 1],
  ['SMEMBERS s', ['live']],
  ['SSCAN s 0 COUNT 9999', ['0', ['live']]],
  ['SMISMEMBER s due0 due3000 live', [0, 0, 1]],
  ['SRANDMEMBER s -2', ['live', 'live']],
  ['SPOP s 5', ['live']],
  ['SREM s due0 due3000', 0],
  ['SADD s due0 due3000', 2],
  ['SADDEX s MXX MEMBERS 1 due3000', 0],
  ['SPERSIST s MEMBERS 1 due3000', [-2]],
  ['SMOVE s other due3000', 0],
  ['SINTER s s s', ['live']],
  ['SUNION s s s', ['live']],
  ['SDIFF other s', inAnyOrder('due0', 'due3000')],
  ['SINTERCARD 2 other s', 1],
  ['SUNIONCARD 2 other s', 3],
  ['SUNIONCARD 2 other s APPROX', 3],
  ['SDIFFCARD 2 s other', 0],
  ['SUNIONSTORE s s s', 1],
  ['SORT s ALPHA', ['live']],
  ['SORT s BY nosort LIMIT 0 5', ['live']],
  ['ZUNION 3 s s s', ['live']],
  ['ZINTERCARD 2 s other', 1],
  ['ZDIFF 2 other s', ['due0', 'due3000']],
])('%s sees no member that is due', async (line, reply) => {
  const { steps } = await withCrowd(await start());
  await steps([line, reply]);
});

test.each([
  'SDIFFSTORE result other s',
  'SUNIONSTORE result s',
  'SORT s ALPHA STORE result',
  'SMOVE other s due3000',
])('a replica has the same result of %s, though nothing is due for it', async (line) => {
  const [primary, replica] = [await start(), await start()];
  await follow(replica, primary);
  await (await withCrowd(primary)).steps([line]);
  primary.clock.set(START + 10);
  await inStep(primary, replica);
  expect(await replica.wire.run('DEBUG DIGEST')).toBe(await primary.wire.run('DEBUG DIGEST'));
});

test('a replica draws every live member, and no due one', async () => {
  const [primary, replica] = [await start(), await start()];
  const live = range(600, (i) => `live${i}`);
  await follow(replica, primary);
  await primary.wire.pipeline([
    ['SADDEX', 's', 'PX', 10, 'MEMBERS', CROWD.length, ...CROWD],
    ['SADD', 's', ...live],
    ['WAIT', 1, 0],
  ]);
  replica.clock.set(START + 10);
  expect(new Set(await replica.wire.run('SRANDMEMBER s -12000'))).toEqual(new Set(live));
  const single = await replica.wire.pipeline(range(50, () => ['SRANDMEMBER', 's']));
  expect(live).toEqual(expect.arrayContaining([...single, ...(await replica.wire.run('SRANDMEMBER s 100'))]));
});

test('events name the members', async () => {
  const server = await start();
  const heard = await listen(server, 'Ss');
  expect(await heard('SADDEX s PX 10 MEMBERS 3 a b c')).toEqual([
    's sadd|1:a,1:b,1:c',
    's sexpire|1:a,1:b,1:c',
  ]);
  expect(await heard('SPERSIST s MEMBERS 2 a z')).toEqual(['s spersist|1:a']);
  expect(await heard('SEXPIRE s 0 MEMBERS 2 b z')).toEqual(['s srem|1:b']);
  server.clock.set(START + 10);
  expect(await heard()).toEqual(['s sexpired|1:c']);
});

test('events of SMOVE and of the last expiry', async () => {
  const server = await start();
  await server.steps(['SADDEX from PX 10 MEMBERS 2 a b'], ['SADD from c'], ['SADDEX to EX 9 MEMBERS 1 c']);
  const heard = await listen(server, 'Ksg');
  expect(await heard('SMOVE from to a')).toEqual(['from srem', 'to sadd', 'to sexpire']);
  expect(await heard('SMOVE from to c')).toEqual(['from srem', 'to spersist']);
  await heard('SPERSIST to MEMBERS 1 a');
  server.clock.set(START + 10);
  expect(await heard()).toEqual(['from sexpired', 'from del']);
  expect(await server.wire.info('expired_subkeys')).toBe('1');
});

test('the expiry stream gets each member once, also one whose deadline had passed when it was added', async () => {
  const { steps, wire, clock } = await start({ 'expiry-stream': 'expired' });
  await steps(
    ['SADDEX s PX 10 MEMBERS 1 a'],
    [`SADDEX late PXAT ${START - 1} MEMBERS 2 b b`, 0],
    ['EXISTS late', 0],
  );
  clock.set(START + 10);
  expect(await readRecords(wire, 'expired')).toEqual([
    { key: 'late', type: 'set', deadline: String(START - 1), member: 'b' },
    { key: 's', type: 'set', deadline: String(START + 10), member: 'a' },
  ]);
});

test("a writable replica removes its own clients' members, and not its primary's", async () => {
  const [primary, replica] = [await start(), await start({ 'replica-read-only': 'no' })];
  await follow(replica, primary);
  await primary.steps(
    ['SADDEX s PX 5 MEMBERS 2 theirs taken'],
    ['SADDEX from PX 5 MEMBERS 1 moved'],
    ['WAIT 1 0'],
  );
  await replica.steps(
    ['SPEXPIRE s 7 MEMBERS 1 taken'],
    ['SADDEX s PX 7 MEMBERS 1 own'],
    ['SUNIONSTORE stored s'],
    ['SMOVE from to moved'],
  );
  replica.clock.set(START + 10);
  expect(await replica.wire.info('expired_subkeys')).toBe('6');
  await primary.steps(['SPERSIST s MEMBERS 1 theirs'], ['WAIT 1 0']);
  await replica.steps(['SMEMBERS s', ['theirs']], ['KEYS *', ['s']]);
});

describe.skipIf(!hasRedis)('a Redis without set deadlines', () => {
  test('is cut off as a replica, and catches up once they are gone', async () => {
    const log = recordingLog();
    const [primary, redis] = [await node(startMayfly, {}, { log }), await node(startPromptRedis)];
    await follow(redis, primary);
    await play(primary.wire, [['SADD s a'], ['WAIT 1 0', 1], ['SADDEX s EX 1000 MEMBERS 1 b']]);
    await until(() =>
      log.lines.some((line) => line.includes('a set with member deadlines, which needs Redis 8.12')),
    );
    expect(await redis.wire.run('SMEMBERS s')).toEqual(['a']);
    await primary.wire.run('SPERSIST s MEMBERS 1 b');
    await until(() => redis.wire.run('SISMEMBER s b'));
  });

  test('refuses a migration, which keeps the key', async () => {
    const [mayfly, redis] = [await node(startMayfly), await node(startPromptRedis)];
    const migrate = `MIGRATE 127.0.0.1 ${redis.port} s 0 20000`;
    await play(mayfly.wire, [
      ['SADDEX s EX 1000 MEMBERS 1 a'],
      [migrate, error('ERR')],
      ['SPERSIST s MEMBERS 1 a', [1]],
      [migrate, 'OK'],
    ]);
  });
});

describe('stored forms', () => {
  const dump = async (wire, key) => Buffer.from(await wire.call('DUMP', key), 'latin1');
  const int64 = (value) => Buffer.from(new BigInt64Array([BigInt(value)]).buffer);
  const payload = (...parts) => seal(bytes(...parts), 17);
  const restore = (wire, sealed) => wire.call('RESTORE', 's', 0, sealed.toString('latin1'));

  test("a set with deadlines has Redis 8.12's, and is as before once they are gone", async () => {
    const { wire, steps } = await start();
    await steps(['SADD s a b']);
    const [plain, digest] = [await dump(wire, 's'), await wire.run('DEBUG DIGEST')];
    await steps(['SPEXPIRE s 9 MEMBERS 1 a']);
    const expected = payload([35], int64(START + 9), [2, 1, 1], 'a', [0, 1], 'b');
    expect(await dump(wire, 's')).toEqual(expected);
    expect(await wire.run('DEBUG DIGEST')).not.toBe(digest);
    await steps(['SPERSIST s MEMBERS 1 a'], ['SREM s b'], ['SADD s b'], ['DEBUG DIGEST', digest]);
    expect(await dump(wire, 's')).toEqual(plain);
  });

  test('the listpack form is read', async () => {
    const { wire, steps } = await start();
    const elements = Buffer.from([0x81, 97, 2, 0xf4, ...int64(START + 9), 9, 7, 1, 0, 1]);
    const listpack = [elements.length + 7, 0, 0, 0, 4, 0, ...elements, 0xff];
    expect(await restore(wire, payload([34], int64(START + 9), [listpack.length], listpack))).toBe('OK');
    await steps(['SPTTL s MEMBERS 2 a 7', [9, -1]], ['OBJECT ENCODING s', 'listpackex']);
  });

  test.each([
    ['a member twice', [int64(START), [2, 1, 1], 'a', [0, 1], 'a']],
    ['a deadline out of range', [int64(-9), [1, 1, 1], 'a']],
    ['too few members', [int64(START), [2, 1, 1], 'a']],
  ])('a payload with %s is refused', async (_, parts) => {
    const { wire, steps } = await start();
    expect(await restore(wire, payload([35], ...parts))).toEqual(error('Bad data format'));
    await steps(['EXISTS s', 0]);
    expect(await wire.call('INFO', 'keyspace')).not.toContain('db0');
  });

  test('a large set keeps every deadline through a reload and a copy', async () => {
    const { wire, steps, clock } = await start();
    await wire.pipeline(CROWD.map((name, i) => ['SADDEX', 's', 'PX', 1 + i, 'MEMBERS', 1, name]));
    await steps(['SADD s lasting'], ['DEBUG RELOAD'], ['COPY s copy'], ['SUNIONSTORE union s missing']);
    clock.set(START + 1000);
    const left = CROWD.map((_, i) => (i < 1000 ? -2 : i - 999));
    for (const key of ['s', 'copy', 'union']) {
      expect(await wire.call('SPTTL', key, 'MEMBERS', CROWD.length + 1, ...CROWD, 'lasting')).toEqual([
        ...left,
        -1,
      ]);
    }
  });
});
