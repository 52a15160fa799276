import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { RdbWriter } from '../../src/store/rdb/writer';
import { bytes, le32, seal } from '../persistence/encodings';
import { range } from '../persistence/support';
import { error } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly } from '../support/servers';

const BITMAP = 33;
const VERSION = 16;
const le16 = (...values) => Buffer.from(new Uint16Array(values).buffer);
const buckets = (count) => bytes(le32(count), le32(0));

function bodyOf(byteLength, portable, compresses = false) {
  const out = new RdbWriter(compresses);
  out.byte(BITMAP);
  out.length(byteLength);
  out.string(Slice.of(portable));
  return Buffer.concat(out.take());
}

/** Offsets 1 and 7, and bits 0 and 2 of each byte of the next container; then a run of 5 from 2^32 + 10. */
const PORTABLE = bytes(
  buckets(2),
  ...[
    le32(0),
    le32(12_346),
    le32(2),
    le16(0, 1, 1, 16_383),
    le32(24),
    le32(28),
    le16(1, 7),
    Buffer.alloc(8192, 0b101),
  ],
  ...[le32(1), le32(12_347), 1, le16(0, 4), le16(1, 10, 4)],
);
const LENGTH = 2 ** 29 + 2;

test.each([false, true])(
  'a payload in the portable format is restored, and dumped the same (LZF: %s)',
  async (compresses) => {
    const wire = await (await startMayfly()).connect();
    expect(await wire.call('RESTORE', 'b', 0, seal(bodyOf(LENGTH, PORTABLE, compresses), VERSION))).toBe(
      'OK',
    );
    expect(await wire.run('BITRANGEINTARRAY b 0 8192')).toEqual([1, 7, 65_536, 65_538]);
    expect(await wire.run('BITRANGEINTARRAY b -2 -1')).toEqual(range(5, (i) => 2 ** 32 + 10 + i));
    expect(await wire.call('DUMP', 'b')).toBe(seal(bodyOf(LENGTH, PORTABLE), VERSION).toString('latin1'));
  },
);

const oneBucket = (...parts) => bytes(buckets(1), le32(0), ...parts);

test.each([
  ['a bit past its length', 1, oneBucket(le32(12_347), 0, le16(0, 0), le16(8))],
  ['positions out of order', 9, oneBucket(le32(12_347), 0, le16(0, 1), le16(8, 7))],
  ['runs that overlap', 9, oneBucket(le32(12_347), 1, le16(0, 3), le16(2, 1, 1, 2, 1))],
  ['a run past its container', 9000, oneBucket(le32(12_347), 1, le16(0, 1), le16(1, 65_535, 1))],
  ['a wrong count', 9, oneBucket(le32(12_347), 1, le16(0, 7), le16(1, 1, 1))],
  ['a container twice', 9, oneBucket(le32(12_347 + 65_536), 0, le16(0, 0, 0, 0), le16(1, 2))],
  ['bytes to spare', 9, bytes(buckets(0), 0)],
  ['an enormous length', 2 ** 50, buckets(0)],
])('a payload with %s is refused', async (_, byteLength, portable) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('RESTORE', 'b', 0, seal(bodyOf(byteLength, portable), VERSION))).toEqual(
    error('Bad data format'),
  );
});

test('a damaged payload is an error or a sound bitmap, and leaks no memory', async () => {
  const server = await startMayfly();
  const wire = await server.connect();
  const random = new Random(1);
  const expectNoLeak = await watchForLeaks(server, wire);
  const body = bodyOf(LENGTH, PORTABLE);
  const outcomes = new Set();
  for (let round = 0; round < 500; round++) {
    const copy = Buffer.from(body);
    // The bits in the middle have no structure.
    copy[random.below(2) ? 1 + random.below(50) : copy.length - 1 - random.below(20)] = random.below(
      random.below(2) ? 4 : 256,
    );
    const look = [
      ['BITCOUNT', 'b'],
      ['BITPOS', 'b', 1, 9000],
      ['DUMP', 'b'],
      ['DEL', 'b'],
    ];
    const [reply, ...seen] = await wire.pipeline([['RESTORE', 'b', 0, seal(copy, VERSION)], ...look]);
    outcomes.add(reply.error ?? reply);
    if (!reply.error)
      expect(await wire.pipeline([['RESTORE', 'b', 0, seen[2]], ...look])).toEqual(['OK', ...seen]);
  }
  expect(outcomes).toEqual(new Set(['OK', 'ERR Bad data format']));
  expectNoLeak();
});
