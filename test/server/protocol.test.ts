import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { onBoth, startMayfly, until } from '../support/servers';
import { encode } from '../support/wire';

const MALFORMED = {
  '*x\r\n': 'invalid multibulk length',
  '*2147483648\r\n': 'invalid multibulk length',
  '*1\r\n$-1\r\n': 'invalid bulk length',
  '*1\r\n$01\r\n': 'invalid bulk length',
  '*1\r\n$536870913\r\n': 'invalid bulk length',
  '*1\r\nPING\r\n': "expected '$', got 'P'",
  'SET k "open\r\n': 'unbalanced quotes in request',
  'SET k "a"b\r\n': 'unbalanced quotes in request',
  ['x'.repeat(70_000)]: 'too big inline request',
  [`*${'1'.repeat(70_000)}`]: 'too big mbulk count string',
  [`*1\r\n$${'1'.repeat(70_000)}`]: 'too big bulk count string',
};

onBoth('the protocol', (start) => {
  test('a malformed frame gets its error, and costs only its own connection', async () => {
    const { connect } = await start();
    const bystander = await connect();
    for (const [frame, reason] of Object.entries(MALFORMED)) {
      // Redis 8.6 can lose the error for a frame that takes several reads.
      if (start !== startMayfly && frame.length > 1000) continue;
      const wire = await connect();
      wire.socket.write(`PING\r\n${frame}`);
      expect([await wire.next(), await wire.next()]).toEqual([
        'PONG',
        { error: `ERR Protocol error: ${reason}` },
      ]);
      await wire.closed;
    }
    expect(await bystander.call('PING')).toBe('PONG');
  });

  test('inline commands are quoted as in redis-cli, and empty frames are skipped', async () => {
    const wire = await (await start()).connect();
    wire.socket.write('\r\n*0\r\n*-1\r\n  eChO "a\\x00\\n\\"b"\nECHO \'it\\\'s\'\r\n');
    expect([await wire.next(), await wire.next()]).toEqual(['a\0\n"b', "it's"]);
  });

  test('frames may be split at any byte', async () => {
    const wire = await (await start()).connect();
    const value = 'a\r\n$1\r\n\0\xff'.repeat(12);
    for (const byte of Buffer.concat([
      encode(['SET', '\r\n', value]),
      Buffer.from('PING\r\n'),
      encode(['GET', '\r\n']),
    ])) {
      wire.socket.write(Buffer.of(byte));
      await nextTurn();
    }
    expect([await wire.next(), await wire.next(), await wire.next()]).toEqual(['OK', 'PONG', value]);
  });

  test('large keys, values and argument counts arrive whole', async () => {
    const wire = await (await start()).connect();
    const [key, value] = ['k'.repeat(70_000), 'abcdefg'.repeat(1_500_000)];
    await wire.pipeline([
      ['SET', key, value],
      ['EXPIRE', key, 100],
      ['RENAME', key, `${key}2`],
    ]);
    expect((await wire.call('GET', `${key}2`)) === value).toBe(true);
    expect(await wire.pipeline([['EXISTS', ...Array(100_000).fill('none'), `${key}2`]])).toEqual([1]);
  });

  test('a pipeline that is sent whole before any reply is read does not deadlock', async () => {
    const wire = await (await start()).connect();
    wire.socket.pause();
    const request = encode(['ECHO', 'x'.repeat(100_000)]);
    await new Promise((resolve) => wire.socket.write(Buffer.concat(Array(300).fill(request)), resolve));
    wire.socket.resume();
    for (let i = 0; i < 300; i++) expect(await wire.next()).toHaveLength(100_000);
  });

  test("a client's bytes cannot forge a reply through an error", async () => {
    const wire = await (await start()).connect();
    expect(await wire.call('no\r\n+OK', 'a\nb')).toEqual({
      error: "ERR unknown command 'no  +OK', with args beginning with: 'a b' ",
    });
  });

  test('QUIT answers, and nothing after it runs', async () => {
    const { connect } = await start();
    const wire = await connect();
    wire.socket.write('QUIT\r\nSET k v\r\n');
    expect(await wire.next()).toBe('OK');
    await wire.closed;
    expect(await (await connect()).call('EXISTS', 'k')).toBe(0);
  });
});

