import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';

/** Two servers, and a way between them that holds back the target's replies until it is opened. */
async function startPair(settings = {}) {
  const clock = new ManualClock(1_800_000_000_000);
  const [source, target] = await Promise.all([
    startMayfly(settings, { clock }),
    startMayfly(settings, { clock }),
  ]);
  const gate = new EventTarget();
  const opened = once(gate, 'open');
  const proxy = createServer((near) => {
    const far = connect(target.port, '127.0.0.1');
    for (const socket of [near, far])
      socket.on('error', () => {}).on('close', () => [near, far].map((it) => it.destroy()));
    near.pipe(far);
    let isSelected = false;
    far.on('data', async (reply) => {
      if (isSelected) await opened;
      isSelected = true;
      near.write(reply);
    });
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const [here, there] = await Promise.all([source.connect(), target.connect()]);
  /** Resolves once the target has the key, with the reply that is still to come. */
  const migrate = async (key) => {
    const reply = (await source.connect()).call('MIGRATE', '127.0.0.1', proxy.address().port, key, 0, 30_000);
    await until(() => there.call('EXISTS', key));
    return { reply };
  };
  return { source, clock, here, there, migrate, open: () => gate.dispatchEvent(new Event('open')) };
}

test('MIGRATE holds up neither writes to other keys nor another MIGRATE', async () => {
  const { here, there, migrate, open } = await startPair();
  await here.run('MSET a 1 b 2');
  const moves = [await migrate('a'), await migrate('b')];
  await play(here, [
    ['SET other v', 'OK'],
    [`EVAL "return redis.call('INCR', KEYS[1])" 1 n`, 1],
  ]);
  open();
  expect(await Promise.all(moves.map(({ reply }) => reply))).toEqual(['OK', 'OK']);
  expect([await here.run('MGET a b'), await there.run('MGET a b')]).toEqual([
    [null, null],
    ['1', '2'],
  ]);
});

test.each([
  ["'APPEND', 'k', '+new'", 'old+new'],
  ["'DEL', 'k'", null],
])('the target gets what a script does meanwhile to a key that it does not name: %s', async (call, value) => {
  const { here, there, migrate, open } = await startPair();
  await here.run('SET k old');
  const { reply } = await migrate('k');
  await here.call('EVAL', `return redis.call(${call})`, 0);
  open();
  expect([await reply, await here.run('GET k'), await there.run('GET k')]).toEqual(['OK', null, value]);
  expect(await here.run('SET k again')).toBe('OK');
});

test('what comes due on the way expires at the target alone, and other keys on time', async () => {
  const { clock, here, there, migrate, open } = await startPair({ 'expiry-stream': 'expired' });
  await play(here, [['SET key v PX 10'], ['HSETEX hash PX 10 FIELDS 1 f v'], ['SET stays v PX 20']]);
  const moves = [await migrate('key'), await migrate('hash')];
  while (clock.stepToward(1_800_000_000_020));
  const expiredAt = async (wire) =>
    (await wire.run('XRANGE expired - +')).map(([, words]) => words[1]).sort();
  await until(async () => (await expiredAt(here)).length > 0 && (await expiredAt(there)).length === 2);
  open();
  await Promise.all(moves.map(({ reply }) => reply));
  expect([await expiredAt(here), await expiredAt(there)]).toEqual([['stays'], ['hash', 'key']]);
});

test('a key that the target refuses keeps its deadlines, and expires here', async () => {
  const { source, clock, here, there, migrate, open } = await startPair();
  await play(here, [['HSET k stays v'], ['HSETEX k PX 10 FIELDS 1 f v'], ['PEXPIRE k 20']]);
  await there.run('SET k theirs');
  const { reply } = await migrate('k');
  open();
  expect(await reply).toEqual(error('BUSYKEY'));
  const { stats } = source.engine.keyspace;
  while (clock.stepToward(1_800_000_000_020));
  await until(() => stats.sweptMembers === 1 && stats.sweptKeys === 1);
});
