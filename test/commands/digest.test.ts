import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Generator } from '../differential/generator';
import { error, play } from '../support/cases';
import { onBoth, startMayfly } from '../support/servers';

onBoth('DIGEST', (start) => {
  test('is XXH3 at every length up to a few of its rounds', async () => {
    const client = await (await start()).connect();
    const g = new Generator(1);
    const steps = Array.from({ length: 2200 }, () => [
      ['DIGEST', 'k'],
      ['APPEND', 'k', String.fromCharCode(g.pick(0, 255, g.int(0, 255), g.int(0, 255)))],
    ]);
    const replies = await client.pipeline([
      ['SET', 'k', ''],
      ...steps.flat(),
      ['SETRANGE', 'k', 99_999, 'x'],
      ['DIGEST', 'k'],
    ]);
    expect(createHash('sha1').update(replies.join()).digest('hex')).toBe(
      'ffeb6d67fc4ed2ea947e4cc166ba1c52ff311f90',
    );
  });
});

test('SET takes one condition, in any order', async () => {
  const client = await (await startMayfly()).connect();
  await play(client, [
    ['SET k v IFNE a NX', error('syntax')],
    ['SET k v IFEQ a XX', error('syntax')],
    ['SET k v IFDNE short GET', null],
    ['SET k w IFDNE short GET', error('exactly 16')],
    ['GET k', 'v'],
  ]);
});
