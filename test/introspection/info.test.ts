import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatBytes } from '../../src/base/bytes/format-bytes';
import { Histogram } from '../../src/base/numbers/histogram';
import { ManualClock } from '../../src/base/time/manual-clock';
import { cases, error } from '../support/cases';
import { hasRedis, onBoth, startMayfly, startRedis, until } from '../support/servers';

const titlesOf = (text) => [...text.matchAll(/^# (\w+)/gm)].map((match) => match[1]);

onBoth('INFO', (start) => {
  test('chooses sections by name, once each and in a fixed order', async () => {
    const wire = await (await start()).connect();
    expect(titlesOf(await wire.run('INFO cpu SERVER cpu nope'))).toEqual(['Server', 'CPU']);
    expect(await wire.run('INFO nope')).toBe('');
    expect(titlesOf(await wire.run('INFO'))).not.toContain('Commandstats');
    expect(titlesOf(await wire.run('INFO default commandstats'))).toEqual(
      expect.arrayContaining(['Server', 'Commandstats', 'Errorstats', 'Keyspace']),
    );
    expect(await wire.run('INFO cluster keyspace')).toBe(
      '# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n',
    );
  });

  test('counts calls, refusals and failures until RESETSTAT', async () => {
    const wire = await (await start()).connect();
    for (const line of ['HSET h f v', 'GET h', 'GET', 'GET a', 'CLIENT ID']) await wire.run(line);
    expect(await wire.info('total_commands_processed')).toBe('4');
    expect(await wire.info('cmdstat_get')).toMatch(
      /^calls=2,usec=\d+,usec_per_call=\d+\.\d\d,rejected_calls=1,failed_calls=1$/,
    );
    expect(await wire.info('cmdstat_client\\|id')).toMatch(/^calls=1,/);
    expect(await wire.info('latency_percentiles_usec_get')).toMatch(/^p50=[\d.]+,p99=[\d.]+,p99\.9=[\d.]+$/);
    expect(await wire.info('errorstat_WRONGTYPE')).toBe('count=1');
    expect(await wire.info('total_error_replies')).toBe('2');
    await wire.run('CONFIG RESETSTAT');
    expect(await wire.info('total_commands_processed')).toBe('1');
    expect([await wire.info('cmdstat_get'), await wire.info('errorstat_ERR')]).toEqual([
      undefined,
      undefined,
    ]);
  });
});

onBoth('INFO memory', (start) => {
  test("adds up, and follows data, scripts and clients' buffers", async () => {
    const { connect } = await start();
    const [wire, other] = [await connect(), await connect()];
    const names = [
      'used_memory_dataset',
      'used_memory_scripts_eval',
      'used_memory_functions',
      'used_memory_vm_functions',
    ];
    const figures = async () => {
      const text = await wire.run('INFO memory');
      return Object.fromEntries(
        Array.from(text.matchAll(/^(\w+):(\d+)\r/gm), ([, name, it]) => [name, Number(it)]),
      );
    };
    // Redis's figure for no data is below zero.
    await wire.run('SETRANGE base 1000000 x');
    const before = await figures();
    const padding = `local _ = '${'x'.repeat(100_000)}'`;
    await wire.run('SETRANGE k 1000000 x');
    await wire.call('SCRIPT', 'LOAD', padding);
    await wire.call(
      'FUNCTION',
      'LOAD',
      `#!lua name=l\nredis.register_function('f', function() ${padding} end)`,
    );
    await other.pipeline([['MULTI'], ['ECHO', padding]]);
    const after = await figures();
    for (const name of names) expect(after[name] - before[name], name).toBeGreaterThan(90_000);
    await until(async () => (await figures()).mem_clients_normal > 100_000);
    expect((after.used_memory_dataset + after.used_memory_overhead) / after.used_memory).toBeCloseTo(1, 1);
  });
});

test('INFO describes deadlines, and how late they were met', async () => {
  const clock = new ManualClock(1_000_000);
  const wire = await (await startMayfly({}, { clock })).connect();
  const lines = ['SET a 1 PX 100', 'SET b 1 PX 300', 'SET c 1', 'HSET h f v', 'HPEXPIRE h 900 FIELDS 1 f'];
  for (const line of lines) await wire.run(line);
  expect(await wire.info('db0')).toBe('keys=4,expires=2,avg_ttl=200,subexpiry=1');
  expect(await wire.info('pending_deadlines')).toBe('3');
  clock.set(1_000_200);
  await wire.run('DEBUG SET-ACTIVE-EXPIRE 0');
  clock.set(1_000_307);
  await wire.run('GET b');
  expect(await wire.info('expiry_lateness_p50_ms')).toBe('0');
  expect(await wire.info('expiry_lateness_max_ms')).toBe('7');
  expect(await wire.info('pending_deadlines')).toBe('1');
});

test("a histogram's percentiles are within a sixteenth above the true ones", () => {
  const values = fc.array(fc.integer({ min: 0, max: 2 ** 31 - 1 }), { minLength: 1 });
  const property = fc.property(values, fc.integer({ min: 1, max: 100 }), (given, percent) => {
    const histogram = new Histogram();
    for (const value of given) histogram.record(value);
    const exact = given.sort((a, b) => a - b)[Math.ceil((given.length * percent) / 100) - 1];
    expect(histogram.percentile(percent)).toBeGreaterThanOrEqual(exact);
    expect(histogram.percentile(percent)).toBeLessThanOrEqual((exact * 17) / 16);
    expect(histogram.countBelow(1024)).toBe(given.filter((value) => value < 1024).length);
  });
  fc.assert(property, { seed: 1 });
});

test('sizes are shown in binary units', () => {
  expect([0, 1023, 1024, 771_216, 1.5 * 2 ** 30].map(formatBytes)).toEqual([
    '0B',
    '1023B',
    '1.00K',
    '753.14K',
    '1.50G',
  ]);
});

cases('DEBUG', {
  'POPULATE adds the keys that are missing': [
    ['SET key:1 mine'],
    ['DEBUG POPULATE 3', 'OK'],
    ['MGET key:0 key:1 key:2 key:3', ['value:0', 'mine', 'value:2', null]],
    ['DEBUG POPULATE 1 long 9'],
    ['DEBUG POPULATE 1 short 3'],
    ['MGET long:0 short:0', ['value:0\0\0', 'val']],
    ['DEBUG POPULATE -1', error('must be positive')],
  ],
  'OBJECT, ERROR and LOG': [
    ['DEBUG OBJECT a', { error: 'ERR no such key' }],
    ['SET a 12'],
    [
      'DEBUG OBJECT a',
      expect.stringMatching(/ encoding:int serializedlength:2 lru:\d+ lru_seconds_idle:\d+$/),
    ],
    ['DEBUG ERROR "ODD one"', { error: 'ODD one' }],
    ['DEBUG LOG hello', 'OK'],
    ['DEBUG LOG', error('unknown subcommand or wrong number of arguments')],
  ],
});

// Not on Redis, where it is an unseeded fuzz test that can fail.
test('DEBUG STRINGMATCH-TEST passes', async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.run('DEBUG STRINGMATCH-TEST')).toContain('test passed');
});

test.skipIf(!hasRedis).each([2, 3])("DEBUG PROTOCOL gives Redis's frames in RESP%i", async (protocol) => {
  const types = 'string integer double bignum null array set map attrib push verbatim true false nope'.split(
    ' ',
  );
  const framesFrom = async ({ connect }) => {
    const wire = await connect(protocol);
    for (const type of types) wire.send('DEBUG', 'PROTOCOL', type);
    const frames = [await wire.frame('PING')];
    while (frames.at(-1).value !== 'PONG') frames.push(await wire.nextFrame());
    return frames;
  };
  expect(await framesFrom(await startMayfly())).toEqual(await framesFrom(await startRedis()));
});

test('LOLWUT gives the version', async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.run('LOLWUT VERSION 5')).toContain('Redis ver. 8.12.0');
});
