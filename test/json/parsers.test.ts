import { isUtf8 } from 'node:buffer';
import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { ReplyError } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { Hasher } from '../../src/memory/hasher';
import { selectOrCompute } from '../../src/types/json/path/evaluation';
import { Regexes } from '../../src/types/json/path/regexes';
import { compilePath, JsonNode, serializeList } from '../../src/types/json/reading';
import { JsonParser } from '../../src/types/json/text/parser';
import { Work } from '../../src/types/json/work';
import { range } from '../persistence/support';
import { SEEDS } from '../values/harness';
import { asBytes, print, Values } from './model';

const parser = new JsonParser(new Hasher(new Random(1)));

/** Anything else that is thrown fails the test. */
function orRefusal(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof ReplyError) return error;
    throw error;
  }
}

/** Between other bytes, as in a read buffer. */
const canonical = (text) =>
  orRefusal(() => parser.parse(Slice.of(`"[${text}1]"`).part(2, text.length)).toString());
const parsed = (bytes) => JSON.parse(Buffer.from(bytes, 'latin1').toString());

function spoiled(values, text, insertions) {
  const at = values.random.below(text.length + 1);
  return text.slice(0, at) + values.pick(insertions) + text.slice(at + values.random.below(3));
}

test.each([
  [' { "a" : [ 1 ,\t2 ]\r\n} ', '{"a":[1,2]}'],
  ['{"a":1,"b":{"c":1,"c":2},"\\u0061":[3],"d":4,"b":5}', '{"a":[3],"b":5,"d":4}'],
  ['"\\/\\u0041\\u000A\\u001F\\u0022\\u007f\\ud83d\\udc1f"', asBytes('"/A\\n\\u001f\\"\x7f🐟"')],
  [
    '[1.0,1.50,1e2,-0,0.000001,0.00001,1e15,1e16,1e-400]',
    '[1.0,1.5,100.0,-0.0,1e-6,0.00001,1000000000000000.0,1e16,0.0]',
  ],
  ['[18446744073709551615,18446744073709551616]', '[18446744073709551615,1.8446744073709552e19]'],
  ['[-9223372036854775808,-9223372036854775809]', '[-9223372036854775808,-9.223372036854776e18]'],
])('%s is respelled', (text, expected) => expect(canonical(text)).toBe(expected));

test.each([
  ['', 'EOF while parsing a value at line 1 column 0'],
  ['[1', 'EOF while parsing a list at line 1 column 2'],
  ['{"a"', 'EOF while parsing an object at line 1 column 4'],
  ['"a\\', 'EOF while parsing a string at line 1 column 3'],
  ['[\n1,\n]', 'trailing comma at line 3 column 1'],
  ['{a:1}', 'key must be a string at line 1 column 2'],
  ['[1 2]', 'expected `,` or `]` at line 1 column 4'],
  ['nul!', 'expected ident at line 1 column 4'],
  ['01', 'invalid number at line 1 column 2'],
  ['1e999', 'number out of range at line 1 column 5'],
  ['truer', 'trailing characters at line 1 column 5'],
  ['"\\udc00"', 'lone leading surrogate in hex escape at line 1 column 7'],
  ['"\xc3"', "Couldn't parse as UTF-8 string"],
  ['['.repeat(200), 'recursion limit exceeded at line 1 column 128'],
])('%j is refused', (text, message) => expect(canonical(text)).toEqual({ message }));

test.each(SEEDS)(
  'spoiled JSON is taken just when JavaScript takes it, and means the same (seed %i)',
  (seed) => {
    const values = new Values(new Random(seed));
    const insertions = [...'"\\,:[]{} \n-+.e019u\xff', '', '\\u00e9', '\\ud83d', '"k1":2,', 'null'];
    const outcomes = new Set();
    for (let round = 0; round < 3000; round++) {
      const whole = print(values.value(values.random.below(12)));
      expect(canonical(whole)).toBe(whole);
      const text = spoiled(values, whole, insertions);
      const result = canonical(text);
      outcomes.add(typeof result);
      if (typeof result === 'string') {
        expect(parsed(result), text).toEqual(parsed(text));
        expect(canonical(result)).toBe(result);
      } else if (isUtf8(Buffer.from(text, 'latin1')) && !/hex escape|out of range/.test(result.message)) {
        expect(() => parsed(text), text).toThrow();
      }
    }
    expect(outcomes.size).toBe(2);
  },
);

