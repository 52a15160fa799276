import { expect, test } from 'vitest';
import { SystemClock } from '../../src/base/time/clock';
import { between, cases, error } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';

const SLOW = 'DEBUG SLEEP 0.02';
const wordsOf = (entries) => entries.map((entry) => entry[3]);

onBoth('MONITOR', (start) => {
  async function monitored() {
    const { connect } = await start();
    const [monitor, wire] = [await connect(), await connect()];
    expect(await monitor.run('MONITOR')).toBe('OK');
    const next = async () => (await monitor.next()).replace(/^.*?\] /, '');
    return { monitor, wire, connect, next };
  }

  test('shows the time, database, client and quoted words', async () => {
    const { monitor, wire, next } = await monitored();
    await wire.pipeline([
      ['SELECT', 2],
      ['set', 'a\r\n+b', '"\xff'],
    ]);
    expect(await monitor.next()).toMatch(
      new RegExp(`^\\d{10}\\.\\d{6} \\[2 127.0.0.1:${wire.socket.localPort}\\] "SELECT" "2"$`),
    );
    expect(await next()).toBe('"set" "a\\r\\n+b" "\\"\\xff"');
  });

  test("shows a transaction's commands as they run, and no administration or refused command", async () => {
    const { wire, next } = await monitored();
    await wire.pipeline([['CONFIG', 'GET', 'port'], ['GET'], ['MULTI'], ['INCR', 'n'], ['EXEC']]);
    expect([await next(), await next(), await next()]).toEqual(['"MULTI"', '"INCR" "n"', '"EXEC"']);
  });

  test('shows a blocking command once', async () => {
    const { wire, connect, next } = await monitored();
    const popped = (await connect()).run('BZPOPMIN q 0');
    expect(await next()).toBe('"BZPOPMIN" "q" "0"');
    await wire.pipeline([['ZADD', 'q', 1, 'a'], ['PING']]);
    await popped;
    expect([await next(), await next()]).toEqual(['"ZADD" "q" "1" "a"', '"PING"']);
  });

  test('shows a script before its calls', async () => {
    const { monitor, wire, next } = await monitored();
    await wire.call('EVAL', "redis.call('incr', 'n')", 0);
    expect(await next()).toMatch(/^"EVAL" /);
    expect(await monitor.next()).toMatch(/ \[0 lua\] "incr" "n"$/);
  });

  test('hides passwords', async () => {
    const { wire, next } = await monitored();
    await wire.run('AUTH ann secret');
    await wire.run('HELLO 2 AUTH ann secret');
    expect(await next()).toBe('"AUTH" "(redacted)" "(redacted)"');
    expect(await next()).toBe('"HELLO" "2" "AUTH" "(redacted)" "(redacted)"');
  });

  test('keeps a monitor from the data until RESET', async () => {
    const { monitor, wire } = await monitored();
    expect(await monitor.run('GET a')).toEqual(error("Replica can't interact with the keyspace"));
    expect(await monitor.run('RESET')).toBe('RESET');
    await wire.run('SET a 1');
    expect(await monitor.run('GET a')).toBe('1');
  });
});

test('MONITOR abridges a huge request', async () => {
  const { connect } = await startMayfly();
  const [monitor, wire] = [await connect(), await connect()];
  await monitor.run('MONITOR');
  await wire.call('SET', 'a', Buffer.alloc(2_000_128, 'x'));
  expect(await monitor.next()).toMatch(/"SET" "a" "x{128}\.\.\. \(2000000 more bytes\)"$/);
});

