import { describe, expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { hashWide, walkBits, wrapFor } from '../../src/types/probabilistic/bloom/positions';
import { range, runAll } from '../persistence/support';
import { error, play } from '../support/cases';
import { chunksOf, double, factsOf, named, payloadOf, scripts, start, sum } from './support';

const FULL = { error: 'ERR non scaling filter is full' };

scripts({
  'an item is new once': [
    ['BF.EXISTS b a', 0],
    ['BF.CARD b', 0],
    ['BF.ADD b a', 1],
    ['BF.MADD b a "" "\\x00" ""', [0, 1, 1, 0]],
    ['BF.MEXISTS b a b ""', [1, 0, 1]],
    ['BF.CARD b', 3],
    ['TYPE b', 'MBbloom--'],
    [
      'BF.INFO b',
      [
        'Capacity',
        100,
        'Size',
        240,
        'Number of filters',
        1,
        'Number of items inserted',
        3,
        'Expansion rate',
        2,
      ],
    ],
    ['BF.INFO b items', [3]],
    ['BF.INFO b colour', error('Invalid information value')],
  ],
  'a full layer is followed by a larger and stricter one': [
    ['BF.RESERVE b 0.0001 2 EXPANSION 3', 'OK'],
    ['BF.MADD b a b c', [1, 1, 1]],
    [
      'BF.DEBUG b',
      [
        'size:3',
        'bytes:8 bits:64 hashes:15 hashwidth:64 capacity:2 size:2 ratio:5e-05',
        'bytes:24 bits:192 hashes:16 hashwidth:64 capacity:6 size:1 ratio:2.5e-05',
      ],
    ],
    ['BF.RESERVE b 0.1 1', error('ERR item exists')],
  ],
  'a filter that does not scale stops at the first item too many': [
    ['BF.INSERT b NONSCALING CAPACITY 2 ERROR 0.0001 ITEMS a b a c b', [1, 1, 0, FULL]],
    ['BF.ADD b c', FULL],
    ['BF.ADD b a', 0],
    ['BF.INFO b EXPANSION', [null]],
  ],
  'a key that is named like an option is only a key': [
    ['BF.RESERVE expansion 0.01 10', 'OK'],
    ['BF.INFO expansion EXPANSION', [2]],
  ],
  'bad options make nothing': [
    ['BF.RESERVE b 1 10', error('error rate must be in the range')],
    ['BF.RESERVE b x 10', error('ERR bad error rate')],
    ['BF.RESERVE b 0.1 1152921504606846976', error('capacity must be in the range [1, 1073741824]')],
    ['BF.RESERVE b 1e-300 1073741824', error('Insufficient memory')],
    ['BF.RESERVE b 5e-324 1', error('could not create filter')],
    ['BF.RESERVE b 0.1 10 EXPANSION', error('no expansion')],
    ['BF.RESERVE b 0.1 10 EXPANSION 2 NONSCALING', error('Nonscaling filters cannot expand')],
    ['BF.INSERT b NOCREATE ITEMS a', error('ERR not found')],
    ['BF.INSERT b CAPACITY 0 ITEMS a', error('Bad capacity')],
    ['BF.INSERT b EXPANSION 2 ITEMS', error('wrong number of arguments')],
    ['BF.INSERT b "" ITEMS a', error('Unknown argument received')],
    ['DBSIZE', 0],
  ],
  'a layer that would be absurd is refused, and the filter stays': [
    ['BF.INSERT b CAPACITY 1 ERROR 1e-323 ITEMS a b', [1, error('problem inserting into filter')]],
    ['BF.MEXISTS b a b', [1, 0]],
  ],
  'another type has no items, and takes none': [
    ['SET s v'],
    ['BF.EXISTS s a', 0],
    ['BF.MEXISTS s a', [0]],
    ['BF.ADD s a', error('WRONGTYPE')],
    ['BF.CARD s', error('WRONGTYPE')],
  ],
  'the settings shape a filter that is made by adding': [
    ['CONFIG SET bf-error-rate 0.9 bf-initial-size 1 bf-expansion-factor 0'],
    ['CONFIG GET bf-error-rate', ['bf-error-rate', '0.25']],
    ['CONFIG SET bf-error-rate 0', error('above 0 and below 1')],
    ['BF.MADD b a b', [1, FULL]],
  ],
});

scripts(
  {
    'RESP3 has booleans and maps': [
      ['BF.ADD b a', 't'],
      ['BF.MEXISTS b a b', ['t', 'f']],
      ['BF.INFO b CAPACITY', ['Capacity', 100]],
    ],
  },
  { protocol: 3 },
);

test.each([
  ['that is just large enough', 0.01, [5000, 'NONSCALING'], 1.3],
  ['of many pages', 0.02, [100_000], 1],
  // The layers' rates add up to almost the one that was asked for.
  ['that has grown', 0.02, [300], 1.3],
])('a filter %s loses no item, and keeps to its rate of errors', async (_, rate, options, slack) => {
  const { wire } = await start();
  const items = named('in:', 5000);
  await runAll(wire, [
    ['BF.RESERVE', 'b', rate, ...options],
    ['BF.MADD', 'b', ...items],
  ]);
  expect(sum(await wire.call('BF.MEXISTS', 'b', ...items))).toBe(items.length);
  expect(sum(await wire.call('BF.MEXISTS', 'b', ...named('out:', 10_000))) / 10_000).toBeLessThan(
    rate * slack,
  );
});

describe("an item's bits", () => {
  const MULTIPLIER = 0xc6a4a7935bd1e995n;
  const times = (value) => BigInt.asUintN(64, value * MULTIPLIER);
  const fold = (value) => value ^ (value >> 47n);

  function murmur(item, seed) {
    let hash = seed ^ times(BigInt(item.length));
    for (let at = 0; at < item.length; at += 8) {
      const word = Buffer.concat([item.subarray(at, at + 8)], 8).readBigUInt64LE();
      hash = times(hash ^ (at + 8 <= item.length ? times(fold(times(word))) : word));
    }
    return fold(times(fold(hash)));
  }

  test('are those that 64-bit arithmetic gives, in a layer of any size', () => {
    const random = new Random(1);
    const positions = [];
    const visitor = { count: 12, visit: (_, position) => positions.push(position) };
    for (let i = 0; i < 1000; i++) {
      const item = Buffer.from(range(i % 40, () => random.below(256)));
      const bits = i % 10 === 0 ? 2 ** (6 + (i % 31)) : 64 * Math.ceil(2 ** (30 * random.fraction()));
      const a = murmur(item, MULTIPLIER);
      const b = murmur(item, a);
      walkBits(hashWide(Slice.of(item)), bits, wrapFor(bits), visitor);
      expect(positions.splice(0)).toEqual(
        range(12, (k) => Number(BigInt.asUintN(64, a + BigInt(k) * b) % BigInt(bits))),
      );
    }
  });
});

test('chunks make the same filter, and one that does not fit changes nothing', async () => {
  const { wire } = await start();
  await runAll(wire, [['BF.INSERT', 'b', 'CAPACITY', 10, 'EXPANSION', 8000, 'ITEMS', ...named('', 50)]]);
  const chunks = await chunksOf(wire, 'BF', 'b');
  expect(chunks.map(([iterator, data]) => [iterator, data.length])).toEqual([
    [1, 20 + 2 * 53],
    [17, 16],
    [124_729, 124_712],
  ]);
  await runAll(
    wire,
    chunks.map((chunk) => ['BF.LOADCHUNK', 'twin', ...chunk]),
  );
  await play(wire, [
    ['BF.LOADCHUNK twin 18 xx', error('Too big for current filter')],
    ['BF.LOADCHUNK twin 999999 xx', error('no link found')],
    ['BF.LOADCHUNK twin -1 xx', error('received bad data')],
    ['BF.LOADCHUNK other 1 xx', error('received bad data')],
    ['BF.LOADCHUNK other 3 xx', error('ERR not found')],
    ['BF.SCANDUMP twin -5', [0, '']],
    ['DUMP twin', await wire.run('DUMP b')],
  ]);
});

test.each([1, 2, 3])(
  'a record of version %i has 32-bit hashes, and grows by powers of two',
  async (version) => {
    const { wire } = await start();
    const layer = [13, double(0.01), 7, double(9.585058377367439), 128, 7, Buffer.alloc(16), 0];
    const items = named('', 20);
    await runAll(wire, [
      ['RESTORE', 'b', 0, payloadOf('MBbloom--', version, [0, 1, ...(version >= 2 ? [0] : []), ...layer])],
      ['BF.MADD', 'b', ...items],
      ['DEBUG', 'RELOAD'],
    ]);
    expect(sum(await wire.call('BF.MEXISTS', 'b', ...items))).toBe(20);
    expect((await wire.run('BF.DEBUG b'))[2]).toMatch(
      /^bytes:64 bits:512 hashes:8 hashwidth:32 capacity:46 /,
    );
  },
);

test('a record of version 0 has as many bits as its items need', async () => {
  const { wire } = await start();
  const record = [0, 1, 16, double(0.02), 6, double(8), Buffer.alloc(16), 0];
  await runAll(wire, [['RESTORE', 'b', 0, payloadOf('MBbloom--', 0, record)]]);
  expect(factsOf(await wire.run('BF.INFO b'))).toMatchObject({
    Capacity: 16,
    Size: 112,
    'Expansion rate': 2,
  });
});
