import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';
import { encode } from '../support/wire';

/** A server with a client for watching it, and a way to start clients that block. */
async function scene(server) {
  const main = await server.connect();
  const untilBlocked = (count) => until(async () => Number(await main.info('blocked_clients')) === count);
  const block = async (...commands) => {
    const before = Number(await main.info('blocked_clients'));
    const wire = await server.connect();
    wire.socket.write(Buffer.concat(commands.map((it) => encode(Array.isArray(it) ? it : it.split(' ')))));
    await untilBlocked(before + 1);
    return wire;
  };
  return { main, block, untilBlocked };
}

onBoth('blocking', (start) => {
  test('serves clients in the order that they came, across commands', async () => {
    const { main, block } = await scene(await start());
    const first = await block('BRPOP other jobs 0');
    const second = await block('BLMPOP 0 1 jobs LEFT COUNT 2');
    const third = await block('BLMOVE jobs done LEFT LEFT 0');
    const fourth = await block('BLPOP jobs jobs 0');
    expect(await main.run('RPUSH jobs a b c d')).toBe(4);
    expect(await first.next()).toEqual(['jobs', 'd']);
    expect(await second.next()).toEqual(['jobs', ['a', 'b']]);
    expect(await third.next()).toBe('c');
    await main.run('RPUSH jobs e f');
    expect(await fourth.next()).toEqual(['jobs', 'e']);
    expect(await main.run('LRANGE jobs 0 -1')).toEqual(['f']);
  });

  test('loses no element to a client that has gone', async () => {
    const { main, block, untilBlocked } = await scene(await start());
    const [dropped, ended] = [await block('BLPOP jobs 0'), await block('BLPOP jobs 0', 'PING')];
    const staying = await block('BLPOP jobs 0');
    dropped.close();
    ended.socket.end();
    await untilBlocked(1);
    await main.run('RPUSH jobs a b');
    expect(await staying.next()).toEqual(['jobs', 'a']);
    expect(await main.run('LRANGE jobs 0 -1')).toEqual(['b']);
  });

  test('keeps a pipeline of many reads waiting behind a blocked command, and in order', async () => {
    const { main, block } = await scene(await start());
    const pushes = Array.from({ length: 3000 }, (_, i) => ['RPUSH', 'log', String(i).padEnd(200)]);
    const wire = await block('BLPOP jobs 0', ...pushes, 'BLPOP jobs 0', 'LINDEX log -1');
    expect(await main.run('EXISTS log')).toBe(0);
    await main.run('RPUSH jobs a');
    expect(await wire.next()).toEqual(['jobs', 'a']);
    for (let i = 1; i <= pushes.length; i++) expect(await wire.next()).toBe(i);
    await main.run('RPUSH jobs b');
    expect([await wire.next(), await wire.next()]).toEqual([['jobs', 'b'], pushes.at(-1)[2]]);
  });

  test('notices a client that leaves with a long pipeline waiting', async () => {
    const { main, block, untilBlocked } = await scene(await start());
    const wire = await block('BLPOP jobs 0', ...Array(20).fill(['ECHO', 'x'.repeat(100_000)]));
    wire.socket.end();
    await untilBlocked(0);
    await main.run('RPUSH jobs a');
    expect(await main.run('LLEN jobs')).toBe(1);
  });

  test('serves nobody from the middle of a transaction', async () => {
    const { main, block } = await scene(await start());
    const wire = await block('BLPOP jobs 0');
    await main.pipeline([['MULTI'], ['RPUSH', 'jobs', 'gone'], ['DEL', 'jobs'], ['EXEC']]);
    await main.pipeline([['MULTI'], ['LPUSH', 'jobs', 'a'], ['LPUSH', 'jobs', 'b'], ['EXEC']]);
    expect(await wire.next()).toEqual(['jobs', 'b']);
  });

  test('follows a chain of moves, and leaves the element when the destination is no list', async () => {
    const { main, block } = await scene(await start());
    await main.run('SET text x');
    const refused = await block('BRPOPLPUSH c text 0');
    const movers = [await block('BRPOPLPUSH b c 0'), await block('BRPOPLPUSH a b 0')];
    await main.run('RPUSH a job');
    for (const mover of movers) expect(await mover.next()).toBe('job');
    expect(await refused.next()).toEqual(error('WRONGTYPE'));
    expect(await main.run('LRANGE c 0 -1')).toEqual(['job']);
  });

  test.each([
    ['SWAPDB', ['SELECT 1', 'RPUSH jobs 1', 'SWAPDB 0 1']],
    ['MOVE', ['SELECT 1', 'RPUSH jobs 1', 'MOVE jobs 0']],
    ['RENAME', ['RPUSH new 1', 'RENAME new jobs']],
    ['COPY', ['RPUSH new 1', 'COPY new jobs']],
    ['SORT', ['SADD new 1', 'SORT new STORE jobs']],
    ['a push after a flush and a value of another type', ['SET jobs x', 'FLUSHALL', 'RPUSH jobs 1']],
  ])('is woken by %s', async (_, lines) => {
    const { main, block } = await scene(await start());
    const wire = await block('BLPOP jobs 0');
    for (const line of lines) await main.run(line);
    expect(await wire.next()).toEqual(['jobs', '1']);
  });

  test('ends on CLIENT UNBLOCK, as a timeout or with an error', async () => {
    const { main, block } = await scene(await start());
    const [quiet, loud] = [
      await block('CLIENT ID', 'BLPOP jobs 0'),
      await block('CLIENT ID', 'BLPOP jobs 0'),
    ];
    await main.call('CLIENT', 'UNBLOCK', await quiet.next());
    await main.call('CLIENT', 'UNBLOCK', await loud.next(), 'ERROR');
    expect([await quiet.next(), await loud.next()]).toEqual([null, error('UNBLOCKED')]);
  });

  test('times out with a nil array', async () => {
    const wire = await (await start()).connect();
    for (const line of ['BLPOP a 0.001', 'BLMOVE a b LEFT LEFT 0.001', 'BLMPOP 0.001 1 a LEFT']) {
      expect(await wire.frame(...line.split(' ')), line).toEqual({ type: '*', value: null });
    }
  });
});

describe('blocking on the manual clock', () => {
  test.each([
    ['0.007', 7],
    ['1.5', 1500],
    ['0.0001', 1],
    ['3000000', 3e9],
  ])('a timeout of %s s ends after %i ms and no sooner', async (seconds, ms) => {
    const clock = new ManualClock(1000);
    const { main, block } = await scene(await startMayfly({}, { clock }));
    const wire = await block(`BLPOP jobs ${seconds}`, 'PING');
    clock.set(1000 + ms - 1);
    expect(await main.info('blocked_clients')).toBe('1');
    clock.set(1000 + ms);
    expect([await wire.next(), await wire.next()]).toEqual([null, 'PONG']);
  });

  test('the timeout of a served command does not end the next wait', async () => {
    const clock = new ManualClock(0);
    const { main, block, untilBlocked } = await scene(await startMayfly({}, { clock }));
    const wire = await block('BLPOP jobs 1', 'BLPOP jobs 0');
    await main.run('RPUSH jobs a');
    await wire.next();
    await untilBlocked(1);
    clock.set(1e9);
    await main.run('RPUSH jobs b');
    expect(await wire.next()).toEqual(['jobs', 'b']);
  });
});
