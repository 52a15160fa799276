import { describe, expect, test, vi } from 'vitest';
import { SystemClock } from '../../src/base/time/clock';
import { scripting } from '../../src/features/scripting';
import { startMayfly } from '../support/servers';

const COMPILE_MS = 60_000;
const TTL_MS = 100 * COMPILE_MS;
const BODY = `redis.call('set', 'k', 1, 'px', ${TTL_MS})`;

/** On its clock, no time passes except in compiling. */
async function slowToCompile() {
  let spentMs = 0;
  const [clock, startedAt] = [new SystemClock(), Date.now()];
  const { elapsedMs } = clock;
  clock.now = () => startedAt + spentMs;
  clock.elapsedMs = () => elapsedMs() + spentMs;
  const { server, connect } = await startMayfly({}, { clock });
  const { interpreter } = server.modules.stateOf(scripting).get().runner;
  for (const name of ['compileScript', 'loadLibrary']) {
    const compile = interpreter[name].bind(interpreter);
    vi.spyOn(interpreter, name).mockImplementation((...args) => {
      spentMs += COMPILE_MS;
      return compile(...args);
    });
  }
  const wire = await connect();
  return { wire, digest: await wire.call('SCRIPT', 'LOAD', BODY), compiled: interpreter.compileScript };
}

describe('the time that a script takes to compile', () => {
  test.each([
    ['EVAL', () => [['EVAL', `${BODY} return 1`, 0]]],
    ['EVALSHA', (digest) => [['EVALSHA', digest, 0]]],
    ['EVALSHA in MULTI', (digest) => [['MULTI'], ['EVALSHA', digest, 0], ['EXEC']]],
    [
      'FCALL',
      () => [
        ['FUNCTION', 'LOAD', `#!lua name=l\nredis.register_function('f', function() ${BODY} end)`],
        ['FCALL', 'f', 0],
      ],
    ],
  ])('does not come off the TTLs of %s', async (_, requests) => {
    const { wire, digest } = await slowToCompile();
    await wire.pipeline(requests(digest));
    expect(await wire.run('PTTL k')).toBe(TTL_MS);
  });

  test('does not pass inside a transaction', async () => {
    const { wire } = await slowToCompile();
    const ttl = ['PTTL', 'brief'];
    const replies = await wire.pipeline([
      ['MULTI'],
      ['SET', 'brief', 1, 'PX', 5],
      ['EVAL', 'return 1', 0],
      ttl,
      ['EXEC'],
    ]);
    expect(replies.at(-1)).toEqual(['OK', 1, 5]);
  });

  test('is spent once, at its first run', async () => {
    const { wire, digest, compiled } = await slowToCompile();
    expect(compiled).toHaveBeenCalledTimes(0);
    await wire.pipeline([
      ['EVALSHA', digest, 0],
      ['SCRIPT', 'LOAD', BODY],
      ['EVAL', BODY, 0],
    ]);
    expect(compiled).toHaveBeenCalledTimes(1);
  });
});
