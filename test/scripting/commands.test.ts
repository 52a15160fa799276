import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { cases, error } from '../support/cases';
import { hasRedis, startMayfly, startRedis } from '../support/servers';

const digest = (script) => createHash('sha1').update(script).digest('hex');
const library = (name, ...lines) => [`#!lua name=${name}`, ...lines].join('\n');
const ECHO = library(
  'tools',
  "redis.register_function('echo', function(keys, args) return {keys, args} end)",
);
const COUNTER = library(
  'counter',
  'local count = 0',
  "redis.register_function{function_name = 'Count', callback = function() count = count + 1 return count end,",
  "  flags = {'no-writes', 'allow-stale'}, description = 'Counts its calls'}",
);
const evaluate = (script, ...rest) => ['EVAL', script, ...(rest.length > 0 ? rest : [0])];

const RESULTS = [
  '1, 2',
  '3.99',
  '-0.5',
  '2^53',
  'true',
  'false',
  'nil',
  '"a\\0b"',
  'type',
  'cjson.null',
  '{1, "a", {true, false}, nil, 5}',
  '{ok = "a\\r\\nb"}',
  '{err = "CODE text\\r\\n"}',
  '{err = "bare"}',
  '{{err = "E nested"}, {ok = 1}}',
  '{double = 1.5}',
  '{double = 1/0}',
  '{big_number = "12\\n3"}',
  '{map = {a = 1, b = {2}}}',
  '{set = {x = true}}',
  '{verbatim_string = {format = "md", string = "text"}}',
  'setmetatable({}, {__index = function() return 1 end})',
];
const CALLS = [
  '"get", "none"',
  '"hgetall", "h"',
  '"zscore", "z", "m"',
  '"zrange", "z", 0, -1, "withscores"',
  '"smembers", "s"',
  '"ping"',
  '"blpop", "none", 0',
  '"incr", "h"',
  '"mget", "none", "n"',
  '"incrby", "n", 0',
  '"exists", "h"',
  '"multi"',
  '"client", "x"',
  '',
];

