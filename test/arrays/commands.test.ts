// Redis 8.6 has no arrays, so these run on Mayfly alone.

import { expect, test } from 'vitest';
import { error, play } from '../support/cases';
import { startMayfly } from '../support/servers';

const LAST = '18446744073709551614';
const LIMIT = '18446744073709551615';

test.each(
  Object.entries({
    'a gap is nil in a range, and left out of a scan': [
      ['ARSET a 1 x y', 2],
      ['ARMSET a 2 z 5 ""', 1],
      ['ARGET a 5', ''],
      ['ARMGET a 2 0', ['z', null]],
      ['ARGETRANGE a 3 0', [null, 'z', 'x', null]],
      ['ARGETRANGE none 0 1', [null, null]],
      [
        `ARSCAN a ${LAST} 0 LIMIT 2`,
        [
          [5, ''],
          [2, 'z'],
        ],
      ],
      ['ARLEN a', 6],
      ['ARCOUNT a', 3],
      ['TYPE a', 'array'],
      ['OBJECT ENCODING a', 'sliced-array'],
      ['SCAN 0 TYPE array', ['0', ['a']]],
      ['ARDEL a 1 1 3', 1],
      [`ARDELRANGE a 2 2 ${LAST} 0`, 2],
      ['EXISTS a', 0],
    ],
    'an index is read as C reads it, but is never negative': [
      ['ARMSET a 007 x +8 y " 9" z -0 w', 4],
      ['ARGREP a - + GLOB ?', [0, 7, 8, 9]],
      ...['-1', '-01', '1.0', '""', '"1 "', LIMIT].map((index) => [
        `ARGET a ${index}`,
        error('invalid array index'),
      ]),
      ['ARMSET b 0 x no y', error('invalid array index')],
      [`ARSET b ${LAST} x y`, error('array index overflow')],
      ['EXISTS b', 0],
    ],
    'the insertion cursor can run out': [
      ['ARSEEK a 3', 0],
      ['ARINSERT a x y', 1],
      [`ARSEEK a ${LAST}`, 1],
      ['ARINSERT a p q', error('insert index overflow')],
      ['ARINSERT a p', LAST],
      ['ARNEXT a', null],
      ['ARLEN a', LIMIT],
      ['ARINSERT a q', error('insert index overflow')],
    ],
    'a ring keeps its latest elements, and its deadline, when its size changes': [
      ['ARRING a 3 p q r s', 0],
      ['EXPIRE a 1000', 1],
      ['ARLASTITEMS a 9', ['q', 'r', 's']],
      ['ARRING a 5 t', 3],
      ['ARGETRANGE a 0 4', ['q', 'r', 's', 't', null]],
      ['ARRING a 2 u', 0],
      ['ARLASTITEMS a 9 REV', ['u', 't']],
      ['PERSIST a', 1],
    ],
    'ARLASTITEMS goes past gaps': [
      ['ARINSERT a p q r s', 3],
      ['ARDEL a 1 3', 2],
      ['ARLASTITEMS a 9', ['p', null, 'r']],
    ],
    'a reply of mostly gaps has a limit': [
      ['ARSET a 5000000 x', 1],
      ['ARGETRANGE a 0 1000000', error('range exceeds maximum of 1000000 items')],
      ['ARLASTITEMS a 1000001', error('count exceeds maximum of 1000000 items')],
    ],
    'bad arguments': [
      ['SET s v'],
      ['ARGET s x', error('WRONGTYPE')],
      ['ARSET s x v', error('invalid array index')],
      ['ARMSET a 0 x 1', error("wrong number of arguments for 'armset'")],
      ['ARDELRANGE a 0 1 2', error("wrong number of arguments for 'ardelrange'")],
      ['ARSCAN a 0 1 LIMIT', error("wrong number of arguments for 'arscan'")],
      ['ARSCAN a 0 1 LIMIT 0', error('LIMIT must be positive')],
      ['ARSCAN a 0 1 COUNT 1', error('syntax error')],
      ['ARRING a x v', error('invalid size')],
      ['ARRING a 0 v', error('size must be positive')],
      ['ARLASTITEMS a x', error('invalid COUNT')],
      ['ARLASTITEMS a 0 junk', []],
      ['ARLASTITEMS a 1 junk', error('syntax error')],
      ['AROP a 0 1 AVG', error('unknown operation')],
      ['AROP a 0 1 MATCH', error('MATCH requires a value argument')],
      ['AROP a 0 1 SUM 1', error("wrong number of arguments for 'arop'")],
      ['ARGREP a - + AND NOCASE', error('syntax error')],
      ['ARGREP a - + MATCH x GLOB', error('syntax error')],
      [`ARGREP a - + ${'EXACT x '.repeat(251)}`, error('too many predicates, maximum is 250')],
      [`ARGREP a - + RE ${'x'.repeat(2049)}`, error('too long, maximum is 2048 bytes')],
      ['ARINFO a', error('no such key')],
      ['ARINFO a ALL', error('syntax error')],
    ],
    'ARGREP joins its predicates': [
      ['ARSET a 0 Moth mayfly "May bug" gnat', 4],
      ['ARGREP a - + MATCH ay EXACT gnat', [1, 2, 3]],
      ['ARGREP a + - GLOB m* RE y AND NOCASE', [2, 1]],
      ['ARGREP a 9 + EXACT GNAT NOCASE WITHVALUES', [[3, 'gnat']]],
      ['ARGREP a - + MATCH "" LIMIT 1', [0]],
    ],
    'ARINFO counts slices of the size that the array began with': [
      ['CONFIG SET array-slice-size 256'],
      ['ARSET a 2 0 1 2 3 4 5 6 7 8 9 10 11', 12],
      ['CONFIG SET array-slice-size 4096'],
      ['ARMSET a 256 x 700 y', 2],
      [
        'ARINFO a FULL',
        Object.entries({
          count: 14,
          len: 701,
          'next-insert-index': 0,
          slices: 3,
          'directory-size': 4,
          'super-dir-entries': 0,
          'slice-size': 256,
          'dense-slices': 1,
          'sparse-slices': 2,
          'avg-dense-size': '16',
          'avg-dense-fill': '0.75',
          'avg-sparse-size': '4',
        }).flat(),
      ],
      [`ARSET b ${LAST} x`, 1],
      ['ARINFO b FULL', expect.arrayContaining(['len', LIMIT])],
    ],
    settings: [
      ['CONFIG SET array-slice-size 1000', error('must be a power of two')],
      ['CONFIG SET array-sparse-kmax 5', error('must be greater than array-sparse-kmin')],
      ['CONFIG SET array-sparse-kmin 10', error('must be less than array-sparse-kmax')],
      ['CONFIG SET array-sparse-kmin 20 array-sparse-kmax 30', 'OK'],
      ['CONFIG SET array-sparse-kmax 0', 'OK'],
    ],
    'the category has every command': [['ACL CAT array', expect.objectContaining({ length: 18 })]],
  }),
)('%s', async (_, steps) => play(await (await startMayfly()).connect(), steps));

