import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { range, runAll } from '../persistence/support';
import { error, play } from '../support/cases';
import { chunksOf, factsOf, named, payloadOf, scripts, start, sum } from './support';

const layersOf = async (wire) => factsOf(await wire.run('CF.INFO c'))['Number of filters'];

scripts({
  'an item is there as often as it was added': [
    ['CF.DEL c a', error('Not found')],
    ['CF.ADD c a', 1],
    ['CF.ADDNX c a', 0],
    ['CF.INSERT c ITEMS a b', [1, 1]],
    ['CF.INSERTNX c NOCREATE ITEMS b c', [0, 1]],
    ['CF.COUNT c a', 2],
    ['CF.DEL c b', 1],
    ['CF.DEL c b', 0],
    ['CF.EXISTS c b', 0],
    ['CF.MEXISTS c a b c', [1, 0, 1]],
    ['CF.DEBUG c', 'bktsize:2 buckets:512 items:3 deletes:1 filters:1 max_iterations:20 expansion:1'],
    ['TYPE c', 'MBbloomCF'],
  ],
  'sizes are rounded up to powers of two': [
    ['CF.RESERVE c 100 EXPANSION 3 BUCKETSIZE 5 MAXITERATIONS 7', 'OK'],
    ['CF.DEBUG c', 'bktsize:5 buckets:32 items:0 deletes:0 filters:1 max_iterations:7 expansion:4'],
    ['CF.INFO c', expect.arrayContaining(['Size', 216])],
    ['CF.SCANDUMP c 0', [0, null]],
  ],
  'a filter that may not grow gets full': [
    ['CF.RESERVE c 1000 BUCKETSIZE 1 EXPANSION 0'],
    ['CF.INSERT c ITEMS a a a b', [1, 1, -1, 1]],
    ['CF.ADD c a', error('Filter is full')],
  ],
  'a filter with too many layers takes nothing until it has fewer': [
    ['CONFIG SET cf-max-expansions 2 cf-bucket-size 1'],
    ['CF.INSERT c ITEMS a a a', [1, 1, 1]],
    ['CF.ADD c b', error('Maximum expansions reached')],
    ['CF.DEL c a', 1],
    ['CF.ADD c b', 1],
  ],
  'bad options make nothing': [
    ['CF.RESERVE c 3', error('Capacity must be in the range [2 * BUCKETSIZE, 1073741824]')],
    ['CF.RESERVE c 1152921504606846976', error('Capacity must be in the range')],
    ['CF.RESERVE c 100 BUCKETSIZE 256', error('BUCKETSIZE: value must be in the range [1, 255]')],
    ['CF.RESERVE c 100 x EXPANSION', error("Couldn't parse EXPANSION")],
    ['CF.RESERVE c 100 EXPANSION', error('wrong number of arguments')],
    ['CF.INSERT c CAPACITY 3 ITEMS a', error('[cf-bucket-size * 2, 1073741824]')],
    ['CF.INSERTNX c NOCREATE ITEMS a', error('ERR not found')],
    ['CF.COMPACT c', error('Cuckoo filter was not found')],
    ['CONFIG SET cf-initial-size 3', error('twice cf-bucket-size')],
    ['DBSIZE', 0],
  ],
});

scripts(
  {
    'RESP3 has booleans, but not for three answers': [
      ['CF.RESERVE c 1000 BUCKETSIZE 1 EXPANSION 0'],
      ['CF.INSERT c ITEMS a a a', ['t', 't', 'f']],
      ['CF.INSERTNX c ITEMS a b', [0, 1]],
      ['CF.DEL c a', 't'],
      ['CF.COUNT c a', 1],
    ],
  },
  { protocol: 3 },
);

test('one command cannot add layers without end', async () => {
  const { wire } = await start();
  const replies = await wire.call('CF.INSERT', 'c', 'ITEMS', ...range(1300, () => 'same'));
  expect([await layersOf(wire), replies.at(-1)]).toEqual([32 + 256, -1]);
});

