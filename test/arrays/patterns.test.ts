import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { ReplyError } from '../../src/base/errors';
import { matchesGlob } from '../../src/base/glob';
import { Budget } from '../../src/base/patterns/budget';
import { AutomatonCache } from '../../src/base/patterns/cache';
import { Substring } from '../../src/base/patterns/substring';
import { globPattern } from '../../src/types/array/patterns/glob';
import { regexPattern } from '../../src/types/array/patterns/regex';
import { Generator } from '../differential/generator';
import { error } from '../support/cases';
import { startMayfly } from '../support/servers';
import { SEEDS } from '../values/harness';

function matcher(dialect, pattern, ignoresCase = false) {
  const budget = new Budget();
  const automaton = new AutomatonCache().get(dialect, Slice.of(pattern), ignoresCase, budget);
  return (text) => automaton.matches(Slice.of(text), budget);
}

const madeOf = (g, most, parts) => g.some(0, most, () => g.pick(...parts)).join('');

/** In the part of the dialect that JavaScript shares. */
function regexFor(g, depth = 2) {
  const atom = () =>
    depth > 0 && g.chance(0.3)
      ? `(${regexFor(g, depth - 1)})`
      : g.pick('a', 'b', 'B', '.', '[a-b]', '[^a]', '\\d', '\\W');
  const piece = () =>
    g.chance(0.1) ? g.pick('^', '$') : atom() + g.pick('', '', '*', '+', '?', '{2}', '{1,3}', '{2,}', '*?');
  return g.some(1, 2, () => g.some(1, 3, piece).join('')).join('|');
}

test.each(SEEDS)("regular expressions match as JavaScript's do (seed %i)", (seed) => {
  const g = new Generator(seed);
  for (let round = 0; round < 500; round++) {
    const [regex, ignoresCase] = [regexFor(g), g.chance(0.3)];
    const texts = g.some(10, 10, () => madeOf(g, 6, 'aabAB1 \n'));
    const own = new RegExp(regex, ignoresCase ? 'si' : 's');
    expect(texts.filter(matcher(regexPattern, regex, ignoresCase)), regex).toEqual(
      texts.filter((it) => own.test(it)),
    );
  }
});

test.each(SEEDS)('globs match as they do for KEYS, and texts as for includes (seed %i)', (seed) => {
  const g = new Generator(seed);
  for (let round = 0; round < 2000; round++) {
    const [glob, needle] = [madeOf(g, 6, 'ab**?[]^-\\'), madeOf(g, 5, 'aaB')];
    const texts = g.some(10, 10, () => madeOf(g, 3, 'aab]^-\\'));
    expect(texts.filter(matcher(globPattern, glob)), glob).toEqual(
      texts.filter((it) => matchesGlob(Slice.of(glob), Slice.of(it))),
    );
    const text = madeOf(g, 12, 'aAab');
    expect(new Substring(Slice.of(needle), true).matches(Slice.of(text))).toBe(
      text.toLowerCase().includes(needle.toLowerCase()),
    );
  }
});

test.each(SEEDS)('any text is a regular expression or an error (seed %i)', (seed) => {
  const g = new Generator(seed);
  const outcomes = new Set();
  for (let round = 0; round < 5000; round++) {
    try {
      outcomes.add(
        matcher(regexPattern, madeOf(g, 8, [...'a1(()[]{},|*?\\^-:#xQEi\0\xff', '(?', '[[:']))('a1-'),
      );
    } catch (thrown) {
      expect(thrown).toBeInstanceOf(ReplyError);
      outcomes.add(thrown.message);
    }
  }
  expect(outcomes.size).toBeGreaterThan(10);
});

test.each([
  ['\\<fly\\>', 'a fly.', 'mayfly'],
  ['a\\B', 'ab', 'a b'],
  ['^[[:upper:][:digit:]]+$', 'A1', 'a1'],
  ['[]\\]x', '\\x', 'ax'],
  ['a(?i)b', 'aB', 'AB'],
  ['(?i:a)b', 'Ab', 'AB'],
  ['(?n)a.b', 'a b', 'a\nb'],
  ['\\Qa.\\E$', 'a.', 'ab'],
  ['\\x00\\x{ff}', '\0\xff', '\0'],
  ['^a{,2}$', '', 'aaa'],
  ['a)', 'a)', 'a'],
  ['(?i)\xe0', '\xe0', '\xc0'],
])("%s is read in TRE's dialect", (regex, matching, other) => {
  expect([matching, other].map(matcher(regexPattern, regex))).toEqual([true, false]);
});

test.each([
  ['', 'regular expression is empty'],
  ['(a', "Missing ')'"],
  ['[a', "Missing ']'"],
  ['a{1', "Missing '}'"],
  ['a{2,1}', 'Invalid contents of {}'],
  ['a{256}', 'RE_DUP_MAX'],
  ['a**', 'Invalid use of repetition operators'],
  ['[b-a]', 'Invalid character range'],
  ['[[:bug:]]', 'Unknown character class name'],
  ['a\\', 'Trailing backslash'],
  ['(a)\\1', 'backreferences are not supported'],
  ['(a)\\2', 'Invalid back reference'],
  ['(a){~1}', 'approximate matching'],
  ['((a{255}){255}){255}', 'pattern is too large'],
  ['(){255}{255}{255}{255}', 'pattern is too large'],
  ['('.repeat(2048), 'nested more than 250 deep'],
  [`${'('.repeat(250)}a${'?'.repeat(1500)}${')'.repeat(250)}\\1`, 'backreferences are not supported'],
])('bad regular expression %# is refused', async (regex, reason) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call('ARGREP', 'none', '-', '+', 'RE', regex)).toEqual(error(reason));
});

test('a pattern with more states than are remembered still matches', () => {
  const g = new Generator(1);
  const texts = g.some(300, 300, () => madeOf(g, 60, 'ab'));
  expect(texts.filter(matcher(regexPattern, 'a.{12}b$'))).toEqual(texts.filter((it) => /a.{12}b$/.test(it)));
});

test('no pattern takes long', async () => {
  const wire = await (await startMayfly()).connect();
  await wire.call('ARSET', 'a', 0, 'a'.repeat(100_000));
  const grep = (...words) => wire.call('ARGREP', 'a', '-', '+', ...words);
  expect(
    await grep('RE', '(a*)*b', 'RE', '(a|aa)+b', 'GLOB', '*a*a*a*a*b', 'MATCH', `${'a'.repeat(50_000)}b`),
  ).toEqual([]);
  expect(await grep('GLOB', `*${'a'.repeat(50_000)}b`)).toEqual(error('takes too long'));
  expect(await grep('GLOB', 'a'.repeat(300_000))).toEqual(error('too large'));
});
