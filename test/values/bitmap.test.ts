// Long strings take other paths than short ones, so these go around the lengths at which the paths change.

import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { countBits, findBit } from '../../src/types/bitmap/bits';
import { combine } from '../../src/types/bitmap/combine';
import { BitOperation } from '../../src/types/bitmap/operations';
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

const union = (bytes) => bytes.reduce((a, b) => a | b, 0);

test.each([
  ['And', (all) => all.reduce((a, b) => a & b)],
  ['Or', union],
  ['Xor', (all) => all.reduce((a, b) => a ^ b)],
  ['Not', ([only]) => ~only],
  ['Diff', ([first, ...others]) => first & ~union(others)],
  ['Diff1', ([first, ...others]) => ~first & union(others)],
  ['AndOr', ([first, ...others]) => first & union(others)],
  ['One', (all) => union(all.map((byte, i) => byte & ~union(all.toSpliced(i, 1))))],
])('%s gives the same for long strings as byte by byte', (name, apply) => {
  const g = new Generator(1);
  for (const lengths of [
    [20_003, 17_001],
    [5, 40_001],
    [1500, 0, 35_000, 33_000],
    [2049, 9, 1024],
  ]) {
    const operands = lengths
      .slice(0, name === 'Not' ? 1 : undefined)
      .map((length) => Buffer.alloc(length).map(() => g.int(0, 255)));
    const result = Buffer.alloc(Math.max(...operands.map(({ length }) => length)), 'old');
    combine(BitOperation[name], Slice.of(result), operands.map(Slice.of));
    expect(result.equals(result.map((_, i) => apply(operands.map((it) => it[i] ?? 0))))).toBe(true);
    const ones = [...result].map((byte) => byte.toString(2).replaceAll('0', '')).join('').length;
    expect(countBits(Slice.of(result), 0, result.length * 8 - 1)).toBe(ones);
  }
});
