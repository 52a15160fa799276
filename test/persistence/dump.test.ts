import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { between, error, play } from '../support/cases';
import { onBoth, startMayfly, temporaryFolder, until } from '../support/servers';
import { filesIn, YEAR_2100_MS } from './support';

/** DUMP of the string "10". */
const TEN = '"\\x00\\xc0\\n\\x0c\\x00\\xa5\\xe9c\\x85\\xf4\\x84\\xfd\\xf2"';

onBoth('DUMP, RESTORE and MIGRATE', (start) => {
  test('RESTORE follows its options', async () => {
    await play(await (await start()).connect(), [
      ['DUMP k', null],
      [`RESTORE k 0 ${TEN}`, 'OK'],
      ['DUMP k', expect.stringMatching(/^\0\xc0\n.{10}$/s)],
      ['RESTORE k -1 junk', error('BUSYKEY')],
      ['RESTORE k -1 junk REPLACE', error('Invalid TTL value')],
      ['RESTORE k 0 junk REPLACE', error('version or checksum are wrong')],
      [`RESTORE k 0 ${TEN.replace('xf2', 'xf3')} REPLACE`, error('version or checksum are wrong')],
      ['RESTORE k 0 junk IDLETIME 1 FREQ 1', error('syntax error')],
      ['RESTORE k 0 junk IDLETIME', error('syntax error')],
      ['RESTORE k 0 junk IDLETIME -1', error('Invalid IDLETIME')],
      ['RESTORE k 0 junk FREQ 256', error('Invalid FREQ')],
      ['GET k', '10'],
      [`RESTORE k 100000 ${TEN} REPLACE IDLETIME 1000`, 'OK'],
      ['OBJECT IDLETIME k', between(1000, 1060)],
      ['PTTL k', between(40_000, 100_000)],
      [`RESTORE k ${YEAR_2100_MS} ${TEN} REPLACE ABSTTL`, 'OK'],
      ['PEXPIRETIME k', YEAR_2100_MS],
      [`RESTORE k 1 ${TEN} REPLACE ABSTTL`, 'OK'],
      ['EXISTS k', 0],
    ]);
  });

  test('MIGRATE deletes only what the target took', async () => {
    const [source, target] = await Promise.all([start(), start({ requirepass: 'secret' })]);
    const [from, to] = await Promise.all([source.connect(), target.connect()]);
    const migrate = `MIGRATE 127.0.0.1 ${target.port}`;
    await play(to, [['AUTH secret'], ['SELECT 1'], ['SET taken theirs']]);
    await play(from, [
      ['MSET a 1 b 2 taken ours'],
      ['EXPIRE a 1000'],
      [`${migrate} missing 1 30000`, 'NOKEY'],
      [`${migrate} a 1 30000 KEYS b`, error('must be set to the empty string')],
      [`${migrate} a 1 30000 AUTH2 default`, error('syntax error')],
      [`${migrate} a 1 30000 AUTH wrong`, error('Target instance replied with error: WRONGPASS')],
      [`${migrate} a 1 30000 COPY AUTH secret`, 'OK'],
      [`${migrate} "" 1 30000 AUTH2 default secret KEYS b missing taken`, error('BUSYKEY')],
      ['MGET a b taken', ['1', null, 'ours']],
      [`${migrate} taken 1 30000 REPLACE AUTH secret`, 'OK'],
      ['COMMAND GETKEYS MIGRATE host 1 "" 0 0 AUTH KEYS KEYS x y', ['x', 'y']],
    ]);
    await play(to, [
      ['MGET a b taken', ['1', '2', 'ours']],
      ['TTL a', between(900, 1000)],
    ]);
  });

  test('MIGRATE runs inside a transaction', async () => {
    const [source, target] = await Promise.all([start(), start()]);
    const migrate = ['MIGRATE', '127.0.0.1', target.port, 'k', 0, 30_000];
    const queued = [['SET', 'k', 1], migrate, ['INCRBY', 'k', 5], migrate, ['GET', 'k']];
    const replies = await (await source.connect()).pipeline([['MULTI'], ...queued, ['EXEC'], ['PING']]);
    expect(replies.slice(-2)).toEqual([['OK', 'OK', 5, error('BUSYKEY'), '5'], 'PONG']);
    expect(await (await target.connect()).call('GET', 'k')).toBe('1');
  });
});

