// Whatever a connection has become, its scripts are held to the same guards as its commands.

import { describe, expect, test } from 'vitest';
import { error } from '../support/cases';
import { startMayfly, until } from '../support/servers';

const WRITE = "return redis.call('set', ARGV[1], 1)";
const LIBRARY = `#!lua name=l\nredis.register_function('write', function(_, ARGV) ${WRITE} end)`;

/** What makes each kind of caller. */
const CALLERS = {
  normal: [],
  'after PSYNC': [['PSYNC', '?', -1]],
  'after SYNC': [['SYNC']],
  monitor: [['MONITOR']],
  subscriber: [
    ['HELLO', 3],
    ['SUBSCRIBE', 'news'],
  ],
  muted: [['CLIENT', 'REPLY', 'OFF']],
};

/** Those that can count on writing while no guard is in the way. */
const WRITERS = ['normal', 'subscriber', 'muted'];

const inMulti = (make) => (key) => [['MULTI'], ...make(key), ['EXEC']];
const directly = (key) => [['SET', key, 1]];
const byScript = (key) => [['EVAL', WRITE, 0, key]];
const byFunction = (key) => [['FCALL', 'write', 0, key]];
const WAYS = [directly, byScript, byFunction].flatMap((way) => [way, inMulti(way)]);

/** What puts each guard in the way of a write to `other`. */
const GUARDS = {
  'a key pattern': 'ACL SETUSER app resetkeys ~app:*',
  'a command rule': 'ACL SETUSER app -set',
  maxmemory: 'CONFIG SET maxmemory 1',
  'min-replicas-to-write': 'CONFIG SET min-replicas-to-write 5',
};

async function connectAs(caller, settings = {}) {
  const { connect, engine } = await startMayfly(settings);
  const [admin, wire] = [await connect(), await connect()];
  await admin.run('ACL SETUSER app on nopass +@all ~* &*');
  await admin.call('FUNCTION', 'LOAD', LIBRARY);
  await admin.run('SET some data');
  await wire.run('AUTH app any');
  // What comes back need not be frames.
  wire.socket.removeAllListeners('data').resume();
  let rounds = 0;
  const send = async (requests) => {
    const name = `round${++rounds}`;
    for (const words of [...requests, ['CLIENT', 'SETNAME', name]]) wire.send(...words);
    await until(() => [...engine.clients.values()].some((client) => client.name === name));
  };
  await send(CALLERS[caller]);
  return { admin, wire, send };
}

describe.each(Object.keys(CALLERS))('a caller that is %s', (caller) => {
  test.each(Object.keys(GUARDS))('cannot write past %s', async (guard) => {
    const { admin, send } = await connectAs(caller);
    for (const [i, way] of WRITERS.includes(caller) ? WAYS.entries() : []) {
      await send(way(`free${i}`));
      expect(await admin.call('EXISTS', `free${i}`)).toBe(1);
    }
    expect(await admin.run(GUARDS[guard])).toBe('OK');
    for (const way of WAYS) {
      await send(way('other'));
      expect(await admin.run('EXISTS other'), way('other').join(' ')).toBe(0);
    }
  });

  test('cannot hold up the server with an endless script', async () => {
    const { admin, wire } = await connectAs(caller, { 'busy-reply-threshold': 5 });
    wire.send('EVAL', 'while true do end', 0);
    await until(async () => (await admin.run('SCRIPT KILL')) === 'OK');
    await until(async () => (await admin.run('PING')) === 'PONG');
  });

  test("cannot load a library as if it were the server's own", async () => {
    const { admin, send } = await connectAs(caller);
    await send([['FUNCTION', 'LOAD', "#!lua name=slip\nredis.register_function\n('slip', function() end)"]]);
    expect(await admin.run('FCALL slip 0')).toEqual(error('Function not found'));
  });
});

describe.each(['log', 'primary'])('a stream from the %s', (kind) => {
  async function replaying() {
    const { engine, connect } = await startMayfly();
    const wire = await connect();
    const id = await wire.run('CLIENT ID');
    await wire.call('FUNCTION', 'LOAD', LIBRARY);
    await wire.run('ACL SETUSER default -set');
    engine.clients.get(id).kind = kind;
    return { wire, engine };
  }

  test('passes every guard', async () => {
    const { wire, engine } = await replaying();
    engine.config.set('min-replicas-to-write', 5);
    engine.config.set('maxmemory', 1);
    for (const [i, way] of WAYS.entries()) {
      await wire.pipeline(way(i));
      expect(await wire.call('GET', i)).toBe('1');
    }
  });

  test('loads a library however long that takes', async () => {
    const { wire, engine } = await replaying();
    let elapsedMs = engine.clock.elapsedMs();
    engine.clock.elapsedMs = () => (elapsedMs += 100);
    const slow = "#!lua name=slow\nfor i = 1, 1e5 do end redis.register_function('f', function() end)";
    expect(await wire.call('FUNCTION', 'LOAD', slow)).toBe('slow');
  });
});