test.each(['GET / HTTP/1.1', 'POST / HTTP/1.1', 'SET /k HTTP/1.0'])(
  '"%s" is dropped before any line runs',
  async (line) => {
    const { connect } = await startMayfly();
    const wire = await connect();
    wire.socket.write(`${line}\r\nSET k v\r\n\r\n`);
    await expect(wire.next()).rejects.toThrow('closed');
    expect(await (await connect()).call('DBSIZE')).toBe(0);
  },
);

test('a declared length allocates nothing before its bytes arrive', async () => {
  const { connect, engine } = await startMayfly();
  const before = process.memoryUsage().arrayBuffers;
  for (let i = 0; i < 10; i++) (await connect()).socket.write('*2000000000\r\n$500000000\r\nabc');
  await until(() => engine.stats.reads >= 10);
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(5e6);
});

test('a client that does not read is held back, and later gets every reply', async () => {
  const { connect, engine } = await startMayfly();
  const [slow, other] = [await connect(), await connect()];
  await other.call('SET', 'big', 'x'.repeat(500_000));
  slow.socket.pause();
  slow.socket.write('GET big\r\nINCR served\r\n'.repeat(200));
  await until(() => [...engine.clients.values()].some((client) => client.holds !== 0));
  expect(Number(await other.call('GET', 'served'))).toBeLessThan(100);
  slow.socket.resume();
  for (let i = 1; i <= 200; i++)
    expect([(await slow.next()).length, await slow.next()]).toEqual([500_000, i]);
});

test('a client that sends faster than it is served is slowed down, not cut off', async () => {
  const wire = await (await startMayfly({ 'client-query-buffer-limit': '2mb' })).connect();
  const count = 400_000;
  wire.socket.write(
    Buffer.concat([encode(['CLIENT', 'REPLY', 'OFF']), ...Array(count).fill(encode(['INCR', 'n']))]),
  );
  expect(await wire.call('CLIENT', 'REPLY', 'ON')).toBe('OK');
  expect(await wire.call('GET', 'n')).toBe(String(count));
});

test('large values from many clients at once do not mix', async () => {
  const { connect } = await startMayfly();
  const exchange = async (_, id) => {
    const values = Array.from({ length: 30 }, (_, i) =>
      `${id}.${i},`.repeat(1 + ((i * 7919 + id * 613) % 40_000)),
    );
    const replies = await (await connect()).pipeline(values.flatMap((value) => [['PING'], ['ECHO', value]]));
    return values.every((value, i) => replies[2 * i + 1] === value);
  };
  expect(await Promise.all(Array.from({ length: 8 }, exchange))).toEqual(Array(8).fill(true));
});

test('a client that has stopped sending still gets all of its replies', async () => {
  const wire = await (await startMayfly()).connect();
  await wire.call('SET', 'big', 'x'.repeat(500_000));
  wire.socket.end('GET big\r\n'.repeat(40));
  for (let i = 0; i < 40; i++) expect(await wire.next()).toHaveLength(500_000);
  await wire.closed;
});

test('a command that throws is answered with an error, and the replies around it stay whole', async () => {
  const logged = [];
  const log = { debug() {}, info() {}, warn() {}, error: ({ err }) => logged.push(err.message) };
  const { connect, engine } = await startMayfly({}, { log });
  engine.keyspace.hooks.event.add(() => {
    throw new Error('a bug');
  });
  const replies = await (await connect()).pipeline([['PING'], ['MGET', 'missing'], ['PING']]);
  expect(replies).toEqual(['PONG', { error: expect.stringMatching(/^ERR internal error/) }, 'PONG']);
  expect(logged).toEqual(['a bug']);
});