const TRANSCRIPT = [
  ['HSET', 'h', 'f', 'v'],
  ['ZADD', 'z', 1.5, 'm'],
  ['SADD', 's', 'a'],
  ['SET', 'n', '-9007199254740993'],
  ...[2, 3].flatMap((protocol) => [
    ...RESULTS.map((result) => evaluate(`redis.setresp(${protocol}) return ${result}`)),
    ...CALLS.flatMap((call) => [
      evaluate(`redis.setresp(${protocol}) return redis.call(${call})`),
      evaluate(`redis.setresp(${protocol}) return cjson.encode({redis.pcall(${call})})`),
    ]),
  ]),
  ...[
    'error("a")',
    '\n\nerror("a", 0)',
    'error({err = "CODE b"})',
    'local x =\nnil + 1',
    'return nothing',
    'KEYS = 1',
    'table.sort({1, 2}, error)',
    'redis.log()',
    'redis.log(9, "x")',
    'redis.log(redis.LOG_DEBUG, "x")',
    'redis.setresp(4)',
    'redis.sha1hex()',
    'redis.set_repl(9)',
    'return redis.replicate_commands()',
    'x = = 1',
    '#!lua',
    '#!js\n',
    '#!lua a=b\n',
    '#!lua flags=what\n',
    '#!lua flags=\nreturn 1',
    '#!lua flags=no-writes\nredis.call("del", "x")',
    'redis.call("select", 1) return redis.call("exists", "h")',
  ].map((script) => evaluate(script)),
  ['EXISTS', 'h'],
  evaluate('return {KEYS, ARGV}', 2, 'a', 'b\xff', '', 'a longer argument'),
  ...[-1, 2, 'x'].map((count) => evaluate('return 1', count, 'a')),
  ['EVAL_RO', 'return redis.call("publish", "a", "b")', 0],
  ['EVAL_RO', '#!lua\nreturn 1', 0],
  ['SCRIPT', 'LOAD', 'return 7'],
  ['EVALSHA', digest('return 7').toUpperCase(), 0],
  ['EVALSHA', `${digest('return 7').slice(0, 39)}x`, 0],
  ['EVALSHA_RO', 'short', 'x'],
  ['SCRIPT', 'EXISTS', digest('return 7'), 'x'],
  ['SCRIPT', 'FLUSH', 'x'],
  ['SCRIPT', 'FLUSH', 'ASYNC'],
  ['EVALSHA', digest('return 7'), 0],
  ['SCRIPT', 'KILL'],
  ['SCRIPT', 'DEBUG', 'x'],
  ...[
    COUNTER,
    COUNTER,
    'return 1',
    '#!lua\n',
    '#!js name=a\n',
    library('a-b', ''),
    library('a x=1', ''),
    library('a', ''),
    library('a', 'x = = 1'),
    library('a', 'redis.call("ping")'),
    library('a', 'local x = math'),
    library('a', 'redis.register_function("count", redis.log)'),
    library('a', 'redis.register_function("f")'),
    library('a', 'redis.register_function{function_name = "f", flags = {"x"}}'),
  ].map((source) => ['FUNCTION', 'LOAD', source]),
  ['FCALL', 'count', 0],
  ['FCALL_RO', 'COUNT', 0],
  ['FUNCTION', 'LIST', 'WITHCODE'],
  ['FUNCTION', 'LOAD', 'REPLACE', COUNTER],
  ['FCALL', 'count', 0],
  ['FUNCTION', 'LOAD', ECHO],
  ['FCALL', 'echo', 1, 'k', 'v'],
  ['FCALL', 'echo', 'x'],
  ['FCALL_RO', 'echo', 0],
  ['FUNCTION', 'LIST', 'LIBRARYNAME', 'T*'],
  ['FUNCTION', 'STATS'],
  ['FUNCTION', 'DELETE', 'tools'],
  ['FUNCTION', 'DELETE', 'tools'],
  ['FCALL', 'echo', 0],
  ['FUNCTION', 'RESTORE', 'junk'],
  ['FUNCTION', 'FLUSH'],
  ['FUNCTION', 'LIST'],
];

describe.skipIf(!hasRedis)('scripts and functions, beside Redis', () => {
  test.each([2, 3])('give the same frames in RESP%i', async (protocol) => {
    const [ours, theirs] = await Promise.all(
      [startMayfly, startRedis].map(async (start) => (await start()).connect(protocol)),
    );
    for (const words of TRANSCRIPT)
      expect.soft(await ours.frame(...words), words.join(' ')).toEqual(await theirs.frame(...words));
    for (const field of ['total_error_replies', 'errorstat_ERR', 'errorstat_CODE']) {
      expect(await ours.info(field), field).toBe(await theirs.info(field));
    }
  });

  test('libraries move between the two in dumps', async () => {
    const [ours, theirs] = await Promise.all(
      [startMayfly, startRedis].map(async (start) => (await start()).connect()),
    );
    await ours.call('FUNCTION', 'LOAD', ECHO);
    await theirs.call('FUNCTION', 'LOAD', COUNTER);
    expect(await theirs.call('FUNCTION', 'RESTORE', await ours.call('FUNCTION', 'DUMP'))).toBe('OK');
    const both = await theirs.call('FUNCTION', 'DUMP');
    expect(await ours.call('FUNCTION', 'RESTORE', both)).toEqual(error('Library tools already exists'));
    expect(await ours.call('FCALL', 'count', 0)).toEqual(error('Function not found'));
    expect(await ours.call('FUNCTION', 'RESTORE', both, 'REPLACE')).toBe('OK');
    expect(await ours.call('FCALL', 'count', 0)).toBe(1);
  });
});

