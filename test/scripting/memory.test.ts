import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { error } from '../support/cases';
import { shortageOf, startMayfly, startMayflyProcess, until } from '../support/servers';
import { Wire } from '../support/wire';

const MIB = 2 ** 20;
const HEAP_MIB = 96;
const NO_MEMORY = error('not enough memory');

/** A program with a small heap and an embedded server. For each message, it keeps that many MiB of objects. */
const HOST = `const kept = [];
  const used = () => process.memoryUsage().heapUsed / ${MIB};
  process.on('message', (mib) => {
    for (let i = 0; i < mib * 64; i++) kept.push(new Array(2046).fill(kept));
    process.send(used());
  });
  require(${JSON.stringify(join(import.meta.dirname, '../..'))}).startServer().then(({ port }) => process.send(port));`;

async function inSmallHeap() {
  const words = [`--max-old-space-size=${HEAP_MIB}`, '-e', HOST];
  const child = spawn(process.execPath, words, { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  onTestFinished(() => child.kill('SIGKILL'));
  const [port] = await once(child, 'message');
  const connect = async () => {
    const wire = await Wire.connect(port);
    onTestFinished(() => wire.close());
    return wire;
  };
  const fill = (mib) => child.send(mib) && once(child, 'message');
  return { wire: await connect(), connect, fill };
}

const hoarding = (value, setUp = '') => `${setUp} local t = {} for i = 1, 1e9 do t[i] = ${value} end`;
const library = (name, setUp, body) =>
  `#!lua name=${name}\n${setUp} redis.register_function('${name}', function(keys, args) ${body} end)`;
const BIG = 'local big = ("x"):rep(2e7)';
const LIST = 'local list = {} for i = 1, 7000 do list[i] = i end';
const CHURN = 'for i = 1, 100 do local t = {} for j = 1, 4e3 do t[j] = {} end end return 1';

const HOGS = {
  'an array': hoarding('i'),
  keys: 'local t = {} for i = 1, 1e9 do rawset(t, -i, i) end',
  'unpacked lists': hoarding('{unpack(list)}', LIST),
  arguments: `${LIST} local function f(...) f(...) end f(unpack(list))`,
  'a long constructor': hoarding(`{${'1,'.repeat(2e4)}}`),
  'a long function': hoarding('f()', `local function f() return {${'{},'.repeat(3000)}} end`),
  'no loop': `local s, t = ("x"):rep(6e4), {} ${'t[#t + 1] = string.upper(s) '.repeat(2000)}`,
  'joined strings': hoarding('s .. i', 'local s = ("x"):rep(6e4)'),
  'caught errors': hoarding('select(2, pcall(assert, false, big))', BIG),
  'an error of line breaks': 'error(("\\n"):rep(2e7))',
  'a status of line breaks': 'return {ok = ("\\n"):rep(2e7)}',
  'a line of the log': `${BIG} redis.log(0, big, big, big, big, big, big)`,
  'reversed strings': hoarding('big:reverse()', BIG),
  'large values': hoarding('redis.call("get", "k")', 'redis.call("setrange", "k", 5e6, "x")'),
  'a huge value': 'redis.call("setrange", "k", 1e8, "x") return #redis.call("get", "k")',
  'a long stream':
    'for i = 1, 4e5 do redis.call("xadd", "s", "*", "f", i) end return #redis.call("xrange", "s", "-", "+")',
  JSON: 'return #cjson.decode("[" .. ("1.5,"):rep(4e6) .. "true]")',
  'loaded code': 'return loadstring(("a()"):rep(1e6))',
  'its own text': 'a()'.repeat(1e6),
};

describe('in a small heap', () => {
  test('a script that would fill it is refused, and the next one runs', async () => {
    const { wire } = await inSmallHeap();
    for (const [name, script] of Object.entries(HOGS)) {
      expect(await wire.call('EVAL', script, 0), name).toEqual(NO_MEMORY);
      expect(await wire.call('EVAL', 'return #("x"):rep(1e7)', 0), name).toBe(1e7);
    }
    expect(await wire.call('EVAL', 'return 1', 0, ...Array(200).fill(Buffer.alloc(500_000)))).toEqual(
      NO_MEMORY,
    );
    expect(await wire.call('FCALL', Buffer.alloc(100 * MIB, 'X'), 0)).toEqual(error('Function not found'));
  });

  test('a library that keeps ever more is refused, and no other script is', async () => {
    const { wire } = await inSmallHeap();
    await wire.call('FUNCTION', 'LOAD', library('keep', 'local t = {}', 't[#t + 1] = args[1]:upper()'));
    await wire.call('FUNCTION', 'LOAD', library('churn', 'local limit = 1', CHURN));
    const calls = Array(200).fill(['FCALL', 'keep', 0, 'x'.repeat(10_000)]);
    const refusal = await until(async () => (await wire.pipeline(calls)).find((reply) => reply));
    expect(refusal).toEqual(NO_MEMORY);
    expect(await wire.run('FCALL churn 0')).toBe(1);
    expect(await wire.call('EVAL', CHURN, 0)).toBe(1);
    await wire.run('FUNCTION DELETE keep');
    expect(await wire.call('FUNCTION', 'LOAD', library('again', 'local t = {}', CHURN))).toBe('again');
    expect(await wire.run('FCALL again 0')).toBe(1);
  });

  test('libraries stop loading before they fill it', async () => {
    const { wire } = await inSmallHeap();
    let count = 0;
    const load = () =>
      wire.call('FUNCTION', 'LOAD', library(`f${count++}`, 'local s = ("x"):rep(3e6)', 'return #s'));
    expect(await until(async () => (await load()).error)).toContain('not enough memory');
    expect(await wire.run('FCALL_RO none 0')).toEqual(error('Function not found'));
  });

  test('the cache stops growing, and every script in it still runs', async () => {
    const { wire } = await inSmallHeap();
    const digests = [];
    const load = (n) => wire.call('SCRIPT', 'LOAD', `return ${n}, "${'\x01'.repeat(200_000)}"`);
    let reply = await load(0);
    for (; !reply.error; reply = await load(digests.length)) digests.push(reply);
    expect(reply).toEqual(error('OOM the script cache is full'));
    for (const [n, digest] of [...digests.entries(), [0, digests[0]]])
      expect(await wire.call('EVALSHA', digest, 0)).toBe(n);
    expect(await wire.run('EVAL "return 7" 0')).toBe(7);
    await wire.run('SCRIPT FLUSH');
    expect(await load(0)).toBe(digests[0]);
  });

  test('that its host has filled, scripts and writes go on', async () => {
    const { wire, fill } = await inSmallHeap();
    await wire.call('FUNCTION', 'LOAD', library('count', 'local n = 0', `n = n + 1 ${CHURN}`));
    expect(await wire.run('FCALL count 0')).toBe(1);
    // The host's objects will replace what this leaves.
    expect(await wire.call('EVAL', hoarding('{}'), 0)).toEqual(NO_MEMORY);
    await fill(HEAP_MIB * 0.7);
    for (let i = 0; i < 10; i++) expect(await wire.call('SET', i, Buffer.alloc(MIB))).toBe('OK');
    expect(await wire.call('EVAL', CHURN, 0)).toBe(1);
    expect(await wire.run('FCALL count 0')).toBe(1);
    for (let i = 0; i < 5; i++) expect(await wire.call('EVAL', hoarding('{}'), 0)).toEqual(NO_MEMORY);
    expect(await wire.run("EVAL \"return redis.call('set', 'k', 1)\" 0")).toBe('OK');
  });

  test('that its host fills while a script is busy, the script goes on', async () => {
    const { wire, connect, fill } = await inSmallHeap();
    const other = await connect();
    await wire.run('CONFIG SET busy-reply-threshold 1');
    const reply = wire.call('EVAL', 'while true do end', 0);
    const isBusy = async () => (await other.call('PING')).error?.startsWith('BUSY');
    await until(isBusy);
    await fill(HEAP_MIB * 0.7);
    await until(isBusy, 1000);
    expect(await other.run('SCRIPT KILL')).toBe('OK');
    expect(await reply).toEqual(error('Script killed'));
  });
});

describe('script-memory-limit counts only what a script holds', () => {
  const SETTINGS = { 'script-memory-limit': '8mb' };

  test.each([
    ['garbage', 'for i = 1, 20 do local t = {} for j = 1, 4e4 do t[j] = {} end end'],
    ['effects', 'local s = ("x"):rep(3e5) for i = 1, 250 do redis.call("set", "k", s) end'],
    ['stored values', 'for i = 1, 5e4 do redis.call("hset", i, "f", ("x"):rep(70)) end'],
    ['deleted values', 'for i = 1, 60 do redis.call("del", i) for j = 1, 1e5 do end end'],
    ['replies that it ignores', 'redis.call("mget", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)'],
  ])('and not %s', async (name, script) => {
    const wire = await (await startMayflyProcess({ ...SETTINGS, appendonly: 'yes' })).connect();
    if (/deleted|replies/.test(name)) for (let i = 1; i <= 60; i++) await wire.call('SETRANGE', i, MIB, 'x');
    expect(await wire.call('EVAL', `${script} return 1`, 0)).toBe(1);
  });
});

test('on a full machine, a script that holds much is refused', async () => {
  const { server, connect } = await startMayfly();
  shortageOf(server).measureSystem = () => 0;
  const wire = await connect();
  expect(await wire.call('EVAL', 'return #("x"):rep(1e8)', 0)).toEqual(NO_MEMORY);
  expect(await wire.call('EVAL', 'return #("x"):rep(1e6)', 0)).toBe(1e6);
});
