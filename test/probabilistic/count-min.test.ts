import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { murmur32 } from '../../src/types/probabilistic/shared/murmur32';
import { range, runAll } from '../persistence/support';
import { error } from '../support/cases';
import { named, payloadOf, scripts, start, sum } from './support';

const OVERFLOW = { error: 'CMS: INCRBY overflow' };
const UNDERFLOW = { error: 'CMS: INCRBY underflow' };
const INT64_MAX = 2n ** 63n - 1n;

scripts({
  'counts go up and down': [
    ['CMS.INITBYDIM m 100 4', 'OK'],
    ['CMS.INCRBY m a 5 b 2 a -1', [5, 2, 4]],
    ['CMS.INCRBY m a -5 b 1', [UNDERFLOW, 3]],
    ['CMS.INCRBY m a -5', UNDERFLOW],
    ['CMS.INCRBY m a 1 b x', error('Cannot parse number')],
    ['CMS.INCRBY m a -9223372036854775808', error('invalid increment')],
    ['CMS.QUERY m a b c', [4, 3, 0]],
    ['CMS.INFO m', ['width', 100, 'depth', 4, 'count', 7]],
    ['TYPE m', 'CMSk-TYPE'],
  ],
  'the size follows from the errors': [
    ['CMS.INITBYPROB m 0.003 0.125', 'OK'],
    ['CMS.INFO m', ['width', 667, 'depth', 3, 'count', 0]],
    ['CMS.INITBYPROB small 0.5 0.01 cell_size 2', 'OK'],
    ['CMS.INFO small', ['width', 4, 'depth', 7, 'count', 0, 'cell_size', 2]],
  ],
  'a cell of the usual size stops at its limit': [
    ['CMS.INITBYDIM m 10 2'],
    ['CMS.INCRBY m a 4294967290 a 10', [4294967290, OVERFLOW]],
    ['CMS.QUERY m a', [4294967295]],
  ],
  'bad options make nothing': [
    ['CMS.INITBYDIM m 0 1', error('invalid width')],
    ['CMS.INITBYDIM m 1152921504606846976 1', error('Insufficient memory')],
    ['CMS.INITBYDIM m 4000000000 60000', error('Insufficient memory')],
    ['CMS.INITBYDIM m 1 1000000000', error('Insufficient memory')],
    ['CMS.INITBYDIM m 9223372036854775807 2', error('invalid init arguments')],
    ['CMS.INITBYDIM m 1 1 CELL_SIZE 3', error('CELL_SIZE must be 1, 2, 4 or 8')],
    ['CMS.INITBYDIM m 1 1 CELLS 1', error('unknown argument')],
    ['CMS.INITBYPROB m 0.1 1', error('invalid prob value')],
    ['CMS.INITBYPROB m 0.1 1e-300', error('invalid init arguments')],
    ['CMS.QUERY m a', error('CMS: key does not exist')],
    ['DBSIZE', 0],
  ],
  'a merge replaces the destination, which may be a source': [
    ['CMS.INITBYDIM a 50 3'],
    ['CMS.INITBYDIM b 50 3'],
    ['CMS.INCRBY a x 5 y 1'],
    ['CMS.INCRBY b x 2'],
    ['EXPIRE a 1000'],
    ['CMS.MERGE a 3 a b a WEIGHTS 2 -1 1', 'OK'],
    ['CMS.QUERY a x y', [13, 3]],
    ['CMS.MERGE a 2 a b WEIGHTS 1 -7', error('MERGE overflow')],
    ['CMS.MERGE a 1 b WEIGHTS 4294967295', error('MERGE overflow')],
    ['CMS.INFO a', ['width', 50, 'depth', 3, 'count', 16]],
    ['CMS.MERGE b 1 a', 'OK'],
    ['CMS.QUERY b x y', [13, 3]],
    ['PERSIST a', 1],
  ],
  'a merge needs sketches of one shape': [
    ['CMS.INITBYDIM a 50 3'],
    ['CMS.INITBYDIM b 50 4'],
    ['CMS.INITBYDIM c 50 3 CELL_SIZE 1'],
    ['CMS.MERGE a 1 b', error('width/depth is not equal')],
    ['CMS.MERGE a 1 c', error('cell size is not equal')],
    ['CMS.MERGE a 1000000000000 b', error('wrong number of keys')],
    ['CMS.MERGE a 1 a WEIGHTS 1 2', error('wrong number of keys/weights')],
    ['COMMAND GETKEYS CMS.MERGE a 2 b c WEIGHTS 1 2', ['a', 'b', 'c']],
  ],
});

