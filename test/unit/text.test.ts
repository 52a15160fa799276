import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { Slice } from '../../src/base/bytes/slice';
import { matchesGlob } from '../../src/base/glob';
import { INT64_MAX, INT64_MIN, narrow, parseInt64, writeInt64 } from '../../src/base/numbers/int64';

test('64-bit integers of every length print and parse exactly', () => {
  const integer = fc.tuple(fc.bigInt({ min: INT64_MIN, max: INT64_MAX }), fc.bigInt({ min: 0n, max: 63n }));
  const property = fc.property(integer, ([bits, shift]) => {
    const value = narrow(bits >> shift);
    const block = Block.allocate(20);
    const text = new Slice(block, 0, writeInt64(block, 0, value));
    expect([text.toString(), parseInt64(text)]).toEqual([String(bits >> shift), value]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each(['', '-', '-0', '+1', '01', ' 1', '1 ', '1.0', '9223372036854775808'])(
  '"%s" is no integer',
  (text) => {
    expect(parseInt64(Slice.of(text))).toBeUndefined();
  },
);

test('globs match as the equivalent regular expression does', () => {
  const tokens = {
    a: 'a',
    b: 'b',
    '*': '.*',
    '?': '.',
    '[ab]': '[ab]',
    '[^a]': '[^a]',
    '[c-a]': '[a-c]',
    '\\*': '\\*',
  };
  const text = fc.array(fc.constantFrom(...'abc*'), { minLength: 1, maxLength: 7 }).map((it) => it.join(''));
  const property = fc.property(
    fc.array(fc.constantFrom(...Object.keys(tokens)), { maxLength: 6 }),
    text,
    (glob, name) => {
      const expected = new RegExp(`^${glob.map((token) => tokens[token]).join('')}$`).test(name);
      expect(matchesGlob(Slice.of(glob.join('')), Slice.of(name))).toBe(expected);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 3000 });
});
