import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { bytes, seal, sized } from '../persistence/encodings';
import { range, runAll, untilRewritten } from '../persistence/support';
import { error } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly, temporaryFolder } from '../support/servers';

const LAST = '18446744073709551614';
const ARRAY = 28;
const VERSION = 14;
const huge = (last) => bytes(0x81, Buffer.alloc(7, 0xff), last);
const eight = (write) => (value) => {
  const buffer = Buffer.alloc(8);
  buffer[write](value);
  return buffer;
};
const [int64, double] = [eight('writeBigInt64LE'), eight('writeDoubleLE')];

/** Six elements, the last insertion at 3, and each element's index, tag and content. */
const BODY = bytes(
  ...[ARRAY, 6, 1, 3],
  ...[0, 1, int64(-5n)],
  ...[1, 2, double(2)],
  ...[2, 2, double(-0.5)],
  ...[3, 3, sized(bytes('0.1'))],
  ...[9, 0, sized(bytes('mayflies'))],
  ...[huge(0xfe), 3, 0],
);
const ELEMENTS = [
  [0, '-5'],
  [1, '2.0'],
  [2, '-0.5'],
  [3, '0.1'],
  [9, 'mayflies'],
  [LAST, ''],
];

test("a payload in Redis's layout is restored, and dumped the same", async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('RESTORE', 'a', 0, seal(BODY, VERSION))).toBe('OK');
  expect(await wire.call('ARSCAN', 'a', 0, LAST)).toEqual(ELEMENTS);
  expect(await wire.call('ARNEXT', 'a')).toBe(4);
  expect(await wire.call('DUMP', 'a')).toBe(seal(BODY, VERSION).toString('latin1'));
});

test.each([
  ['no elements', [0, 0]],
  ['an index twice', [2, 0, 1, 3, 0, 1, 3, 0]],
  ['an index past the last', [1, 0, huge(0xff), 3, 0]],
  ['an unknown tag', [1, 0, 1, 4, 0]],
  ['an unknown kind of cursor', [1, 2, 0, 1, 3, 0]],
])('a payload with %s is refused', async (_, parts) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('RESTORE', 'a', 0, seal(bytes(ARRAY, ...parts), VERSION))).toEqual(
    error('Bad data format'),
  );
});

test('a damaged payload is an error or a sound array, and leaks no memory', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const random = new Random(1);
  const expectNoLeak = await watchForLeaks(server, wire);
  const damaged = range(600, () => {
    const copy = Buffer.from(BODY);
    for (let left = 1 + random.below(2); left > 0; left--)
      copy[1 + random.below(copy.length - 1)] = random.below(random.below(2) ? 4 : 256);
    return seal(copy, VERSION);
  });
  const outcomes = new Set();
  for (const payload of damaged) {
    const [reply, elements, dump] = await wire.pipeline([
      ['RESTORE', 'a', 0, payload],
      ['ARSCAN', 'a', 0, LAST],
      ['DUMP', 'a'],
      ['DEL', 'a'],
    ]);
    outcomes.add(reply.error ?? reply);
    if (reply.error) continue;
    expect(
      await wire.pipeline([
        ['RESTORE', 'a', 0, dump],
        ['ARSCAN', 'a', 0, LAST],
        ['DEL', 'a'],
      ]),
    ).toEqual(['OK', elements, 1]);
  }
  expect(outcomes).toEqual(new Set(['OK', 'ERR Bad data format']));
  expectNoLeak();
});

test('numbers come back from a snapshot as they were spelled', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(1);
  const spellings = [
    ...[
      '1.0',
      '1.',
      '.5',
      '1.50',
      '-0.0',
      '-0',
      '01.5',
      '1e3',
      '0.00000025',
      '0.0000152587890625',
      '1e+21.0',
      'inf',
      'nan',
    ],
    ...[
      '2305843009213693951',
      '2305843009213693952',
      '-2305843009213693953',
      '18014398509481984.0',
      '1000000000000000000000.0',
    ],
    ...range(2000, (i) => (random.fraction() * 10 ** (i % 7)).toFixed(i % 19)),
  ];
  await runAll(wire, [
    ['ARINSERT', 'a', ...spellings],
    ['DEBUG', 'RELOAD'],
  ]);
  expect(await wire.call('ARLASTITEMS', 'a', spellings.length)).toEqual(spellings);
});

test('a new server reads arrays from the log and from its base', async () => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes' };
  const first = await startMayfly(settings);
  const wire = await first.connect();
  await runAll(wire, [
    ['ARRING', 'ring', 900, ...range(1000, String)],
    ['ARSET', 'far', LAST, 'x'],
    ['BGREWRITEAOF'],
  ]);
  await untilRewritten(wire);
  await runAll(wire, [
    ['ARRING', 'ring', 500, 'x'],
    ['ARDELRANGE', 'ring', 7, 70],
    ['ARSEEK', 'far', 5],
    ['ARINSERT', 'far', 'y'],
  ]);
  const state = [
    ['DEBUG', 'DIGEST'],
    ['ARNEXT', 'ring'],
    ['ARNEXT', 'far'],
    ['ARCOUNT', 'ring'],
  ];
  const expected = await wire.pipeline(state);
  await first.server.close();
  expect(await (await (await startMayfly(settings)).connect()).pipeline(state)).toEqual(expected);
});

test('the digest tells where an element is, however far out', async () => {
  const wire = await (await startMayfly()).connect();
  const indexes = [0, 1, 2 ** 40, 2 ** 40 + 1];
  await runAll(
    wire,
    indexes.map((index) => ['ARSET', index, index, 'x']),
  );
  expect(new Set(await wire.call('DEBUG', 'DIGEST-VALUE', ...indexes)).size).toBe(indexes.length);
});

test('arrays count toward maxmemory', async () => {
  const wire = await (await startMayfly({ maxmemory: '20mb' })).connect();
  const replies = await wire.pipeline(range(30, () => ['ARINSERT', 'a', 'x'.repeat(2 ** 20)]));
  expect(replies.at(-1)).toEqual(error('OOM'));
  expect(await wire.run('MEMORY USAGE a')).toBeGreaterThan((await wire.run('ARCOUNT a')) * 2 ** 20);
});