onBoth('SLOWLOG', (start) => {
  test('describes a slow command', async () => {
    const wire = await (await start()).connect();
    await wire.run('CLIENT SETNAME sleeper');
    await wire.run(SLOW);
    const entry = (await wire.run('SLOWLOG GET')).find((it) => it[3][0] === 'DEBUG');
    const address = `127.0.0.1:${wire.socket.localPort}`;
    const now = Date.now() / 1000;
    expect(entry.slice(1, 6)).toEqual([
      between(now - 60, now),
      between(19_000, 6e7),
      SLOW.split(' '),
      address,
      'sleeper',
    ]);
  });

  test('at a threshold of 0 keeps the latest of all commands, abridged', async () => {
    const wire = await (await start({ 'slowlog-log-slower-than': 0, 'slowlog-max-len': 3 })).connect();
    await wire.pipeline([['PING'], ['GET', 'a'], ['GET', 'k'.repeat(130)], ['DEL', ...Array(40).fill('k')]]);
    expect(wordsOf(await wire.run('SLOWLOG GET -1'))).toEqual([
      ['DEL', ...Array(30).fill('k'), '... (10 more arguments)'],
      ['GET', `${'k'.repeat(128)}... (2 more bytes)`],
      ['GET', 'a'],
    ]);
    expect(await wire.run('SLOWLOG GET -2')).toEqual(error('greater than or equal to -1'));
    await wire.run('CONFIG SET slowlog-log-slower-than -1');
    expect(
      await wire.pipeline([
        ['SLOWLOG', 'RESET'],
        ['SLOWLOG', 'LEN'],
      ]),
    ).toEqual(['OK', 0]);
  });

  test('hides passwords', async () => {
    const wire = await (await start({ 'slowlog-log-slower-than': 0 })).connect();
    await wire.run('ACL SETUSER ann >secret');
    await wire.run('MIGRATE 127.0.0.1 1 missing 0 1 AUTH secret');
    await wire.run('CONFIG SET requirepass secret');
    expect(wordsOf(await wire.run('SLOWLOG GET 3')).map((words) => words.join(' '))).toEqual([
      'CONFIG SET requirepass (redacted)',
      'MIGRATE 127.0.0.1 1 missing 0 1 AUTH (redacted)',
      'ACL SETUSER (redacted) (redacted)',
    ]);
  });

  test('logs a blocking command when it is served', async () => {
    const { connect } = await start({ 'slowlog-log-slower-than': 0 });
    const [waiter, wire] = [await connect(), await connect()];
    const logged = async () =>
      wordsOf(await wire.run('SLOWLOG GET -1')).filter(([name]) => name === 'BZPOPMIN');
    waiter.send('BZPOPMIN', 'q', 0);
    await until(async () => (await wire.info('blocked_clients')) === '1');
    expect(await logged()).toHaveLength(0);
    await wire.run('ZADD q 1 a');
    expect(await logged()).toHaveLength(1);
  });
});

cases(
  'LATENCY',
  {
    'keeps spikes until they are reset': [
      [SLOW],
      [
        'LATENCY LATEST',
        expect.arrayContaining([['command', expect.any(Number), between(19, 6e4), between(19, 6e4)]]),
      ],
      ['LATENCY HISTORY command', expect.arrayContaining([[expect.any(Number), between(19, 6e4)]])],
      [
        'LATENCY GRAPH command',
        expect.stringMatching(/^command - high \d+ ms, low \d+ ms \(all time high \d+ ms\)/),
      ],
      ['LATENCY DOCTOR', expect.stringContaining('command')],
      ['CONFIG SET latency-monitor-threshold 0'],
      ['LATENCY RESET command other', 1],
      ['LATENCY HISTORY command', []],
      ['LATENCY GRAPH command', { error: "ERR No samples available for event 'command'" }],
    ],
  },
  { settings: { 'latency-monitor-threshold': 15 } },
);

onBoth('LATENCY HISTOGRAM', (start) => {
  test('accounts for every call of the named commands', async () => {
    const wire = await (await start()).connect();
    await wire.pipeline([...Array(200).fill(['GET', 'a']), ['CLIENT', 'ID'], ['PING']]);
    const [get, [, calls, , buckets], ...rest] = await wire.run('LATENCY HISTOGRAM get set nope client');
    expect([get, calls, buckets.at(-1)]).toEqual(['get', 200, 200]);
    expect(rest).toEqual(['client|id', ['calls', 1, 'histogram_usec', [expect.any(Number), 1]]]);
  });
});

test('SLOWLOG has each quick command that moved much data', async () => {
  // Each reading of this clock is 20 ms after the last, so whatever is timed is slow.
  let readings = 0;
  const clock = Object.assign(new SystemClock(), { elapsedMs: () => 20 * readings++ });
  const server = await startMayfly({}, { clock });
  const wire = await server.connect();
  const value = 'x'.repeat(100_000);
  const heavy = [
    ['SET', 'a', value],
    ['GET', 'a'],
    ['SETRANGE', 'b', 200_000, 'x'],
    ['UNLINK', 'b'],
  ];
  await wire.pipeline([...heavy, ['SLOWLOG', 'RESET']]);
  await wire.pipeline([...heavy, ['SET', 'c', 1], ['GET', 'c'], ...heavy]);
  const names = (await wire.run('SLOWLOG GET 8')).map((call) => call[3].slice(0, 2));
  expect(names.reverse()).toEqual([...heavy, ...heavy].map((words) => words.slice(0, 2)));
});