cases('scripts under guards', {
  'at the memory limit, flags decide': [
    ['SET k v'],
    ['CONFIG SET maxmemory 1'],
    [`EVAL "return redis.call('get', 'k')" 0`, 'v'],
    [`EVAL "return redis.call('set', 'k', 1)" 0`, error('OOM command not allowed')],
    [`EVAL "#!lua\\nreturn 1" 0`, error('OOM')],
    [`EVAL "#!lua flags=allow-oom\\nreturn redis.call('set', 'k', 1)" 0`, 'OK'],
    [`EVAL "redis.call('del', 'k') return redis.call('set', 'k', 2)" 0`, 'OK'],
  ],
  "a script has its caller's permissions": [
    ['ACL SETUSER reader on nopass +eval +get ~a*'],
    ['AUTH reader any'],
    [`EVAL "return {redis.acl_check_cmd('get', 'a'), redis.acl_check_cmd('get', 'b')}" 0`, [1, null]],
    [`EVAL "return redis.call('get', 'b')" 0`, error('ACL failure in script')],
  ],
});

describe('on Mayfly', () => {
  test("a script's writes are propagated as one unit, without those that it keeps back", async () => {
    const { connect, engine } = await startMayfly();
    let stream = '';
    engine.effects.log.toggleSink(
      (block, start, length) => (stream += block.bytes.toString('latin1', start, start + length)),
      true,
    );
    const script = `redis.call('set', 'a', 1) redis.call('get', 'a')
      redis.set_repl(redis.REPL_NONE) redis.call('set', 'b', 2) redis.set_repl(redis.REPL_ALL)
      redis.call('incrbyfloat', 'a', 0.5) error('late')`;
    expect(await (await connect()).call(...evaluate(script))).toEqual(error('late'));
    expect(stream.replace(/[*$]\d+\r\n/g, '').replaceAll('\r\n', ' ')).toBe(
      'MULTI SELECT 0 set a 1 SET a 1.5 KEEPTTL EXEC ',
    );
  });

  test('the cache drops the least recently used scripts of EVAL, and none of SCRIPT LOAD', async () => {
    const wire = await (await startMayfly()).connect();
    const scripts = Array.from({ length: 502 }, (_, i) => `return ${i}`);
    await wire.call('SCRIPT', 'LOAD', scripts[0]);
    await wire.pipeline(scripts.slice(0, 501).map((script) => evaluate(script)));
    await wire.call('EVALSHA', digest(scripts[1]), 0);
    await wire.call(...evaluate(scripts[501]));
    expect(await wire.call('SCRIPT', 'EXISTS', ...scripts.slice(0, 4).map(digest))).toEqual([1, 1, 0, 1]);
    expect(await wire.info('evicted_scripts')).toBe('1');
  });
});

const twice = (step) => [step, step];

cases('a call that runs again', {
  'tells keys of one length apart, whatever has become of KEYS': [
    ['MSET aa 1 bb 2 cc 3'],
    ...twice([
      `EVAL "KEYS[2] = 'cc' return redis.call('mget', KEYS[1], KEYS[2], 'b' .. 'b')" 2 aa bb`,
      ['1', '3', '2'],
    ]),
    [`EVAL "return redis.call('get', ARGV[1])" 0 bb`, '2'],
  ],
  'finds its subcommand anew': [
    ['SET k 1'],
    [`EVAL "return redis.call('object', ARGV[1], 'k')" 0 encoding`, 'int'],
    [`EVAL "return redis.call('object', ARGV[1], 'k')" 0 nonsense`, error('Unknown Redis command')],
  ],
  'raises its error even if its result is ignored': [
    ['SET k text'],
    ...twice([`EVAL "redis.call('incr', 'k') return 1" 0`, error('not an integer')]),
    ...twice([`EVAL "redis.pcall('incr', 'k') return 1" 0`, 1]),
  ],
  'is still closed to a library that is being loaded': [
    [
      `FUNCTION LOAD "#!lua name=l\\nlocal function f() return redis.call('ping') end f()"`,
      error("nonexistent global variable 'call'"),
    ],
    [`FUNCTION LOAD "#!lua name=l\\nlocal n = math.floor(1.5)"`, error("nonexistent global variable 'math'")],
  ],
});
