import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import {
  isOnPath,
  onBoth,
  startMayfly,
  startMayflyProcess,
  temporaryFolder,
  until,
} from '../support/servers';
import { encode } from '../support/wire';
import {
  contentsOf,
  filesIn,
  generatedCommands,
  range,
  recordingLog,
  runAll,
  untilInfo,
  untilRewritten,
} from './support';

const SEEDS = Number(process.env.MAYFLY_SEEDS ?? 1) * 2;

const logged = () => ({ dir: temporaryFolder(), appendonly: 'yes' });
const folderOf = ({ dir }) => join(dir, 'appendonlydir');
const frames = (...lines) => lines.map((line) => encode(line.split(' ')).toString()).join('');

/** A log whose increments have these contents. */
function logWith(...increments) {
  const settings = logged();
  mkdirSync(folderOf(settings));
  for (const [i, content] of increments.entries()) {
    const name = `appendonly.aof.${i + 1}.incr.aof`;
    writeFileSync(join(folderOf(settings), name), content);
    appendFileSync(join(folderOf(settings), 'appendonly.aof.manifest'), `file ${name} seq ${i + 1} type i\n`);
  }
  return settings;
}

/** Starts a server, plays the steps and stops it, without a snapshot. */
async function session(settings, steps, environment) {
  const { connect, server } = await startMayfly(settings, environment);
  await play(await connect(), steps);
  await server.close();
}

test.each(range(SEEDS, (i) => i))(
  'replaying a log gives the same data, across rewrites: seed %i',
  async (seed) => {
    const settings = logged();
    const first = await startMayfly(settings);
    const wire = await first.connect();
    const commands = generatedCommands(seed, 1500, seed % 2 ? 300 : 8);
    while (commands.length > 0) {
      await wire.pipeline(commands.splice(0, 50));
      if (commands.length > 600 && seed % 2) await (await first.connect()).call('BGREWRITEAOF');
    }
    const contents = await contentsOf(first, { isExact: false });
    await first.server.close();
    const second = await startMayfly(settings);
    expect(await contentsOf(second, { isExact: false })).toEqual(contents);
    await runAll(await second.connect(), [['DEBUG', 'LOADAOF']]);
    expect(await contentsOf(second, { isExact: false })).toEqual(contents);
  },
);

test('deadlines are absolute, and nothing expires during a replay', async () => {
  const settings = logged();
  const at = (seconds) => ({ clock: new ManualClock(seconds * 1000) });
  const writes = [
    'SET kept 1 EX 5',
    'INCR kept',
    'EXPIRE kept 500',
    'SET gone 1 EX 5',
    'INCR gone',
    'HSETEX h EX 5 FIELDS 1 f v',
  ];
  await session(
    settings,
    [...writes, 'HPERSIST h FIELDS 1 f'].map((line) => [line]),
    at(1000),
  );
  await session(
    settings,
    [
      ['MGET kept gone', ['2', null]],
      ['TTL kept', 400],
      ['HGET h f', 'v'],
      ['INCR gone', 1],
    ],
    at(1100),
  );
  await session(settings, [['GET gone', '1']], at(1200));
});

test('a script is logged as one transaction of its effects, and a function library as itself', async () => {
  const settings = logged();
  await session(settings, [
    [`EVAL "redis.call('SET', 'a', 1) redis.call('INCR', 'a')" 0`],
    [`FUNCTION LOAD "#!lua name=kept\\nredis.register_function('answer', function() return 42 end)"`],
  ]);
  const increment = filesIn(folderOf(settings))['appendonly.aof.1.incr.aof'];
  expect(increment).toContain(frames('MULTI', 'SELECT 0', 'SET a 1', 'INCR a', 'EXEC'));
  await session(settings, [['FCALL answer 0', 42]]);
});

test('the scripts in a log of Redis 5 or 6 run, however many there are', async () => {
  const raise = (n) => `return redis.call('INCRBY', KEYS[1], ${n})`;
  const byDigest = (source) => [
    'EVALSHA',
    createHash('sha1').update(source).digest('hex').toUpperCase(),
    1,
    'n',
  ];
  const commands = [
    ['SCRIPT', 'LOAD', raise(1000)],
    byDigest(raise(1000)),
    ['script', 'flush'],
    ...range(600, (i) => ['EVAL', `${raise(1)} -- ${i}`, 1, 'n']),
    ['MULTI'],
    byDigest(`${raise(1)} -- 0`),
    ['EXEC'],
    ['EVAL', "redis.call('INCR', 'n') error('logged all the same')", 0],
  ];
  await session(logWith(Buffer.concat(commands.map(encode))), [['GET n', '1602']]);
});

