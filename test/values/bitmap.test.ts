// Long strings take other paths than short ones, so these go around the lengths at which the paths change.

import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { countBits, findBit } from '../../src/types/bitmap/bits';
import { BitOperation, combine } from '../../src/types/bitmap/combine';
import { Generator } from '../differential/generator';

test.each([
  [0x00, true],
  [0xff, false],
])('one odd bit is found and counted anywhere among bytes of %i', (filler, value) => {
  const g = new Generator(1);
  const buffer = Buffer.alloc(20_000, filler);
  const bytes = Slice.of(buffer);
  const last = buffer.length * 8 - 1;
  expect(findBit(bytes, value, 0, last)).toBe(-1);
  for (const edge of [4, 1024, 2048, 8192, 9216, 16_384, buffer.length - 4]) {
    for (let byte = edge - 3; byte <= edge + 3; byte++) {
      const bit = byte * 8 + g.int(0, 7);
      const first = g.int(0, 7);
      buffer[byte] ^= 0x80 >> (bit % 8);
      expect(findBit(bytes, value, first, last)).toBe(bit);
      expect(findBit(bytes, value, first, bit - 1)).toBe(-1);
      expect(countBits(bytes, first, last)).toBe(value ? 1 : last - first);
      buffer[byte] = filler;
    }
  }
});

test.each([
  ['And', (a, b) => a & b],
  ['Or', (a, b) => a | b],
  ['Xor', (a, b) => a ^ b],
  ['Not', (a) => ~a],
])('%s gives the same for long strings as byte by byte', (name, apply) => {
  const g = new Generator(1);
  const [a, b] = [20_003, 17_001].map((length) => Buffer.alloc(length).map(() => g.int(0, 255)));
  const result = Buffer.alloc(a.length);
  combine(BitOperation[name], Slice.of(result), (name === 'Not' ? [a] : [a, b]).map(Slice.of));
  expect(result.equals(a.map((byte, i) => apply(byte, b[i] ?? 0)))).toBe(true);
  const ones = [...result].map((byte) => byte.toString(2).replaceAll('0', '')).join('').length;
  expect(countBits(Slice.of(result), 0, result.length * 8 - 1)).toBe(ones);
});
