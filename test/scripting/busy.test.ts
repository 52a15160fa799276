import { describe, expect, test } from 'vitest';
import { error } from '../support/cases';
import { onBoth, startMayfly, startMayflyProcess, until } from '../support/servers';

const SETTINGS = { 'busy-reply-threshold': 5 };
const untilBusy = (wire) => until(async () => (await wire.call('PING')).error?.startsWith('BUSY'));

const ENDLESS = {
  'a loop': 'while true do end',
  'pcall in a loop': 'while true do pcall(function() repeat redis.call("ping") until false end) end',
  'tail calls': 'local function f() return f() end f()',
  'calls without a loop': 'local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(100)',
  'calls without recursion': `local function f() end ${'local function h() f() f() end local function f() h() h() end '.repeat(40)} f()`,
  'a metamethod': 'return setmetatable({}, {__index = function() for i = 1, math.huge do end end}).x',
  'a comparison in sort': 'table.sort({1, 2}, function() while true do end end)',
  'a replacement in gsub': 'string.gsub("a", "a", function() while true do end end)',
  'a library function as iterator': 'for _ in os.clock do end',
  'nested coroutines': 'coroutine.wrap(function() coroutine.wrap(function() while true do end end)() end)()',
  'an error handler': 'xpcall(error, function() while true do end end)',
  'slow steps': 'local s = ("x"):rep(2e6) while true do redis.sha1hex(s) end',
  'loaded code': 'loadstring("while true do end")()',
};

test('every endless script can be killed, from a new connection too', async () => {
  const { connect } = await startMayfly(SETTINGS);
  const runner = await connect();
  for (const [name, script] of Object.entries(ENDLESS)) {
    const reply = runner.call('EVAL', script, 0);
    const other = await connect();
    await untilBusy(other);
    expect(await other.call('SCRIPT', 'KILL'), name).toBe('OK');
    expect(await reply, name).toEqual(error('Script killed by user'));
    expect(await other.call('EVAL', 'return coroutine.running() == nil', 0), name).toBe(1);
  }
});

onBoth('a busy script', (start) => {
  test('is killed inside EXEC, which goes on, as does the pipeline', async () => {
    const { connect } = await start(SETTINGS);
    const [runner, other] = [await connect(), await connect()];
    const replies = runner.pipeline([
      ['MULTI'],
      ['INCR', 'n'],
      ['EVAL', ENDLESS['a loop'], 0],
      ['INCR', 'n'],
      ['EXEC'],
      ['GET', 'n'],
    ]);
    await untilBusy(other);
    expect(await other.call('FUNCTION', 'KILL')).toEqual(error('You can only call SCRIPT KILL'));
    await other.call('SCRIPT', 'KILL');
    expect((await replies).slice(4)).toEqual([[1, error('Script killed by user'), 2], '2']);
  });

  test('shows in FUNCTION STATS if it is a function', async () => {
    const { connect } = await start(SETTINGS);
    const [runner, other] = [await connect(), await connect()];
    await runner.call(
      'FUNCTION',
      'LOAD',
      '#!lua name=a\nredis.register_function("spin", function() while true do end end)',
    );
    const reply = runner.call('FCALL', 'spin', 0, 'word');
    await untilBusy(other);
    expect((await other.call('FUNCTION', 'STATS'))[1].slice(0, 4)).toEqual([
      'name',
      'spin',
      'command',
      ['FCALL', 'spin', '0', 'word'],
    ]);
    expect(await other.call('FUNCTION', 'KILL')).toBe('OK');
    expect(await reply).toEqual(error('Script killed by user'));
  });

  test('stays atomic: nothing expires, and nobody is served or answered before its end', async () => {
    const { connect } = await start(SETTINGS);
    const [runner, waiter, other] = [await connect(3), await connect(), await connect()];
    await runner.call('DEBUG', 'SET-DISABLE-DENY-SCRIPTS', 1);
    await runner.frame('SUBSCRIBE', 'news');
    const popped = waiter.call('BLPOP', 'list', 0);
    await until(async () => (await other.info('blocked_clients')) === '1');
    const script = `redis.call('set', 'brief', 1, 'px', 1) redis.call('lpush', 'list', 'early') redis.call('publish', 'news', 'hi')
      repeat until redis.call('client', 'list'):find('name=done')
      redis.call('lpush', 'list', 'late') return {redis.call('pttl', 'brief'), ARGV[1]}`;
    const reply = runner.call('EVAL', script, 0, 'kept');
    await untilBusy(other);
    expect(await other.call('SCRIPT', 'KILL')).toEqual(error('UNKILLABLE'));
    await other.call('HELLO', 2, 'SETNAME', 'done');
    expect(await reply).toEqual([1, 'kept']);
    expect(await runner.next()).toEqual(['message', 'news', 'hi']);
    expect(await popped).toEqual(['list', 'late']);
    await until(async () => (await other.info('expired_keys')) === '1');
  });
});

describe('a busy script, on Mayfly', () => {
  test('runs on when its client leaves, and its effects stay one unit', async () => {
    const { connect, engine } = await startMayfly(SETTINGS);
    const [runner, other] = [await connect(), await connect()];
    let units = 0;
    engine.effects.log.toggleSink(() => {}, true);
    engine.effects.unitEnded.add(() => units++);
    runner.socket.write('MULTI\r\nSET a 1\r\nEVAL "while true do end" 0\r\nSET b 2\r\nEXEC\r\n');
    await untilBusy(other);
    runner.socket.resetAndDestroy();
    await untilBusy(other);
    await other.call('SCRIPT', 'KILL');
    await until(async () => (await other.call('GET', 'b')) === '2');
    expect(units).toBe(1);
    await until(() => engine.clients.size === 1);
  });

  test('that has written ends only with SHUTDOWN NOSAVE', async () => {
    const { connect, exited } = await startMayflyProcess(SETTINGS);
    const [runner, other] = [await connect(), await connect()];
    runner.send('EVAL', 'redis.call("set", "k", 1) while true do end', 0);
    await untilBusy(other);
    expect(await other.call('SHUTDOWN', 'SAVE')).toEqual(error('BUSY'));
    other.send('SHUTDOWN', 'NOSAVE');
    expect((await exited)[0]).toBe(0);
  });

  test('fails in a pattern match that it cannot leave', async () => {
    const wire = await (await startMayfly(SETTINGS)).connect();
    const script = 'return string.find(("a"):rep(60), ("a*"):rep(30) .. "b")';
    expect(await wire.call('EVAL', script, 0)).toEqual(error('pattern too complex'));
  });
});
