import { expect, test } from 'vitest';
import { Generator } from '../differential/generator';
import { range } from '../persistence/support';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

test.each(['no', 'yes'])(
  'BITRANGEINTARRAY lists offsets, with bitmap-default-roaring %s',
  async (setting) => {
    await play(await (await startMayfly({ 'bitmap-default-roaring': setting })).connect(), [
      ...[2, 6, 12, 23].map((offset) => [`SETBIT b ${offset} 1`]),
      ['BITRANGEINTARRAY b 0 -1', [2, 6, 12, 23]],
      ['BITRANGEINTARRAY b -2 99', [12, 23]],
      ['BITRANGEINTARRAY b 6 12 BIT', [6, 12]],
      ['BITRANGEINTARRAY b 20 99 ZEROS BIT', [20, 21, 22]],
      ['BITRANGEINTARRAY b 0 -1 LIMIT 1', [2, 6]],
      ['BITRANGEINTARRAY b 0 -1 LIMIT 3 BYTE LIMIT 1 BIT', [2]],
      ...['0 -1 LIMIT 0', '2 1', '3 9', '-8 -9'].map((words) => [`BITRANGEINTARRAY b ${words}`, []]),
      ['BITRANGEINTARRAY none 0 -1 ZEROS', []],
      ['SET empty ""'],
      ['BITRANGEINTARRAY empty 0 -1 ZEROS', []],
      ['BITRANGEINTARRAY none 0 x', error('not an integer')],
      ['BITRANGEINTARRAY none 0 1 LIMIT -1', error('out of range')],
      ['BITRANGEINTARRAY none 0 1 LIMIT', error('syntax error')],
      ['BITRANGEINTARRAY none 0 1 ONES', error('syntax error')],
      ['RPUSH list x'],
      ['BITRANGEINTARRAY list 0 1 LIMIT 0', error('WRONGTYPE')],
    ]);
  },
);

test.each([
  ['BIT', (last) => last + 1],
  ['BYTE', (last) => (last >> 3) + 1],
])('pages by the %s give each offset once', async (unit, startAfter) => {
  const g = new Generator(1);
  const bytes = Buffer.from(range(200, () => g.pick(0, 0, g.int(0, 255))));
  const wire = await (await startMayfly()).connect();
  await wire.call('SET', 'b', bytes);
  const offsets = [];
  for (let before = -1; offsets.length > before; ) {
    before = offsets.length;
    offsets.push(
      ...(await wire.call(
        'BITRANGEINTARRAY',
        'b',
        before ? startAfter(offsets.at(-1)) : 0,
        -1,
        unit,
        'LIMIT',
        5,
      )),
    );
  }
  expect(offsets).toEqual(range(1600, (i) => i).filter((i) => bytes[i >> 3] & (0x80 >> (i & 7))));
});
