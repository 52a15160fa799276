import { describe, expect, test } from 'vitest';
import { translate } from '../../src/lua/compiler';
import { SourceError } from '../../src/lua/errors';
import { Machine } from '../../src/lua/machine';
import { parse } from '../../src/lua/parser';
import { LuaTable } from '../../src/lua/table';
import { Generator } from '../differential/generator';
import { error } from '../support/cases';
import { startMayfly, startMayflyProcess } from '../support/servers';
import { Programs } from './programs';

const MUTANTS = Number(process.env.LUA_MUTANTS ?? 300);
const JS_NAMES = [
  'constructor',
  '__proto__',
  'prototype',
  'toString',
  'length',
  'array',
  'nodes',
  'metatable',
  'frames',
  'value',
];
const INNER_NAMES = [
  'machine',
  'ops',
  'constants',
  'varargs',
  'Table',
  'first',
  't0',
  'k0',
  'v0',
  'g0',
  'this',
  'yield',
  'process',
];

async function evaluator(start = startMayfly, settings = {}) {
  const wire = await (await start(settings)).connect();
  return (script, ...args) => wire.call('EVAL', script, 0, ...args);
}

describe('the sandbox', () => {
  test("shows nothing of JavaScript's through any value", async () => {
    const run = await evaluator();
    const script = `local reached = {}
      for _, value in ipairs{{}, '', 1, true, type, function() end, cjson.null, coroutine.create(function() end), redis, cjson.decode('{}')} do
        for _, name in ipairs(ARGV) do
          local ok, found = pcall(function() return value[name] end)
          if ok and found ~= nil then reached[#reached + 1] = name end
        end
      end
      return reached`;
    expect(await run(script, ...JS_NAMES)).toEqual([]);
    expect(await run(`return cjson.decode('{"__proto__": {"x": 1}}').__proto__.x + #{__proto__ = 1}`)).toBe(
      1,
    );
    expect({}.x).toBeUndefined();
  });

  test('keeps the names of the generated code apart from those of a script', async () => {
    const run = await evaluator();
    for (const name of [...JS_NAMES, ...INNER_NAMES]) {
      expect(await run(`return ${name}`)).toEqual(error(`nonexistent global variable '${name}'`));
      expect(await run(`local ${name} = {${name} = 2} for i = 1, 2 do end return ${name}.${name} * 2`)).toBe(
        4,
      );
    }
  });

  test('takes any bytes in a string as data', async () => {
    const run = await evaluator();
    const everyByte = String.fromCharCode(...Array(256).keys()).replace('\r', '');
    for (const text of [
      everyByte,
      '"); process.exit(); ("',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text.
      '`${process.exit()}`',
      '*/ \\',
      '\xe2\x80\xa8 $& $1',
    ]) {
      expect(await run(`local t = {[ [==[${text}]==] ] = 1} return next(t) --[==[${text}]==]`)).toBe(text);
      expect(await run('return select(2, pcall(loadstring("error(0, 0)", ARGV[1])))', text)).toBe(0);
    }
  });

  test('lets no script change what the next one sees', async () => {
    const run = await evaluator();
    for (const attempt of [
      'rawset(_G, "x", 1)',
      'setmetatable(_G, nil)',
      'getmetatable(_G).__index = nil',
      'getmetatable("").__index = {}',
      'table.insert(math, 1)',
      'loadstring("x = 1")()',
      'setmetatable({}, {__newindex = redis}).call = 1',
    ]) {
      expect(await run(attempt), attempt).toEqual(error('Attempt to modify a readonly table'));
    }
    const seeded = await run('math.randomseed(1) return math.random(2^30)');
    await run('cjson.encode_number_precision(1) redis.setresp(3) math.randomseed(1) setmetatable(KEYS, {})');
    expect(
      await run('return {cjson.encode(1.25), redis.call("get", "k") == false, getmetatable(KEYS)}'),
    ).toEqual(['1.25', 1]);
    expect(await run('return math.random(2^30)')).not.toBe(seeded);
  });
});

