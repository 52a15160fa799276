import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../persistence/support';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

const KEYS = ['a', 'b', 'c', 'd', 'e'];

/** A run of members, which may be integers, and may be enough for several steps of a count. */
const run = fc.record({
  prefix: fc.constantFrom('', 'm'),
  from: fc.nat(40),
  size: fc.constantFrom(0, 1, 5, 30, 700),
});

test('each count is the size of the result, up to the limit', async () => {
  const wire = await (await startMayfly()).connect();
  const request = fc.tuple(fc.array(fc.constantFrom(...KEYS), { minLength: 1, maxLength: 6 }), fc.nat(900));
  const runs = fc.array(run, { minLength: KEYS.length, maxLength: KEYS.length });
  const property = fc.asyncProperty(runs, request, async (sets, [keys, limit]) => {
    await wire.call('FLUSHALL');
    for (const [i, { prefix, from, size }] of sets.entries()) {
      await wire.call('SADD', KEYS[i], ...range(size, (it) => `${prefix}${from + it}`));
    }
    for (const name of ['SUNION', 'SDIFF', 'SINTER']) {
      const { length } = await wire.call(name, ...keys);
      expect(await wire.call(`${name}CARD`, keys.length, ...keys)).toBe(length);
      const limited = await wire.call(`${name}CARD`, keys.length, ...keys, 'LIMIT', limit);
      expect(limited).toBe(Math.min(length, limit || Infinity));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test("APPROX gives a HyperLogLog's estimate", async () => {
  const wire = await (await startMayfly()).connect();
  const [names, integers] = [range(20_000, (i) => `m${i}`), range(300, String)];
  await wire.pipeline([
    ['SADD', 'a', ...names],
    ['SADD', 'b', ...integers],
    ['PFADD', 'all', ...names, ...integers],
  ]);
  const estimate = await wire.run('PFCOUNT all');
  expect(estimate).not.toBe(20_300);
  await play(wire, [
    ['SUNIONCARD 4 a b a missing APPROX', estimate],
    ['SUNIONCARD 2 a b LIMIT 5000 APPROX', 5000],
    ['SUNIONCARD 1 missing APPROX', 0],
  ]);
});

test('bad requests are refused', async () => {
  await play(await (await startMayfly()).connect(), [
    ['SET text v'],
    ['SUNIONCARD 0 a', error('numkeys should be greater than 0')],
    ['SUNIONCARD 2 a', error("Number of keys can't be greater than number of args")],
    ['SUNIONCARD 1 a LIMIT -1', error("LIMIT can't be negative")],
    ['SUNIONCARD 1 a LIMIT', error('syntax error')],
    ['SDIFFCARD 1 a APPROX', error('syntax error')],
    ['SDIFFCARD 2 a text', error('WRONGTYPE')],
    ['COMMAND GETKEYS SUNIONCARD 2 a b APPROX', ['a', 'b']],
  ]);
});
