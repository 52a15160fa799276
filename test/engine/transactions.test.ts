import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { cases, error, play } from '../support/cases';
import { onBoth, startMayfly } from '../support/servers';

const execPing = async (wire) => (await wire.pipeline([['MULTI'], ['PING'], ['EXEC']]))[2];

cases('transactions', {
  'a command that fails does not stop the others': [
    ['MULTI', 'OK'],
    ['SET a x', 'QUEUED'],
    ['INCR a', 'QUEUED'],
    ['BLPOP none 0', 'QUEUED'],
    ['GET a', 'QUEUED'],
    ['EXEC', ['OK', error('not an integer'), null, 'x']],
  ],
  'a command that is refused calls all of them off': [
    ['MULTI'],
    ['SET a 1'],
    ['GET', error('wrong number of arguments')],
    ['EXEC', error('EXECABORT')],
    ['EXISTS a', 0],
    ['EXEC', error('EXEC without MULTI')],
  ],
  'DISCARD and RESET drop the queue and the watches': [
    ...['DISCARD', 'RESET'].flatMap((ending) => [
      ['WATCH w'],
      ['INCR w'],
      ['MULTI'],
      ['SET a 1'],
      [ending],
      ['MULTI'],
      ['GET a'],
      ['EXEC', [null]],
    ]),
  ],
});

onBoth('WATCH', (start) => {
  test('is broken by exactly the commands that change the key', async () => {
    const server = await start();
    const [watcher, other] = [await server.connect(), await server.connect()];
    for (const [setup, line, breaks] of [
      ['SET k 1', 'SET k 1', true],
      ['SET k 1', 'EXPIRE k 100', true],
      ['SET k 1', 'RENAME k j', true],
      ['SET k 1', 'FLUSHALL', true],
      ['SET k 1', 'SWAPDB 0 1', true],
      ['PFADD k a', 'PFCOUNT k', true],
      ['RPUSH k a', 'LTRIM k 0 -1', true],
      ['RPUSH j 1', 'SORT j STORE k', true],
      ['RPUSH j 1', 'LMOVE j k LEFT LEFT', true],
      ['SET j 1', 'FLUSHALL', false],
      ['SET j 1', 'SWAPDB 0 1', false],
      ['SET j 1', 'DEL k', false],
      ['SET k 1', 'SETNX k 2', false],
      ['SADD k a', 'SADD k a', false],
      ['RPUSH k a', 'LPOP k 0', false],
      ['SETBIT k 1 1', 'SETBIT k 1 1', false],
    ]) {
      await play(watcher, [['FLUSHALL'], [setup], ['WATCH k']]);
      await other.run(line);
      expect(await execPing(watcher), `${setup}; ${line}`).toEqual(breaks ? null : ['PONG']);
    }
  });

  test('is not broken by a key that had expired before', async () => {
    const wire = await (await start()).connect();
    await play(wire, [['DEBUG SET-ACTIVE-EXPIRE 0'], ['SET k 1 PX 1']]);
    await sleep(5);
    await play(wire, [['WATCH k'], ['GET k', null]]);
    expect(await execPing(wire)).toEqual(['PONG']);
  });
});

describe.each([1, 0])('WATCH with active expiry set to %i', (active) => {
  const startAtZero = async () => {
    const clock = new ManualClock(0);
    const wire = await (await startMayfly({}, { clock })).connect();
    await wire.call('DEBUG', 'SET-ACTIVE-EXPIRE', active);
    return { clock, wire };
  };

  test('is broken once the key is due', async () => {
    const { clock, wire } = await startAtZero();
    await play(wire, [['SET k v PX 100'], ['WATCH k']]);
    clock.set(99);
    expect(await execPing(wire)).toEqual(['PONG']);
    await wire.run('WATCH k');
    clock.set(100);
    expect(await execPing(wire)).toBeNull();
  });

  test('is broken when one field of several is removed for being due', async () => {
    const { clock, wire } = await startAtZero();
    await play(wire, [['HSET k f 1 g 2'], ['HPEXPIRE k 100 FIELDS 1 f'], ['WATCH k']]);
    clock.set(100);
    // As in Redis, it is the removal that counts, and without active expiry that takes a look at the field.
    if (!active) expect(await wire.run('HGET k f')).toBeNull();
    expect(await execPing(wire)).toBeNull();
  });
});

test("transactions that overlap keep their own commands' words", async () => {
  const { connect } = await startMayfly();
  const wires = [await connect(), await connect(), await connect()];
  for (const size of [10, 1500, 5000, 10]) {
    const words = wires.map((_, i) => `${i}`.repeat(size));
    for (const [i, wire] of wires.entries()) await wire.pipeline([['MULTI'], ['ECHO', words[i]]]);
    for (const [i, wire] of wires.entries()) await wire.call('ECHO', `${words[i]}!`);
    for (const [i, wire] of wires.entries())
      expect(await wire.call('EXEC')).toEqual([words[i], `${words[i]}!`]);
  }
});
