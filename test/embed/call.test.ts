import { describe, expect, test } from 'vitest';
import { CLIENTS, embed } from './support';

describe.each([true, false])('server.call (listen: %s)', (listen) => {
  test('gives each kind of reply, and rejects with an error', async () => {
    const { server } = await embed({ listen });
    const bytes = Buffer.from([0, 255, 13, 10]);
    expect(await server.call('INCRBY', 'n', 5)).toBe(5);
    expect(await server.call('INCRBY', 'n', 2n ** 60n)).toBe(2n ** 60n + 5n);
    expect(await server.call('MSET', 'text', 'ă', 'bytes', new Uint8Array(bytes))).toBe('OK');
    expect(await server.call('MGET', 'text', 'none')).toEqual(['ă', null]);
    expect(await server.callBuffer('GET', 'bytes')).toEqual(bytes);
    expect(await server.call('EVAL', 'return {1, {"a"}, {err="ERR no"}}', 0)).toEqual([
      1,
      ['a'],
      new Error('ERR no'),
    ]);
    await expect(server.call('LPUSH', 'n', 1)).rejects.toThrow(/^WRONGTYPE/);
    await expect(server.call('SET', 'a', undefined)).rejects.toThrow(TypeError);
    await expect(server.call()).rejects.toThrow(TypeError);
    await expect(server.call('multi')).rejects.toThrow('MULTI needs a connection');
    await server.close();
    await expect(server.call('PING')).rejects.toThrow('closed');
  });

  test('keeps its order and its database, and one that blocks holds up no other', async () => {
    const { server, wire } = await embed({ listen });
    await server.call('SELECT', 2);
    const popped = server.call('BLPOP', 'queue', 0);
    const counts = await Promise.all([1, 2, 3].map((item) => server.call('RPUSH', 'list', item)));
    await server.call('RPUSH', 'queue', 'job');
    expect([counts, await popped]).toEqual([
      [1, 2, 3],
      ['queue', 'job'],
    ]);
    expect([await wire.run('DBSIZE'), await wire.info('connected_clients')]).toEqual([0, '1']);
  });

  test("needs no password, meets no fault, and is not taken for the app's", async () => {
    const { server } = await embed({ listen, requirepass: 'secret' });
    const seen = [];
    server.on('command', ({ name }) => seen.push(name));
    server.faults.fail('set', 'ERR no');
    server.faults.delayReplies(3_600_000);
    const [reply] = await Promise.all([server.call('SET', 'a', 1), server.faults.goDown()]);
    expect([reply, await server.call('GET', 'a'), seen]).toEqual(['OK', '1', []]);
  });
});

test.each(Object.keys(CLIENTS))('a call sees what %s was just told to send', async (client) => {
  const { server } = await embed();
  const redis = CLIENTS[client](server.url);
  redis.call('SET', 'a', 1);
  await server.whenQuiet();
  redis.call('INCR', 'a');
  expect(await server.call('GET', 'a')).toBe('2');
});