test.each([
  [1, 255],
  [2, 65_535],
  [8, INT64_MAX],
])('a cell of %i bytes holds %s, and refuses more', async (size, max) => {
  const { wire } = await start();
  await wire.call('CMS.INITBYDIM', 'm', 9, 3, 'CELL_SIZE', size);
  expect(await wire.call('CMS.INCRBY', 'm', 'a', max, 'a', 1)).toEqual([max, OVERFLOW]);
  await runAll(wire, [
    ['CMS.MERGE', 'm', 1, 'm'],
    ['DEBUG', 'RELOAD'],
  ]);
  expect(await wire.run('CMS.MERGE m 2 m m')).toEqual(error('MERGE overflow'));
  expect(await wire.run('CMS.QUERY m a')).toEqual([max]);
});

test('a count is never too low, and seldom too high by more than was asked', async () => {
  const { wire } = await start();
  const random = new Random(1);
  const items = named('item:', 3000);
  const counts = items.map(() => Math.ceil(1 / (0.001 + random.fraction())));
  await runAll(wire, [
    ['CMS.INITBYPROB', 'm', 0.005, 0.05],
    ['CMS.INCRBY', 'm', ...items.flatMap((item, i) => [item, counts[i]])],
  ]);
  const excesses = (await wire.call('CMS.QUERY', 'm', ...items)).map((count, i) => count - counts[i]);
  const bound = 0.005 * sum(counts);
  expect(Math.min(...excesses)).toBeGreaterThanOrEqual(0);
  expect(excesses.filter((excess) => excess > bound).length).toBeLessThan(0.05 * items.length);
});

test("the hash has MurmurHash2's published check value", () => {
  const hashes = Buffer.alloc(1024);
  const bytes = Slice.of(Buffer.from(range(256, (i) => i)));
  for (let i = 0; i < 256; i++) hashes.writeInt32LE(murmur32(bytes.part(0, i), 256 - i), 4 * i);
  expect(murmur32(Slice.of(hashes), 0)).toBe(0x27864c1e);
});

test('a record has its rows end to end, and states any other size of cell', async () => {
  const { wire } = await start({ rdbcompression: 'no' });
  const cells = new Uint32Array(10);
  for (const row of [0, 1]) cells[5 * row + ((murmur32(Slice.of('a'), row) >>> 0) % 5)] = 7;
  const usual = payloadOf('CMSk-TYPE', 0, [5, 2, 7, Buffer.from(cells.buffer)]);
  await runAll(wire, [
    ['RESTORE', 'usual', 0, usual],
    ['RESTORE', 'small', 0, payloadOf('CMSk-TYPE', 1, [5, 2, 7, 1, Buffer.from([...cells])])],
  ]);
  expect([await wire.run('CMS.QUERY usual a'), await wire.run('CMS.QUERY small a')]).toEqual([[7], [7]]);
  expect(await wire.run('DUMP usual')).toBe(usual.toString('latin1'));
  const tooHigh = payloadOf('CMSk-TYPE', 1, [1, 1, 0, 8, Buffer.alloc(8, 0xff)]);
  expect(await wire.call('RESTORE', 'high', 0, tooHigh)).toEqual(error('Bad data format'));
});