test('stream commands that only Redis 5 and 6 could log run', async () => {
  const empty = ['XADD empty MAXLEN 0 0-0 x y', 'XSETID empty 0-0', 'XGROUP CREATE empty g 0-0'];
  const rewound = ['XADD s 1-0 f v', 'XADD s 9-0 f v', 'XDEL s 9-0', 'XSETID s 1-0', 'XADD s 2-0 f v'];
  const halfAcked = ['XGROUP CREATE s g 0', 'XREADGROUP GROUP g c STREAMS s >', 'XACK s g 1-0 bad 2-0'];
  await session(logWith(frames(...empty, ...rewound, ...halfAcked)), [
    ['XADD empty 0-1 f v', '0-1'],
    ['XLEN s', 2],
    ['XPENDING s g', [1, '2-0', '2-0', [['c', '1']]]],
  ]);
});

test("half of a busy script's writes reach neither the log nor a snapshot", async () => {
  const settings = { ...logged(), save: '3600 1', 'busy-reply-threshold': 1 };
  const { connect, server } = await startMayfly(settings);
  const [runner, wire] = [await connect(), await connect()];
  await wire.call('SET', 'k', 'before');
  runner.send('EVAL', "redis.call('SET', 'k', 'half') while true do end", 0);
  await until(async () => (await wire.call('GET', 'k')).error);
  expect(await wire.call('SHUTDOWN')).toEqual(error('BUSY'));
  await expect(wire.call('SHUTDOWN', 'NOSAVE')).rejects.toThrow('closed');
  await server.close();
  expect(readdirSync(settings.dir)).toEqual(['appendonlydir']);
  await session(settings, [['GET k', 'before']]);
});

describe('Switching the log on', () => {
  test('at the start keeps the data of a snapshot', async () => {
    const settings = logged();
    await session({ dir: settings.dir }, [['SET saved v'], ['SAVE']]);
    await session(settings, [['SET logged v']]);
    rmSync(join(settings.dir, 'dump.rdb'));
    await session(settings, [['EXISTS saved logged', 2]]);
  });

  test('at the start is refused if an old log would hide a newer snapshot', async () => {
    const settings = logged();
    await session(settings, [['SET old v']]);
    await session({ dir: settings.dir }, [['SET new v'], ['SAVE']]);
    utimesSync(join(settings.dir, 'dump.rdb'), new Date(), new Date(Date.now() + 60_000));
    await expect(startMayfly(settings)).rejects.toThrow('was saved later, while the log was off');
  });

  test('takes over a single file from before Redis 7', async () => {
    const settings = logged();
    writeFileSync(join(settings.dir, 'appendonly.aof'), frames('SELECT 0', 'INCR n'));
    await session(settings, [['INCR n', 2]]);
    await session(settings, [['INCR n', 3]]);
  });

  test('while running keeps the writes from before, during and after', async () => {
    const settings = logged();
    const toggles = ['yes', 'no', 'yes'].flatMap((it) => [[`CONFIG SET appendonly ${it}`], ['INCR n']]);
    await session({ dir: settings.dir }, [['INCR n'], ...toggles, ['WAITAOF 1 0 0', [1, 0]], ['INCR n', 5]]);
    await session(settings, [['GET n', '5']]);
  });

  test('and shutting down at once loses nothing', async () => {
    const settings = logged();
    const { connect, server } = await startMayfly({ dir: settings.dir });
    const wire = await connect();
    await expect(
      wire.pipeline([['SET', 'k', 'v'], ['CONFIG', 'SET', 'appendonly', 'yes'], ['SHUTDOWN']]),
    ).rejects.toThrow();
    await server.close();
    await session(settings, [['GET k', 'v']]);
  });
});

test('the log is rewritten when it has grown, and the old files go', async () => {
  const settings = { ...logged(), 'auto-aof-rewrite-min-size': '10kb' };
  const wire = await (await startMayfly(settings)).connect();
  await runAll(
    wire,
    range(1000, () => ['INCR', 'n']),
  );
  await until(async () => Number(await wire.info('aof_rewrites')) > 0);
  await untilRewritten(wire);
  expect(Number(await wire.info('aof_current_size'))).toBeLessThan(1000);
  expect(readdirSync(folderOf(settings)).sort()).toEqual(
    ['2.base.rdb', '2.incr.aof', 'lock', 'manifest'].map((ending) => `appendonly.aof.${ending}`),
  );
});

onBoth('WAITAOF', (start) => {
  test('counts the local log once it is synced', async () => {
    await play(await (await start({ ...logged(), appendfsync: 'no' })).connect(), [
      ['SET k v'],
      ['WAITAOF 1 0 10', [0, 0]],
      ['CONFIG SET appendfsync always'],
      ['SET k w'],
      ['WAITAOF 1 0 0', [1, 0]],
      ['WAITAOF 1 1 10', [1, 0]],
      ['WAITAOF 2 0 0', error('out of range')],
    ]);
  });
});

