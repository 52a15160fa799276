import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { startServer } from '../../src';
import { error, play } from '../support/cases';
import { temporaryFolder, until } from '../support/servers';
import { encode, Wire } from '../support/wire';
import { embed } from './support';

describe('startServer', () => {
  test('servers share nothing, and close', async () => {
    const [a, b] = [await embed(), await embed()];
    expect(a.server.url).toBe(`redis://127.0.0.1:${a.server.port}`);
    await a.wire.run('SET k 1');
    expect(await b.wire.run('GET k')).toBeNull();
    await a.server[Symbol.asyncDispose]();
    await a.wire.closed;
    await expect(a.server.reset()).rejects.toThrow('closed');
  });

  test('takes settings as values or as text', async () => {
    const { wire } = await embed({
      maxmemory: '1mb',
      databases: 2,
      activedefrag: false,
      bind: ['127.0.0.1'],
      rdbchecksum: 'no',
      user: ['reader on nopass', 'writer off'],
    });
    await play(wire, [
      ['CONFIG GET maxmemory', ['maxmemory', '1048576']],
      ['CONFIG GET activedefrag', ['activedefrag', 'no']],
      ['CONFIG GET rdbchecksum', ['rdbchecksum', 'no']],
      ['ACL USERS', ['default', 'reader', 'writer']],
      ['SELECT 2', error('out of range')],
    ]);
  });

  test('the URL carries the password', async () => {
    const { server, ioredis } = await embed({ requirepass: 'pă ss@/:%' });
    expect(await ioredis(server.url).ping()).toBe('PONG');
  });

  test('names the option that is wrong', async () => {
    await expect(startServer({ maxmemoryPolicy: 'x' })).rejects.toThrow("spelled 'maxmemory-policy'");
    await expect(startServer({ clock: 'fake' })).rejects.toThrow(/^clock: .*manual/);
    await expect(startServer({ seed: 'x' })).rejects.toThrow('seed');
    await expect(startServer({ port: (await embed()).server.port })).rejects.toThrow('already in use');
  });

  test('a seed repeats the random commands', async () => {
    const draw = async (seed) => {
      const { wire } = await embed({ seed });
      return wire.pipeline(Array.from({ length: 60 }, (_, i) => (i < 30 ? ['SET', i, 1] : ['RANDOMKEY'])));
    };
    expect(await draw(7)).toEqual(await draw(7));
    expect(await draw(7)).not.toEqual(await draw(8));
  });

  test('reset empties every database and ends the faults', async () => {
    const { server, wire } = await embed();
    await wire.call('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function() end)");
    await play(wire, [['SELECT 3'], ['SET a 1'], ['WATCH a']]);
    server.faults.fail('dbsize', 'ERR no');
    await server.reset();
    await play(wire, [['DBSIZE', 0], ['FUNCTION LIST', []], ['MULTI'], ['EXEC', null]]);
  });

  test('a snapshot restores data and time, again and again, here and elsewhere', async () => {
    const { server, wire } = await embed({ clock: 'manual' });
    await play(wire, [['SET a 1 EX 60'], ['HSET hash f x']]);
    const seeded = await server.snapshot();
    for (const it of [{ server, wire }, { server, wire }, await embed({ clock: 'manual' })]) {
      await it.wire.pipeline([
        ['HSET', 'hash', 'g', 'y'],
        ['SET', 'b', 1],
      ]);
      await it.server.clock.advance(3_600_000);
      await it.server.restore(seeded);
      await play(it.wire, [
        ['PTTL a', 60_000],
        ['HVALS hash', ['x']],
        ['DBSIZE', 2],
      ]);
    }
    await expect(server.restore(seeded.rdb.subarray(0, -20))).rejects.toThrow();
    expect(await wire.run('DBSIZE')).toBe(2);
  });

  test.each(['reset', 'restore'])('%s ends every fault', async (method) => {
    const { server, connect } = await embed();
    const empty = await server.snapshot();
    server.faults.fail('get', 'ERR no');
    server.faults.delayReplies(3_600_000);
    await server.faults.goDown();
    await server[method](empty);
    expect(await (await connect()).run('GET a')).toBeNull();
  });

  test('with a folder, data outlives the server', async () => {
    const dir = temporaryFolder();
    const { server, wire } = await embed({ dir });
    await wire.run('SET a 1');
    await server.close();
    expect(await (await embed({ dir })).wire.run('GET a')).toBe('1');
  });

  test('emits each request once, as it was sent', async () => {
    const { server, wire, connect } = await embed();
    const other = await connect();
    const seen = [];
    server.on('command', (event) => seen.push(event));
    await wire.call('set', 'k', Buffer.from('ă'));
    expect(seen).toEqual([
      {
        name: 'SET',
        args: ['k', 'ă'],
        buffers: [Buffer.from('k'), Buffer.from('ă')],
        db: 0,
        clientId: expect.any(Number),
      },
    ]);
    await wire.pipeline([['MULTI'], ['GET', 'k'], ['EXEC'], ['NONSENSE']]);
    const popped = other.run('BLPOP q 0');
    await once(server, 'command');
    await wire.run('RPUSH q 1');
    await popped;
    expect(seen.map(({ name }) => name).join(' ')).toBe('SET MULTI GET EXEC NONSENSE BLPOP RPUSH');
  });
});

describe.each([true, false])('faults (listen: %s)', (listen) => {
  test('fail matches by name or by test, always or some times', async () => {
    const { server, wire } = await embed({ listen });
    const twice = server.faults.fail(['SET', 'client setname'], 'READONLY not now', { times: 2 });
    const always = server.faults.fail(({ args }) => args[0] === 'bad', 'ERR line\r\nbreak');
    await play(wire, [
      ['SET a 1', { error: 'READONLY not now' }],
      ['GET a', null],
      ['CLIENT GETNAME', null],
      ['CLIENT SETNAME x', error('READONLY')],
      ['SET a 1', 'OK'],
      ['GET bad', { error: 'ERR line  break' }],
    ]);
    always.clear();
    expect([await wire.run('GET bad'), twice.count, always.count]).toEqual([null, 2, 1]);
    expect(() => server.faults.fail('sett', 'ERR x')).toThrow("Unknown command 'sett'");
    expect(() => server.faults.fail('set', 'ERR x', { times: 0 })).toThrow(RangeError);
  });

  test('a delayed reply comes late, though its command ran at once', async () => {
    const { server, wire } = await embed({ listen });
    server.faults.delayReplies(30);
    const sentAt = performance.now();
    expect(
      await wire.pipeline([
        ['INCR', 'n'],
        ['INCR', 'n'],
      ]),
    ).toEqual([1, 2]);
    expect(performance.now() - sentAt).toBeGreaterThanOrEqual(30);

    server.faults.delayReplies(3_600_000);
    const replies = [];
    for (const words of [['INCR', 'n'], ['QUIT']]) {
      replies.push(wire.call(...words));
      await once(server, 'command');
    }
    server.faults.delayReplies(0);
    expect(await Promise.all(replies)).toEqual([3, 'OK']);
    await wire.closed;
  });

  test('a client rides out dropped connections and an outage', async () => {
    const { server, wire, ioredis } = await embed({ listen });
    const where = listen ? { host: server.host, port: server.port } : { Connector: server.Connector };
    const redis = ioredis({ ...where, retryStrategy: () => 2, maxRetriesPerRequest: null });
    await redis.set('a', 1);
    await server.faults.dropConnections();
    await wire.closed;
    expect(await redis.incr('a')).toBe(2);

    const refusal = new Promise((resolve) =>
      redis.on('error', ({ code }) => code === 'ECONNREFUSED' && resolve()),
    );
    await server.faults.goDown();
    const pending = redis.incr('a');
    await refusal;
    await server.faults.comeBack();
    expect(await pending).toBe(3);
  });
});

describe('connect', () => {
  test('copies what it is given, and answers later', async () => {
    const { server } = await embed({ listen: false });
    expect(server.port).toBe(0);
    const stream = server.connect();
    const wire = new Wire(stream);
    let isAnswered = false;
    stream.on('data', () => {
      isAnswered = true;
    });
    const request = encode(['ECHO', 'first']);
    stream.write(request);
    request.fill(0);
    expect(isAnswered).toBe(false);
    expect(await wire.next()).toBe('first');
  });

  test('holds back replies for a reader that pauses, and loses none', async () => {
    const { wire, connect } = await embed({ listen: false });
    await wire.run('SETRANGE big 999999 x');
    const slow = await connect();
    slow.socket.pause();
    const replies = slow.pipeline(Array.from({ length: 12 }, () => ['GET', 'big']));
    await until(() => slow.socket.readableLength > 0);
    await wire.run('PING');
    expect(slow.socket.readableLength).toBeLessThan(3_000_000);
    slow.socket.resume();
    expect((await replies).map((reply) => reply.length)).toEqual(new Array(12).fill(1_000_000));
  });

  test('runs what came before the end of the stream', async () => {
    const { server, wire } = await embed({ listen: false });
    const stream = server.connect().end(encode(['SET', 'a', 1]));
    expect(String(Buffer.concat(await stream.toArray()))).toBe('+OK\r\n');
    expect(await wire.info('connected_clients')).toBe('1');
  });
});