describe('MIGRATE', () => {
  async function startPeer(onData) {
    const peer = createServer((socket) => socket.on('error', () => {}).on('data', () => onData(socket)));
    await once(peer.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void peer.close());
    return peer.address().port;
  }

  test.each([
    ['write', [], 'SET k new', 'OK'],
    ['transaction', [['MULTI'], ['SET k new']], 'EXEC', ['OK']],
  ])(
    'serves reads meanwhile, and lets no %s come between sending and deleting',
    async (_, before, line, reply) => {
      const asked = [];
      const port = await startPeer((socket) =>
        asked.push(socket) === 1 ? socket.write('+OK\r\n') : undefined,
      );
      const server = await startMayfly();
      const [mover, writer, reader] = await Promise.all([
        server.connect(),
        server.connect(),
        server.connect(),
      ]);
      await mover.call('SET', 'k', 'old');
      await play(writer, before);
      const moved = mover.call('MIGRATE', '127.0.0.1', port, 'k', 0, 30_000);
      await until(() => asked.length === 2);
      const { reads } = server.engine.stats;
      const written = writer.run(line);
      await until(() => server.engine.stats.reads > reads);
      expect(await reader.call('GET', 'k')).toBe('old');
      asked[1].write('+OK\r\n');
      expect([await moved, await written, await reader.call('GET', 'k')]).toEqual(['OK', reply, 'new']);
    },
  );

  test('inside a transaction lets nobody see half of that, which is logged as one', async () => {
    const asked = [];
    const port = await startPeer((socket) => asked.push(socket) === 1 && socket.write('+OK\r\n'));
    const settings = { dir: temporaryFolder(), appendonly: 'yes' };
    const server = await startMayfly(settings);
    const [mover, reader] = await Promise.all([server.connect(), server.connect()]);
    await play(mover, [
      ['MULTI'],
      ['SET k half'],
      [`MIGRATE 127.0.0.1 ${port} k 0 30000`],
      ['APPEND k whole'],
    ]);
    const done = mover.call('EXEC');
    await until(() => asked.length === 2);
    const { reads } = server.engine.stats;
    const read = reader.call('GET', 'k');
    await until(() => server.engine.stats.reads > reads);
    asked[1].write('+OK\r\n');
    expect([await done, await read]).toEqual([['OK', 'OK', 5], 'whole']);
    const log = filesIn(join(settings.dir, 'appendonlydir'))['appendonly.aof.1.incr.aof'];
    expect(log.match(/^[A-Z]+/gm)).toEqual(['MULTI', 'SELECT', 'SET', 'DEL', 'APPEND', 'EXEC']);
  });

  test('keeps a connection for the next call, to no more than 64 servers', async () => {
    const wire = await (await startMayfly()).connect();
    const sockets = new Set();
    const agree = (socket) => sockets.add(socket) && socket.write('+OK\r\n');
    const ports = await Promise.all(Array.from({ length: 70 }, () => startPeer(agree)));
    await wire.run('SET k v');
    await play(
      wire,
      ports.flatMap((port) => Array(2).fill([`MIGRATE 127.0.0.1 ${port} k 0 30000 COPY`, 'OK'])),
    );
    expect(sockets.size).toBe(ports.length);
    expect(await wire.info('migrate_cached_sockets')).toEqual(between(1, 64));
    await until(() => [...sockets][0].destroyed);
  });

  test('does not take a spare reply for the answer to a later call', async () => {
    const answers = ['+OK\r\n', '+OK\r\n+OK\r\n+OK\r\n', '-ERR no\r\n'];
    const migrate = `MIGRATE 127.0.0.1 ${await startPeer((socket) => socket.write(answers.shift()))}`;
    await play(await (await startMayfly()).connect(), [
      ['MSET a 1 b 2'],
      [`${migrate} a 0 30000`, 'OK'],
      [`${migrate} b 0 30000`, error('ERR no')],
      ['GET b', '2'],
    ]);
  });

  test.each([
    ['stays silent', () => {}],
    ['hangs up', (socket) => socket.destroy()],
    ['speaks another protocol', (socket) => socket.write('HTTP/1.1 400 Bad Request\r\n')],
  ])('keeps the key if the target %s', async (_, onData) => {
    await play(await (await startMayfly()).connect(), [
      ['SET k v'],
      [`MIGRATE 127.0.0.1 ${await startPeer(onData)} k 0 20`, error('IOERR')],
      ['APPEND k v', 2],
    ]);
  });
});
