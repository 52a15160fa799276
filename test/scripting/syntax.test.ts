import { describe, expect, test } from 'vitest';
import { dumpLibraries } from '../../src/store/rdb/payload';
import { Generator } from '../differential/generator';
import { cases, error } from '../support/cases';
import { hasRedis, startMayfly, startRedis } from '../support/servers';
import { Grammar } from './grammar';

const MUTANTS = Number(process.env.LUA_MUTANTS ?? 1500);
const SCRAPS = [
  ...`" ' \\ \\256 [[ ]] [=[ [= -- --[[ ( ) { } [ ] ... .. . : ; = , ~ # \` 1e 0x .5 1..2 \x01 \x7f \xff \r \n`.split(
    ' ',
  ),
  ...'end nil not break return do then else until in function local x'.split(' ').map((word) => ` ${word} `),
];

const times = (count, make, separator = ' ') =>
  Array.from({ length: count }, (_, i) => make(i)).join(separator);
const names = (count) => times(count, (i) => `v${i}`, ',');

/** Each with the size at about which Lua refuses it. */
const LIMITS = [
  [200, (n) => `return ${'('.repeat(n)}1${')'.repeat(n)}`],
  [200, (n) => `return ${'{'.repeat(n)}${'}'.repeat(n)}`],
  [200, (n) => `return ${'- '.repeat(n)}x`],
  [200, (n) => `return ${'x..'.repeat(n)}x`],
  [200, (n) => `${'do '.repeat(n)}${'end '.repeat(n)}`],
  [100, (n) => `${'return function() '.repeat(n)}${'end '.repeat(n)}`],
  [200, (n) => `local ${names(n)}`],
  [200, (n) => `local ${names(n)} for i = 1, 2 do end`],
  [200, (n) => `\nfunction t:f(${names(n)}, ...) end`],
  [200, (n) => `${names(n)} = 1`],
  [60, (n) => `local ${names(n)} return function()\nreturn function() return ${names(n)} end end`],
  [250, (n) => `return ${names(n)}`],
  [250, (n) => `f(${names(n)})`],
  [150, (n) => `local ${names(100)} t:f(1, {2, ${names(n - 50)}}, g(${names(n)}))`],
];

async function expectSameVerdicts(texts) {
  const loads = texts.map((text) => ['SCRIPT', 'LOAD', text]);
  const load = async (start) => (await (await start()).connect()).pipeline(loads);
  const [ours, theirs] = await Promise.all([startMayfly, startRedis].map(load));
  for (const [i, text] of texts.entries()) expect.soft(ours[i], text).toEqual(theirs[i]);
  return theirs.filter((reply) => reply.error).length / texts.length;
}

describe.skipIf(!hasRedis)(
  'SCRIPT LOAD takes what Redis takes, and refuses the rest in the same words',
  () => {
    test('for damaged programs', async () => {
      const mutants = Array.from({ length: MUTANTS }, (_, seed) => {
        const [dice, grammar] = [new Generator(seed), new Grammar(seed)];
        let text = grammar.laidOut(grammar.block(1, false));
        for (let edits = dice.int(0, 2); edits > 0; edits--) {
          const at = dice.int(0, text.length);
          text = text.slice(0, at) + dice.pick('', ...SCRAPS) + text.slice(at + dice.int(0, 3));
        }
        return text;
      });
      const refusedShare = await expectSameVerdicts(mutants);
      expect(refusedShare).toBeGreaterThan(0.3);
      expect(refusedShare).toBeLessThan(0.7);
    });

    test("on both sides of Lua's limits", async () => {
      const texts = LIMITS.flatMap(([size, make]) =>
        [-7, -6, -5, -4, -3, -2, -1, 0, 1].map((by) => make(size + by)),
      );
      expect(await expectSameVerdicts(texts)).toBeGreaterThan(0.2);
    });

    test('for rare mistakes', () =>
      expectSameVerdicts([
        '',
        ';',
        'x = 1;;',
        '\0',
        'x = "a\\0b" "c" = 1',
        '\xef\xbb\xbfreturn 1',
        'function f() return ... end',
        'while x do local function f() break end end',
        'repeat until function() break end',
        'return 0x1..x',
        'return 0x1.8',
        'return "a\\',
        'f\n(x)',
        'return {f\n(x)}',
        '(x) = 1',
        '(f())',
        'x, f() = 1',
        'goto x',
        'return [[ [[ ]]',
      ]));
  },
);

const run = (script, result) => [`EVAL ${JSON.stringify(script)} 0`, result];

cases('Lua', {
  'takes a semicolon after break': [run('for i=1,3 do break; end return 1', 1)],
  'reads a local operand after the call beside it': [
    run('local a=1 local function f() a=10 return 1 end return a+f()', 11),
    run('local a=1 local function f() a=10 return 1 end return a..f()', '11'),
    run('local t={1} local function f() t={2} return 1 end return t[f()]', 2),
  ],
  "stores a constructor's items after its keys": [run('return {"item", [1] = "key"}', ['item'])],
  'takes chains of any length': [
    run(`local x = 1 return x${' + x'.repeat(5000)}`, 5001),
    run(`local x = 4999 if ${times(5000, (i) => `x == ${i}`, ' or ')} then return 1 end`, 1),
    run(`local t = {n = 1} t.t = t function t:m() return self end return t${'.t:m()'.repeat(2000)}.n`, 1),
  ],
});

test.each([
  'return tostring\n(7)',
  'return 0x1.cp2 .. ""',
  `return ${'('.repeat(250)}"7"${')'.repeat(250)}`,
  `local ${names(199)} for i = 7, 7 do return i .. "" end`,
])('a stored library opens with what Lua refuses but Mayfly 0.2.0 took (%#)', async (body) => {
  const wire = await (await startMayfly()).connect();
  const source = `#!lua name=old\nredis.register_function('f', function() ${body} end)`;
  expect(await wire.call('FUNCTION', 'LOAD', source)).toEqual(error('Error compiling function'));
  expect(await wire.call('FUNCTION', 'RESTORE', dumpLibraries([source]))).toBe('OK');
  expect(await wire.run('FCALL f 0')).toBe('7');
});