test.each([
  ['SUM', 'x', null],
  ['SUM', '1 2.5 x -0.25', '3.25'],
  ['SUM', '0.1 0.2', '0.3'],
  ['SUM', '9223372036854775807 1', '9.2233720368547758e+18'],
  ['SUM', '999999999999999 '.repeat(20), '19999999999999980'],
  ['SUM', '1e-5 0', '1e-05'],
  ['SUM', '1e400 0x10 -1e400', '16'],
  ['SUM', '1 -1', '0'],
  ['SUM', '-0.0', '-0'],
  ['SUM', '1 -inf', '-inf'],
  ['SUM', 'inf -inf', 'nan'],
  ['MIN', '0.9 4.1 0.65 nan', '0.65'],
  ['MAX', '1.2 1.3 1.7 0.8', '1.7'],
  // Redis holds the first of these two as a double, and the second as text.
  ['MAX', '0.07', '0.070000000000000007'],
  ['MAX', '0.070', '0.07'],
  ['MAX', '9007199254740992 9007199254740993 9007199254740992', '9007199254740993'],
  ['MIN', '-1e400 -inf -2e400', '-inf'],
  ['MIN', 'inf 2e400 1e400 inf', '1e+400'],
  ['AND', '7 -2.9 x', 6],
  ['OR', '1 1e3 9223372036854775808 inf', 1001],
  ['XOR', '-9223372036854775808 9223372036854775807', -1],
  ['XOR', '1e19', null],
])('AROP %s of %s', async (operation, elements, result) => {
  const wire = await (await startMayfly()).connect();
  await wire.run(`ARINSERT a ${elements}`);
  expect(await wire.run(`AROP a 0 ${LAST} ${operation}`)).toBe(result);
});

test('an index beyond 63 bits is a big number in RESP3', async () => {
  const wire = await (await startMayfly()).connect(3);
  await wire.call('ARSET', 'a', LAST, 'x');
  expect(await wire.frame('ARLEN', 'a')).toEqual({ type: '(', value: LIMIT });
});

test('each change has its event', async () => {
  const { connect } = await startMayfly({ 'notify-keyspace-events': 'Kag' });
  const [wire, listener] = [await connect(), await connect()];
  await listener.run('SUBSCRIBE __keyspace@0__:a');
  const lines = [
    'ARSET a 0 x',
    'ARMSET a 1 x',
    'ARSEEK a 2',
    'ARINSERT a x',
    'ARRING a 3 x',
    'ARDEL a 9',
    'ARDEL a 0',
    'ARDELRANGE a 0 9',
  ];
  await play(
    wire,
    lines.map((line) => [line]),
  );
  for (const event of ['arset', 'armset', 'arseek', 'arinsert', 'arring', 'ardel', 'ardelrange', 'del'])
    expect((await listener.next())[2]).toBe(event);
});