test.each(SEEDS)('decimals of any length become the shortest, and are read exactly (seed %i)', (seed) => {
  const random = new Random(seed);
  const wrong = [];
  for (let round = 0; round < 30_000; round++) {
    const near =
      round % 8 === 0 ? 2 ** (random.below(72) - 18) : random.fraction() * 10 ** (random.below(24) - 6);
    const digits = (round % 2 ? String(near) : near.toPrecision(14 + random.below(5))).replace(
      /^\d+$/,
      '$&.0',
    );
    const text = round % 3 === 0 ? digits.replace(/\d$/, random.below(10)) : digits;
    const result = canonical(text);
    if (result !== print(Number(text)) || JsonNode.of(Slice.of(`-${result}`)).number !== -Number(text))
      wrong.push(text);
  }
  expect(wrong).toEqual([]);
});

test.each(SEEDS)('a spoiled path is refused, or gives JSON (seed %i)', (seed) => {
  const values = new Values(new Random(seed));
  const root = JsonNode.of(Slice.of('{"a":[1,2.5,"x",{"b":[],"c":"x+"},[null,true]],"b":{"a":-3}}'));
  const paths = [
    '$..a[1:-1:2]["b",\'c\']',
    '$.a[?(!(@.c =~ "(?i)[x-z]{1,2}|\\\\w") || @ in [1,{"b":[]}] && @ * 2 >= -$.b.a)]',
    '$.a[?match(concat(@, "y"), $.a[3].c) || @ subsetof $..* || @ empty true]',
    '($.a.length() + sum([1, 2.5])) % index($.a, -5)',
    '$.*.keys().append($..b).last()',
    'b.a',
    '$.b~',
  ];
  const insertions = [...'$@.*[]()?!,:\'"\\ -+~{}0a\xff', '', '..', ' == ', '.abs()', '99999999999999999999'];
  const outcomes = new Set();
  for (let round = 0; round < 4000; round++) {
    const path = spoiled(values, values.pick(paths), insertions);
    const result = orRefusal(() => serializeList(selectOrCompute(root, compilePath(path), new Work())));
    outcomes.add(typeof result);
    if (typeof result === 'string') expect(canonical(result), path).toBe(result);
  }
  expect(outcomes.size).toBe(2);
});

const matches = (regex, subject) =>
  new Regexes(new Work()).matches(Slice.of(asBytes(regex)), 'part', Slice.of(asBytes(subject)));

test.each(SEEDS)(
  "regular expressions match as JavaScript's do, where the dialects agree (seed %i)",
  (seed) => {
    const values = new Values(new Random(seed));
    const atoms = [
      'a',
      'B',
      'é',
      '🐟',
      '.',
      '[a-c]',
      '[^aé]',
      '\\d',
      '\\s',
      '\\p{Lu}',
      '\\P{N}',
      '\\x41',
      '\\.',
    ];
    const part = (depth) =>
      (depth > 0 && values.random.below(3) === 0
        ? `(${regex(depth - 1)}|${regex(depth - 1)})`
        : values.pick(atoms)) + values.pick(['', '', '', '*', '+?', '?', '{2}', '{1,3}']);
    const regex = (depth) =>
      values.pick(['', '^']) +
      range(1 + values.random.below(3), () => part(depth)).join('') +
      values.pick(['', '$']);
    for (let round = 0; round < 400; round++) {
      const [source, flags] = [regex(2), values.pick(['', 'i', 'm', 's'])];
      for (let left = 4; left > 0; left--) {
        const subject = range(values.random.below(6), () => values.pick([...'aaAbB1 .\néÉ🐟'])).join('');
        const expected = new RegExp(source, `u${flags}`).test(subject);
        expect(
          matches(flags ? `(?${flags})${source}` : source, subject),
          `/${source}/${flags} ${subject}`,
        ).toBe(expected);
      }
    }
  },
);

test.each([
  ['^\\w+$', 'naïve', 'na-ive'],
  ['\\bé', 'un été', 'café'],
  ['(?-u)^\\w$', 'e', 'é'],
  ['\\p{Greek}', 'λ', 'l'],
  ['^[a-z&&[^aeiou]]+$', 'fly', 'may'],
  ['^[[:digit:][:upper:]--7]+$', 'A1', 'A7'],
  ['[]a]', ']', 'b'],
  ['(?x) a \\  b # comment', 'a b', 'ab'],
  ['(?P<n>a(?i)b)c', 'aBc', 'aBC'],
  ['\\<b\\b{end}\\z', 'a b', 'ab'],
])('%s matches %s and not %s', (regex, yes, no) => {
  expect([matches(regex, yes), matches(regex, no)]).toEqual([true, false]);
});

test.each(['(a', 'a)', '[a', '*a', 'a{2,1}', '(?=a)', '(a)\\1', '\\p{Nope}', 'a|\\'])(
  '%s is not well formed, and matches nothing',
  (regex) => expect(matches(regex, `aa${regex}`)).toBe(false),
);
