import { expect, test, vi } from 'vitest';
import { SILENT_LOG } from '../../src/base/log';
import { ExpiryHold } from '../../src/store/expiry/expiry';
import { error, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';
import { JumpingClock, readRecords } from './support';

const START = 1_800_000_000_000;

async function start(settings = {}) {
  const clock = new JumpingClock(START);
  const log = { ...SILENT_LOG, warn: vi.fn() };
  const server = await startMayfly({ 'expiry-stream': 'expired', ...settings }, { clock, log });
  const client = await server.connect();
  return {
    ...server,
    client,
    log,
    run: (...lines) =>
      play(
        client,
        lines.map((line) => [line]),
      ),
    passTo: (ms) => clock.set(START + ms),
    jumpTo: (ms) => clock.jump(START + ms),
    records: (key = 'expired') => readRecords(client, key),
  };
}

const at = (ms) => String(START + ms);

test('an entry holds the key, its type, its deadline and its last content', async () => {
  const { client, run, passTo, records } = await start();
  await run(
    'SET "k\\xff" "v\\x00" PX 10',
    'HSET cart key 1 deadline 2',
    'HPEXPIRE cart 20 FIELDS 1 key',
    'HSET cart value 3',
    'PEXPIRE cart 30',
    'ZADD ranks 1.5 amy',
    'PEXPIRE ranks 40',
  );
  passTo(40);
  const entries = await records();
  expect(entries).toEqual([
    { key: 'k\xff', type: 'string', deadline: at(10), value: 'v\0' },
    { key: 'cart', type: 'hash', deadline: at(20), field: 'key', value: '1' },
    { key: 'cart', type: 'hash', deadline: at(30), 'field:deadline': '2', 'field:value': '3' },
    { key: 'ranks', type: 'zset', deadline: at(40), dump: expect.any(String) },
  ]);
  await client.call('RESTORE', 'back', 0, entries[3].dump);
  await play(client, [['ZSCORE back amy', '1.5']]);
});

test('content over the limit is left out, and the entry says so', async () => {
  const { client, run, passTo, records } = await start({
    'expiry-stream-max-content': 2,
    'expiry-stream-max-pieces': 2,
  });
  await client.call('ZADD', 'huge', ...Array.from({ length: 500 }, (_, i) => [i, i]).flat());
  await run('SET fits 1234 PX 1', 'SET long 12345 PX 2', 'HSETEX f PX 3 FIELDS 1 a 12345', 'HSET h ab 123');
  await run('PEXPIRE h 4', 'ZADD z 1 a', 'PEXPIRE z 5', 'PEXPIRE huge 6');
  passTo(6);
  expect((await records()).map(({ type, deadline, ...rest }) => rest)).toEqual([
    { key: 'fits', piece: '1', pieces: '2', 'value-part': '12' },
    { key: 'fits', piece: '2', pieces: '2', 'value-part': '34' },
    { key: 'long', omitted: 'value' },
    { key: 'f', field: 'a', omitted: 'value' },
    { key: 'h', omitted: 'fields' },
    { key: 'z', omitted: 'dump' },
    { key: 'huge', omitted: 'dump' },
  ]);
});

test('a large hash comes as numbered pieces, in the step that removes it', async () => {
  const { client, run, jumpTo, records } = await start();
  const fields = Object.fromEntries(Array.from({ length: 3000 }, (_, i) => [`field:f${i}`, 'v'.repeat(60)]));
  await client.call(
    'HSET',
    'h',
    ...Object.entries(fields).flatMap(([name, value]) => [name.slice(6), value]),
  );
  await run('PEXPIRE h 1');
  jumpTo(1);
  expect(
    await client.pipeline([
      ['EXISTS', 'h'],
      ['XLEN', 'expired'],
    ]),
  ).toEqual([0, 3]);
  const pieces = await records();
  expect(pieces.map(({ key, piece, pieces }) => `${key} ${piece}/${pieces}`)).toEqual([
    'h 1/3',
    'h 2/3',
    'h 3/3',
  ]);
  const { key, type, deadline, piece, pieces: count, ...joined } = Object.assign({}, ...pieces);
  expect(joined).toEqual(fields);
});

test('with names only, no value reaches the stream', async () => {
  const { run, passTo, records } = await start({ 'expiry-stream-content': 'names' });
  await run('SET s "" PX 1', 'HSETEX f PX 2 FIELDS 1 a secret', 'HSET h a secret', 'PEXPIRE h 3');
  await run('RPUSH l secret', 'PEXPIRE l 4');
  passTo(4);
  expect((await records()).map(({ type, deadline, ...rest }) => rest)).toEqual([
    { key: 's', omitted: 'value' },
    { key: 'f', field: 'a', omitted: 'value' },
    { key: 'h', omitted: 'fields' },
    { key: 'l', omitted: 'dump' },
  ]);
});

test('it is off by default, and CONFIG SET turns it on, narrows it and trims it', async () => {
  const { client, run, passTo, records } = await start({ 'expiry-stream': '' });
  await run('SET cart:0 v PX 1');
  passTo(1);
  await play(client, [['DBSIZE', 0]]);
  await run(
    'CONFIG SET expiry-stream "gr\\xc3\\xb6" expiry-stream-match "cart:* seat:?" expiry-stream-maxlen 2',
  );
  await run('SET cart:1 v PX 1', 'SET other v PX 2', 'SET seat:2 v PX 3', 'SET cart:3 v PX 4');
  passTo(5);
  expect((await records('gr\xc3\xb6')).map(({ key }) => key)).toEqual(['seat:2', 'cart:3']);
  expect([await client.info('expiry_stream_added'), await client.info('expiry_stream_trimmed')]).toEqual([
    '3',
    '1',
  ]);
});

test('each database has its own stream, and a blocked worker is woken', async () => {
  const { connect, client, run, passTo, records } = await start();
  await run('SELECT 2', 'XGROUP CREATE expired workers $ MKSTREAM', 'SET k v PX 10');
  const worker = await connect();
  await worker.run('SELECT 2');
  const reply = worker.run('XREADGROUP GROUP workers one BLOCK 0 STREAMS expired >');
  await until(async () => (await client.info('blocked_clients')) === '1');
  passTo(10);
  expect(await reply).toEqual([
    ['expired', [[`${at(10)}-0`, ['key', 'k', 'type', 'string', 'deadline', at(10), 'value', 'v']]]],
  ]);
  await run('SELECT 0');
  expect(await records()).toEqual([]);
});

test('deleting and overwriting are no expiry', async () => {
  const { run, passTo, records } = await start();
  await run('SET a v PX 5', 'DEL a', 'SET b v PX 5', 'SET b w', 'HSETEX h PX 5 FIELDS 1 f v', 'HDEL h f');
  passTo(10);
  expect(await records()).toEqual([]);
});

test.each([
  ['EXPIRE k 0', at(0)],
  ['PEXPIRE k -5', at(-5)],
  ['PEXPIREAT k -9223372036854775808', '-9223372036854775808'],
  [`GETEX k PXAT ${at(-1)}`, at(-1)],
  [`SET k v PXAT ${at(-1)}`, at(-1)],
])('%s gets an entry, though the deadline is not in the future', async (line, deadline) => {
  const { run, records } = await start();
  await run('SET k v', line, 'EXISTS k');
  expect(await records()).toEqual([{ key: 'k', type: 'string', deadline, value: 'v' }]);
});

test.each([
  ['HSET k m v', 'HEXPIRE k 0 FIELDS 2 m m', { type: 'hash', field: 'm', value: 'v' }],
  ['HSET k m v', `HGETEX k PXAT ${at(0)} FIELDS 1 m`, { type: 'hash', field: 'm', value: 'v' }],
  ['HSET k m old', `HSETEX k PXAT ${at(0)} FIELDS 1 m v`, { type: 'hash', field: 'm', value: 'v' }],
  ['SADD k 7', 'SEXPIRE k 0 MEMBERS 1 7', { type: 'set', member: '7' }],
  ['PING', `SADDEX k PXAT ${at(0)} MEMBERS 1 m`, { type: 'set', member: 'm' }],
  ['ZADD k 1.5 m', 'ZEXPIRE k 0 MEMBERS 1 m', { type: 'zset', member: 'm', value: '1.5' }],
  ['PING', `ZADDEX k PXAT ${at(0)} MEMBERS 1 2 m`, { type: 'zset', member: 'm', value: '2' }],
])('after %s, %s gets an entry', async (first, line, entry) => {
  const { run, records } = await start();
  await run(first, line);
  expect(await records()).toEqual([{ key: 'k', deadline: at(0), ...entry }]);
});

test.each(['passTo', 'jumpTo'])(
  'a sorted set that expires reports earlier members apart (%s)',
  async (move) => {
    const { client, run, records, [move]: moveTo } = await start();
    await run('ZADD z 1 before 2 with', 'PEXPIRE z 20', 'ZPEXPIRE z 10 MEMBERS 1 before');
    moveTo(50);
    await run('EXISTS z');
    const entries = await records();
    expect(entries).toMatchObject([{ member: 'before', value: '1', deadline: at(10) }, { deadline: at(20) }]);
    await client.call('RESTORE', 'back', 0, entries[1].dump);
    await play(client, [['ZRANGE back 0 -1', ['with']]]);
  },
);

test('RESTORE with a past deadline gets an entry for the value that it brought', async () => {
  const { client, run, records } = await start();
  await run('SET k brought');
  const payload = await client.run('DUMP k');
  await run('SET k old');
  await client.call('RESTORE', 'k', at(-1), payload, 'ABSTTL', 'REPLACE');
  expect(await records()).toEqual([{ key: 'k', type: 'string', deadline: at(-1), value: 'brought' }]);
  expect([await client.run('EXISTS k'), await client.info('expired_keys')]).toEqual([0, '1']);
});

test.each(['passTo', 'jumpTo'])('a hash that expires reports earlier fields apart (%s)', async (move) => {
  const { run, records, [move]: moveTo } = await start();
  await run('HSET h before 1 same 2 after 3', 'PEXPIRE h 20');
  await run('HPEXPIRE h 10 FIELDS 1 before', 'HPEXPIRE h 20 FIELDS 1 same', 'HPEXPIRE h 30 FIELDS 1 after');
  moveTo(50);
  await run('EXISTS h');
  expect(await records()).toEqual([
    { key: 'h', type: 'hash', deadline: at(10), field: 'before', value: '1' },
    { key: 'h', type: 'hash', deadline: at(20), field: 'same', value: '2' },
    { key: 'h', type: 'hash', deadline: at(20), 'field:after': '3' },
  ]);
});

test.each(['DEL h', 'SET h v', 'RENAME other h', 'RENAME h other', 'COPY h copy', 'MOVE h 1', 'EXPIRE h 0'])(
  '%s does not take due fields with it',
  async (line) => {
    const { client, run, jumpTo, records } = await start();
    const fields = Array.from({ length: 1100 }, (_, i) => [`f${i}`, i]);
    await run('SET other v', 'HSET h stays 1');
    await client.call('HSETEX', 'h', 'PX', 10, 'FIELDS', fields.length, ...fields.flat());
    jumpTo(10);
    await run(line, 'HGET copy f0', 'EXISTS h');
    expect((await records()).filter(({ field }) => field).map(({ key }) => key)).toEqual(
      fields.map(() => 'h'),
    );
  },
);

test('a command that finds a key due may itself create or delete the stream', async () => {
  const { run, jumpTo, records } = await start();
  await run('SET a 1 PX 1', 'SET b 2 PX 2', 'XADD expired * old entry');
  jumpTo(1);
  await run('DEL a expired');
  expect((await records()).map(({ key }) => key)).toEqual(['a']);
  await run('DEL expired');
  jumpTo(2);
  await run('MSETNX expired text b 3');
  expect((await records('expired:diverted:1')).map(({ value }) => value)).toEqual(['2']);
});

test('entries are diverted while the name holds another type or has no IDs left', async () => {
  const { client, run, passTo, records, log } = await start();
  const MAX = '18446744073709551615';
  await run(
    'SET expired precious',
    `XADD expired:diverted:1 ${MAX}-${MAX} f v`,
    'SET a 1 PX 1',
    'SET b 2 PX 2',
  );
  passTo(1);
  await play(client, [['GETDEL expired', 'precious']]);
  passTo(2);
  expect([await records('expired:diverted:2'), await records()]).toMatchObject([
    [{ key: 'a' }],
    [{ key: 'b' }],
  ]);
  expect(await client.info('expiry_stream_diverted')).toBe('1');
  expect(log.warn).toHaveBeenCalledWith(expect.stringContaining('expired:diverted:2'));
});

test("the stream's own expiry is recorded in its successor, whatever the globs", async () => {
  const { client, run, passTo, records } = await start({ 'expiry-stream-match': 'cart:*' });
  await run('XGROUP CREATE expired g $ MKSTREAM', 'PEXPIRE expired 20', 'SET cart:1 v PX 10');
  passTo(20);
  const entries = await records();
  expect(entries).toMatchObject([{ key: 'expired', type: 'stream', deadline: at(20) }]);
  await client.call('RESTORE', 'old', 0, entries[0].dump);
  expect(await records('old')).toMatchObject([{ key: 'cart:1' }]);
});

test('the deletion and the entry are propagated as one unit, and a read that caused them is not', async () => {
  const { engine, run, jumpTo } = await start({ 'expiry-stream-maxlen': 1 });
  await run('SET a 1 PX 5', 'HSETEX h PX 5 FIELDS 1 f 2');
  let sent = '';
  engine.effects.log.toggleSink((block, from, length) => {
    sent += block.bytes.toString('latin1', from, from + length);
  }, true);
  jumpTo(5);
  await run('HGET h f', 'SCAN 0');
  expect(sent.replace(/[*$]\d+\r\n/g, '').replaceAll('\r\n', ' ')).toBe(
    `MULTI SELECT 0 HDEL h f XADD expired ${at(5)}-0 key h type hash deadline ${at(5)} field f value 2 EXEC ` +
      `MULTI DEL a XADD expired MAXLEN = 1 ${at(5)}-1 key a type string deadline ${at(5)} value 1 EXEC `,
  );
});

test('a replica adds no entries of its own', async () => {
  const { engine, run, passTo, records } = await start();
  await run('SET written 1 PX 5', 'SET left 2 PX 5');
  engine.keyspace.expiry.hold(ExpiryHold.Replica, true);
  passTo(5);
  await run('SET written 2', 'GET left');
  expect(await records()).toEqual([]);
  engine.keyspace.expiry.hold(ExpiryHold.Replica, false);
  await run('GET left');
  expect(await records()).toMatchObject([{ key: 'left' }]);
});

test.each(['noeviction', 'allkeys-lru', 'allkeys-random', 'volatile-ttl'])(
  'at the memory limit, under %s, entries are added and the stream stays',
  async (policy) => {
    const { client, run, passTo, records } = await start({ 'maxmemory-policy': policy });
    await run('SET a 1 PX 1', 'SET b 2 PX 2');
    passTo(1);
    await run('EXPIRE expired 1000', 'CONFIG SET maxmemory 1');
    passTo(2);
    await play(client, [['SET c 3', error('OOM')]]);
    const evicted = Number(await client.info('evicted_keys'));
    expect((await records()).map(({ key }) => key)).toEqual(evicted === 1 ? ['a'] : ['a', 'b']);
    if (policy === 'noeviction') expect(evicted).toBe(0);
  },
);
test('a user without @admin cannot set it up', async () => {
  const { client, run } = await start({ 'expiry-stream': '' });
  await run('ACL SETUSER app on >secret ~* +@all -@admin', 'AUTH app secret');
  await play(client, [['CONFIG SET expiry-stream mine', error('NOPERM')]]);
});
