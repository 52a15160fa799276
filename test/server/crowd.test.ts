// Many connections whose reads come in one round of the event loop, which the server gathers and serves together.

import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { onBoth, startMayfly, until } from '../support/servers';
import { encode } from '../support/wire';

/** Enough data for the server to look ahead at the keys of gathered requests. */
async function crowdOf({ connect }, count) {
  const wires = await Promise.all(Array.from({ length: count }, () => connect()));
  await wires[0].run('DEBUG POPULATE 30000');
  // A server that has had a client alone answers the next few at once.
  for (let round = 0; round < 12; round++) await Promise.all(wires.map((wire) => wire.call('PING')));
  return wires;
}

onBoth('in a crowd', (start) => {
  test('each client gets its own replies, however its requests are cut', async () => {
    const random = new Random(1);
    const converse = async (wire, id) => {
      for (let turn = 0; turn < 10; turn++) {
        const value = `${id}:${turn}:`.padEnd(2 ** random.below(15), '*');
        const bytes = Buffer.concat([encode(['SET', `own:${id}`, value]), encode(['GET', `own:${id}`])]);
        const cut = random.below(bytes.length);
        wire.socket.write(bytes.subarray(0, cut));
        await new Promise(setImmediate);
        wire.socket.write(bytes.subarray(cut));
        expect([await wire.next(), await wire.next()]).toEqual(['OK', value]);
      }
    };
    await Promise.all((await crowdOf(await start(), 100)).map(converse));
  });

  test('a bad frame ends only its own connection', async () => {
    const [first, bad, last] = await crowdOf(await start(), 3);
    first.send('INCR', 'first');
    bad.socket.write('*1\r\n+PING\r\n');
    last.send('GET', 'key:7');
    expect([await first.next(), await bad.next(), await last.next()]).toEqual([
      1,
      { error: "ERR Protocol error: expected '$', got '+'" },
      'value:7',
    ]);
    await bad.closed;
  });

  test('what clients send just before they leave still runs', async () => {
    const [watcher, ...leavers] = await crowdOf(await start(), 21);
    for (const [i, wire] of leavers.entries()) {
      wire.send('INCR', 'left');
      if (i % 2 === 0) wire.socket.end();
      else wire.close();
    }
    await until(async () => (await watcher.call('GET', 'left')) === '20');
    const counts = await Promise.all(leavers.filter((_, i) => i % 2 === 0).map((it) => it.next()));
    expect(new Set(counts).size).toBe(10);
  });
});

/** Clients whose reads come exactly when the test says, and all in one round. */
async function scripted(count) {
  const { server, connect } = await startMayfly();
  const peer = { address: '', localAddress: '', isLocal: true };
  const clients = Array.from({ length: count }, () => {
    const stream = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    const { id } = server.network.accept(stream, peer);
    return { id, stream, send: (...words) => stream.emit('data', encode(words)) };
  });
  return { clients, observer: connect };
}

test('a long read does not overtake the short ones before it', async () => {
  const { clients, observer } = await scripted(10);
  const values = clients.map((_, i) => String(i).repeat(i % 3 === 2 ? 10_000 : 1));
  for (const [i, { send }] of clients.entries()) send('RPUSH', 'order', values[i]);
  expect(await (await observer()).run('LRANGE order 0 -1')).toEqual(values);
});

test('a client that is killed while its request waits runs nothing', async () => {
  const { clients, observer } = await scripted(2);
  clients[0].send('CLIENT', 'KILL', 'ID', clients[1].id);
  clients[1].send('SET', 'late', 1);
  expect([await (await observer()).run('EXISTS late'), clients[1].stream.destroyed]).toEqual([0, true]);
});

test('a request that waits runs even if its connection then breaks', async () => {
  const { clients, observer } = await scripted(1);
  clients[0].send('SET', 'last', 'words');
  clients[0].stream.destroy(new Error('reset'));
  expect(await (await observer()).run('GET last')).toBe('words');
});
