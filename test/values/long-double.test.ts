import { expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { Slice } from '../../src/base/bytes/slice';
import { MAX_INT64_CHARS } from '../../src/base/numbers/int64';
import { formatSum, parseLongDouble } from '../../src/base/numbers/long-double';
import { Generator } from '../differential/generator';

const scratch = Block.allocate(MAX_INT64_CHARS);
const parse = (text) => parseLongDouble(Slice.of(text));
const add = (a, b) => formatSum(parse(a), parse(b), scratch).toString();

test('short decimals add up to the same text as with an exponent, which takes the exact path', () => {
  const g = new Generator(1);
  const digits = (least) => g.some(least, g.pick(2, 8, 16), () => g.pick(0, 9, g.int(0, 9))).join('');
  const term = () => g.pick('', '-') + g.pick(digits(1), `${digits(1)}.${digits(0)}`, `.${digits(1)}`);
  const pairs = Array.from({ length: 20_000 }, () => [term(), term()]);
  expect(pairs.filter(([a, b]) => add(a, b) !== add(`${a}e0`, `${b}e0`))).toEqual([]);
});
