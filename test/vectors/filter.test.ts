import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { ReplyError } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { Filter } from '../../src/types/vector-set/filter/filter';
import { range } from '../persistence/support';

const utf8 = (text) => Slice.of(Buffer.from(text));
const matches = (expression, json = '{}') => new Filter(utf8(expression)).matches(utf8(json));

function outcomeOf(expression, json = '{}') {
  try {
    return matches(expression, json);
  } catch (error) {
    if (error instanceof ReplyError) return error.message.slice(0, 33);
    throw error;
  }
}

test.each([
  ['2 ** 3 ** 2 == 512 and 1 + 2 * 3 == 7 and 7 - 2 -1 == 4', '{}', true],
  ['1 or .missing', '{}', false],
  ['.a in ["5", 6]', '{"a":5}', true],
  ['.a in ["5.0"]', '{"a":"5"}', false],
  ['"x" in .a', '{"b":{"a":[]},"c":"\\"a\\":[","a":[1,"x"]}', true],
  ['.__proto__ == 1', '{"__proto__":1}', true],
  ['.constructor', '{}', false],
  // Redis 8.6 gets these three wrong.
  ['.a == "Köln"', '{"a":"K\\u00f6ln"}', true],
  ['(.a == null)', '{"a":null}', true],
  ['.a and not not .a', '{"a":1}', true],
])('%s on %s is %s', (expression, json, expected) => {
  expect(matches(expression, json)).toBe(expected);
});

test('depth costs no stack, and length has a limit', () => {
  const deep = `${'['.repeat(1e5)}${']'.repeat(1e5)}`;
  expect(matches(`${'('.repeat(2000)}.a${')'.repeat(2000)}`, `{"b":${deep},"a":${deep}}`)).toBe(true);
  expect(matches(`.a in [${range(20_000, String)}]`, '{"a":19999}')).toBe(true);
  for (const expression of [`${'!'.repeat(5000)}1`, `"${'x'.repeat(2 ** 20)}"`])
    expect(outcomeOf(expression)).toBe('ERR FILTER expression is too long');
});

test('a search for a long part takes linear time', () => {
  const [part, rest] = [`b${'a'.repeat(2e5)}`, 'a'.repeat(1e6)];
  expect([rest, rest + part].map((whole) => matches(`"${part}" in .a`, `{"a":"${whole}"}`))).toEqual([
    false,
    true,
  ]);
});

test('any expression on any attributes matches, does not, or is a syntax error', () => {
  const random = new Random(1);
  const jumble = (text, most) => {
    const parts = text.split(' ');
    return range(1 + random.below(most), () => parts[random.below(parts.length)]).join('');
  };
  const outcomes = range(5000, () =>
    outcomeOf(
      jumble('.a .a .b 1 "x" == in < ! - ** ( ) [ ] , " \\ . null \0 e', 4),
      `{${jumble('"a": "a":1 "b":[ "b":"x" 1 , , [ ] { } " \\ \\u : true -', 7)}`,
    ),
  );
  expect(new Set(outcomes)).toEqual(new Set([true, false, 'ERR syntax error in FILTER expres']));
});
