// Cases where Redis 8.0 is at fault, so they run on Mayfly alone.

import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

const MAX = 2n ** 63n - 1n;
const connect = async () => (await startMayfly()).connect();
const progressOf = async (wire) => (await wire.run('XINFO GROUPS s'))[0].slice(-4);

test('a group cannot have read more than was added', async () => {
  const wire = await connect();
  await play(wire, [['XADD s 1-0 f v'], ['XGROUP CREATE s g $ ENTRIESREAD 100']]);
  expect(await progressOf(wire)).toEqual(['entries-read', 1, 'lag', 0]);
  await play(wire, [['XADD s 2-0 f v'], ['XGROUP SETID s g $ ENTRIESREAD 100']]);
  expect(await progressOf(wire)).toEqual(['entries-read', 2, 'lag', 0]);
});

test('no order of commands makes a lag negative', async () => {
  const wire = await connect();
  const random = new Random(3);
  const small = () => random.below(12);
  let id = 0;
  const steps = [
    () => `XADD s ${++id}-0 f v`,
    () => `XDEL s ${id - small()}-0`,
    () => `XTRIM s MAXLEN ${small()}`,
    () => `XSETID s ${id}-0 ENTRIESADDED ${small()}`,
    () => `XGROUP SETID s g ${id - small()}-0 ENTRIESREAD ${small() * 2}`,
    () => 'XREADGROUP GROUP g c COUNT 2 STREAMS s >',
  ];
  await wire.run('XGROUP CREATE s g 0 MKSTREAM');
  for (let i = 0; i < 3000; i++) {
    await wire.run(steps[random.below(steps.length)]());
    expect((await progressOf(wire))[3] ?? 0).toBeGreaterThanOrEqual(0);
  }
});

test('no counter or deadline wraps at 64 bits', async () => {
  const wire = await connect();
  await play(wire, [
    ['XADD s 1-0 f v'],
    ['XGROUP CREATE s g 0'],
    [`XSETID s 1-0 ENTRIESADDED ${MAX}`],
    ['XADD s 2-0 f v', error('would overflow')],
    ['XLEN s', 1],
    [`XCLAIM s g c 0 1-0 FORCE RETRYCOUNT ${MAX}`],
    ['XCLAIM s g c 0 1-0'],
    ['XREADGROUP GROUP g c STREAMS s 0'],
    ['XPENDING s g - + 1', [['1-0', 'c', expect.any(Number), MAX]]],
  ]);
  expect(await wire.call('RESTORE', 'r', MAX, await wire.run('DUMP s'))).toEqual(
    error("invalid expire time in 'restore'"),
  );
});