test.each([
  [64, 1, 1],
  [40, 3, 2],
  [16, 4, 8],
])(
  'no item is lost to moves, growth or compaction (capacity %i, buckets of %i, expansion %i)',
  async (capacity, size, expansion) => {
    const { wire } = await start({ 'cf-max-expansions': 100 });
    const random = new Random(capacity);
    const present = [];
    await wire.call('CF.RESERVE', 'c', capacity, 'BUCKETSIZE', size, 'EXPANSION', expansion);
    const commands = range(600, (i) => {
      if (i < 50 || random.below(3) > 0) return ['CF.ADD', 'c', present[present.push(`item${i}`) - 1]];
      return ['CF.DEL', 'c', ...present.splice(random.below(present.length), 1)];
    });
    // With layers of different sizes, a look-alike in a newer one may go in an item's place.
    const allowed = expansion === 1 ? 0 : 0.05;
    const failedDeletes = commands.length - sum(await wire.pipeline(commands));
    expect(await layersOf(wire)).toBeGreaterThan(1);
    const before = await wire.call('CF.MEXISTS', 'c', ...present);
    expect(failedDeletes + present.length - sum(before)).toBeLessThanOrEqual(allowed * present.length);
    await runAll(wire, [['CF.COMPACT', 'c']]);
    expect(sum(await wire.call('CF.MEXISTS', 'c', ...present))).toBeGreaterThanOrEqual(sum(before));
    await wire.pipeline(present.map((item) => ['CF.DEL', 'c', item]));
    expect(await layersOf(wire)).toBe(1);
  },
);

test('a refused item leaves no trace, and errors stay below two buckets in 255', async () => {
  const { wire } = await start();
  await wire.run('CF.RESERVE c 4096 EXPANSION 0');
  const items = named('in:', 4500);
  const replies = await wire.call('CF.INSERT', 'c', 'ITEMS', ...items);
  const taken = items.filter((_, i) => replies[i] === 1);
  expect(replies.indexOf(-1)).toBeGreaterThan(2048);
  await runAll(wire, [
    ['CF.RESERVE', 'twin', 4096, 'EXPANSION', 0],
    ['CF.INSERT', 'twin', 'ITEMS', ...taken],
  ]);
  expect(await wire.run('DUMP twin')).toBe(await wire.run('DUMP c'));
  expect(sum(await wire.call('CF.MEXISTS', 'c', ...taken))).toBe(taken.length);
  expect(sum(await wire.call('CF.MEXISTS', 'c', ...named('out:', 10_000))) / 10_000).toBeLessThan(
    (1.2 * 4) / 255,
  );
});

test('chunks make the same filter, and are at most 16 MiB', async () => {
  const { wire } = await start();
  await runAll(wire, [['CF.INSERT', 'c', 'CAPACITY', 16, 'ITEMS', ...named('', 40)]]);
  const chunks = await chunksOf(wire, 'CF', 'c');
  expect(chunks.map(([iterator]) => iterator)).toEqual(range(1 + (await layersOf(wire)), (i) => 1 + 16 * i));
  await runAll(
    wire,
    chunks.map((chunk) => ['CF.LOADCHUNK', 'twin', ...chunk]),
  );
  await play(wire, [
    ['CF.LOADCHUNK twin 18 xx', error("Couldn't load chunk!")],
    ['CF.LOADCHUNK twin 0 xx', error('Invalid position')],
    ['CF.LOADCHUNK twin 1 xx', error('ERR item exists')],
    ['CF.LOADCHUNK other 1 xx', error('Invalid header')],
    ['DUMP twin', await wire.run('DUMP c')],
    ['CF.INSERT large CAPACITY 20000000 ITEMS a'],
    [`EVAL "return redis.call('CF.SCANDUMP', 'large', 2)[1]" 0`, 2 + 2 ** 24],
  ]);
});

test('a record from before the options has buckets of two', async () => {
  const { wire } = await start();
  await runAll(wire, [['CF.INSERT', 'new', 'CAPACITY', 8, 'ITEMS', 'a', 'b']]);
  const [, [, buckets]] = await chunksOf(wire, 'CF', 'new');
  await runAll(wire, [
    ['RESTORE', 'c', 0, payloadOf('MBbloomCF', 3, [1, 4, 2, Buffer.from(buckets, 'latin1')])],
  ]);
  expect(await wire.run('DUMP c')).toBe(await wire.run('DUMP new'));
});