describe('A damaged log', () => {
  const whole = frames('SET a 1');

  test('is cut back to the last whole command or transaction, wherever its tail is torn', async () => {
    const tail = frames('MULTI', 'INCR a', 'EXEC');
    for (let length = 1; length < tail.length; length += 3) {
      const [settings, log] = [logWith(whole + tail.slice(0, length)), recordingLog()];
      await session(settings, [['GET a', '1']], { log });
      expect(filesIn(folderOf(settings))['appendonly.aof.1.incr.aof']).toBe(whole);
      expect(log.lines).toContainEqual(expect.stringContaining(`cut its last ${length} bytes`));
    }
  });

  test.each([
    ['junk', [`${whole}junk\r\n${whole}`], 'no command starts here'],
    ['a bad length', [`${whole}*1\r\n$x\r\n${whole}`], 'invalid bulk length'],
    [
      'a length that runs past the end',
      [whole + whole.replace('$1', '$999') + whole],
      'runs over the commands',
    ],
    ['a wrong line end', [whole + whole.replace('a\r\n', 'abc')], 'garbled'],
    ['an unknown command', [whole + frames('GRAPH.QUERY k q')], '"GRAPH.QUERY"'],
    ['a command that is no write', [whole + frames('SHUTDOWN')], '"SHUTDOWN"'],
    ['a command that fails', [whole + frames('HSET a f v')], 'WRONGTYPE'],
    ['a transaction that fails', [whole + frames('MULTI', 'INCR b', 'HSET a f v', 'EXEC')], 'WRONGTYPE'],
    ['a torn file before the last', [`${whole}*1`, whole], 'not the last file'],
    ['a torn tail that may not be cut', [`${whole}*1`], 'aof-load-truncated', { 'aof-load-truncated': 'no' }],
  ])('with %s stops the start, and stays as it is', async (_, increments, problem, extra) => {
    const settings = logWith(...increments);
    const before = filesIn(folderOf(settings));
    await expect(startMayfly({ ...settings, ...extra })).rejects.toThrow(
      new RegExp(`appendonly.aof.1.incr.aof at offset ${whole.length}: .*${problem}`),
    );
    expect(filesIn(folderOf(settings))).toEqual(before);
  });

  test.each([
    [undefined, 'it is missing'],
    ['', 'names no file'],
    ['file appendonly.aof.1.incr.aof seq 1\n', 'line 1 is not of the form'],
    ['file ../dump.rdb seq 1 type b\n', 'another folder'],
    ['file gone seq 1 type b\n', 'gone: it is missing'],
  ])('with the manifest %j stops the start', async (content, problem) => {
    const settings = logWith(whole);
    const path = join(folderOf(settings), 'appendonly.aof.manifest');
    if (content === undefined) rmSync(path);
    else writeFileSync(path, content);
    await expect(startMayfly(settings)).rejects.toThrow(problem);
  });
});

test('a manifest that was saved by an editor loads', async () => {
  const settings = logWith(frames('SET a 1'));
  const content = '\ufeff# By hand\r\n\r\nFILE "appendonly.aof.1.incr.aof" seq 1 type i';
  writeFileSync(join(folderOf(settings), 'appendonly.aof.manifest'), content);
  await session(settings, [['GET a', '1']]);
});

// A limit on the size of its files makes the server's writes fail as a full disk does, halfway through.
describe.skipIf(!isOnPath('prlimit'))('A full disk', () => {
  test.each(['everysec', 'always'])(
    'refuses writes under %s, serves reads, and heals',
    async (appendfsync) => {
      const settings = { ...logged(), appendfsync };
      const server = await startMayflyProcess(settings);
      const limit = (bytes) => execFileSync('prlimit', [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
      const [writer, wire] = [await server.connect(), await server.connect()];
      await writer.call('SET', 'k', 'v');
      limit(statSync(join(folderOf(settings), 'appendonly.aof.1.incr.aof')).size + 10);
      const outcome = await writer.call('INCR', 'n').catch(() => 'no reply');
      expect(outcome).toBe(appendfsync === 'always' ? 'no reply' : 1);
      await play(wire, [
        ['INCR n', error('MISCONF Errors writing to the AOF file')],
        ['GET k', 'v'],
      ]);
      limit('unlimited');
      await untilInfo(wire, 'aof_last_write_status', 'ok');
      expect(await wire.call('INCR', 'n')).toBe(2);
      await server.kill();
      await session(settings, [['GET n', '2']]);
    },
  );
});