describe('limits', () => {
  test('end deep recursion and nesting in an error', async () => {
    const run = await evaluator();
    for (const [script, message] of [
      ['local function f() f() end f()', 'stack overflow'],
      [`local function f(...) return f(${'1, '.repeat(200)}...) end f()`, 'user_script:1: stack overflow'],
      [
        'local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x',
        'C stack overflow',
      ],
      ['local function f() coroutine.wrap(f)() end f()', 'C stack overflow'],
      ['local function f() string.gsub("a", "a", f) end f()', 'C stack overflow'],
      ['return cmsgpack.unpack(("\\145"):rep(1e6))', 'stack overflow'],
      ['cjson.decode_max_depth(1e7) return cjson.decode(("["):rep(1e6))', 'stack overflow'],
      ['return ("a"):rep(1e4):find(("a?"):rep(1e4))', 'pattern too complex'],
      [`return ${'('.repeat(1e5)}1${')'.repeat(1e5)}`, 'too many syntax levels'],
      [`return ${'{'.repeat(300)}${'}'.repeat(300)}`, 'too many syntax levels'],
      [`${'do '.repeat(300)}${'end '.repeat(300)}`, 'too many syntax levels'],
      ['local x '.repeat(201), 'more than 200 local variables'],
      [' '.repeat(5e6), 'chunk is longer than'],
    ]) {
      expect(await run(script), script.slice(0, 80)).toEqual(error(message));
    }
    // Unwrapped in a loop, as the reply is too deep for whatever recurses.
    let innermost = await run('local t = {} t[1] = t return t');
    while (Array.isArray(innermost)) innermost = innermost[0];
    expect(innermost).toEqual(error('reached lua stack limit'));
  });

  test('leave room for long flat code', async () => {
    const run = await evaluator();
    const branches = Array.from({ length: 2000 }, (_, i) => `x == ${i} then return ${i}`).join(' elseif ');
    expect(await run(`local x = 1999 if ${branches} end`)).toBe(1999);
    expect(await run(`local x = 1 return x${' + x'.repeat(300)}`)).toBe(301);
    expect(await run(`return #{${'"item",'.repeat(1e4)}}`)).toBe(1e4);
  });

  test('end runaway allocation in an error that pcall cannot catch', async () => {
    const run = await evaluator(startMayflyProcess, { 'script-memory-limit': '8mb' });
    const doubled = 'local t = {("x"):rep(100)} for i = 1, 15 do t = {t, t, t, t} end';
    for (const script of [
      'local s = "x" while true do s = s .. s end',
      'local t = {} while true do t[#t + 1] = {} end',
      'local f while true do local g = f f = function() return g end end',
      'return string.rep("x", 2^31 - 1)',
      'return ("x"):rep(1e5):gsub(".", ("y"):rep(1e5))',
      'return cjson.encode(cjson.encode_sparse_array(false, 0) == nil or {[2^40] = 1})',
      `${doubled} return cjson.encode(t)`,
      `${doubled} return cmsgpack.pack(t)`,
      `${doubled} return t`,
    ]) {
      expect(await run(`return select(2, pcall(function() ${script} end))`), script).toEqual(
        error('not enough memory'),
      );
    }
    expect(await run('return #("x"):rep(1e6)')).toBe(1e6);
  });
});

describe('the compiler, given damaged programs', () => {
  const SCRAPS = [
    '"',
    "'",
    '\\',
    '[[',
    ']]',
    '--',
    '(',
    ')',
    '...',
    '\0',
    '\xff',
    '\r',
    ' end ',
    ' nil ',
    ' not ',
    '.',
    ':',
    '=',
    ',',
    '1e999',
    ' break ',
    '`',
    '#',
  ];
  const mutants = Array.from({ length: MUTANTS }, (_, seed) => {
    const dice = new Generator(seed);
    let text = new Programs(seed).block(1).replaceAll('note', 'SECRET');
    for (let edits = dice.int(0, 2); edits > 0; edits--) {
      const at = dice.int(0, text.length);
      text = text.slice(0, at) + dice.pick('', ...SCRAPS) + text.slice(at + dice.int(0, 3));
    }
    return `local SECRET, echo, m, n, s, t, u = type, unpack, 1, 2, 's', {}, {} ${text}`;
  });

  test('puts no word of theirs into its code, except in string literals', () => {
    const options = { source: '@SECRET', globals: new LuaTable() };
    let translated = 0;
    for (const text of mutants) {
      try {
        const { code } = translate(new Machine(undefined), parse(text, {}), options);
        expect(code.replace(/"(?:[^"\\]|\\.)*"/g, ''), text).not.toMatch(
          /SECRET|[^\w\s.,;:?!=<>+*/&|()[\]{}-]/,
        );
        translated++;
      } catch (thrown) {
        if (!(thrown instanceof SourceError)) throw thrown;
      }
    }
    expect(translated).toBeGreaterThan(MUTANTS / 4);
  });

  test('never fails in a way of its own', async () => {
    const wire = await (await startMayfly()).connect();
    for (const text of mutants) {
      // A mutant may loop for ever, so one that has a `while` or `repeat` is only compiled.
      const reply = await wire.call(
        ...(/while|repeat|1e999/.test(text) ? ['SCRIPT', 'LOAD', text] : ['EVAL', text, 0]),
      );
      if (reply?.error) expect(reply.error, text).toMatch(/user_script:\d+|=\[C\]/);
    }
  });
});
