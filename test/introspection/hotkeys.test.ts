import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { Heaviest } from '../../src/features/hotkeys/runtime/heaviest';
import { Hasher } from '../../src/memory/hasher';
import { cases, error, play } from '../support/cases';
import { onBoth, startMayfly, until } from '../support/servers';

async function reportOf(wire) {
  const [flat] = await wire.run('HOTKEYS GET');
  return Object.fromEntries(flat.flatMap((item, i) => (i % 2 ? [] : [[item, flat[i + 1]]])));
}

cases('HOTKEYS', {
  'runs one search at a time': [
    ['HOTKEYS GET', null],
    ['HOTKEYS STOP', null],
    ['HOTKEYS START METRICS 2 nope cpu', 'OK'],
    ['HOTKEYS START METRICS 1 NET', error('already in progress')],
    ['HOTKEYS RESET', error('stop tracking first')],
    ['INFO hotkeys', expect.stringContaining('hotkeys-tracking-active:1')],
    ['HOTKEYS STOP', 'OK'],
    ['HOTKEYS RESET', 'OK'],
    ['INFO hotkeys', '# Hotkeys\r\n'],
  ],
  'checks its options': Object.entries({
    '': 'METRICS parameter is required',
    'METRICS 3 CPU': 'METRICS count must be > 0 and <= 2',
    'METRICS 2 CPU': 'does not match number of metric types',
    'METRICS 2 NET NET': 'METRICS NET defined more than once!',
    'METRICS 1 DISK': 'no valid metrics',
    'METRICS 1 CPU COUNT': 'syntax error',
    'METRICS 1 CPU COUNT 65': 'COUNT must be between 1 and 64',
    'METRICS 1 CPU DURATION 0': 'DURATION must be between 1 and 1000000',
    'METRICS 1 CPU SAMPLE x': 'SAMPLE ratio must be positive',
    'METRICS 1 CPU SLOTS 1 1': 'non-cluster mode',
  }).map(([options, message]) => [`HOTKEYS START ${options}`, error(message)]),
});

onBoth('HOTKEYS', (start) => {
  test('shares out the bytes of each command among its keys', async () => {
    const wire = await (await start()).connect();
    await play(wire, [
      ['HOTKEYS START METRICS 2 CPU NET COUNT 3'],
      [`SET big ${'x'.repeat(200)}`],
      ['MGET big other'],
      ['PING'],
      [`EVAL "return redis.call('GET', 'hidden')" 1 declared`],
      ['GET cold'],
      ['HOTKEYS STOP'],
      ['GET big'],
    ]);
    const report = await reportOf(wire);
    expect(Object.keys(report).join(' ')).toBe(
      'tracking-active sample-ratio selected-slots all-commands-all-slots-us net-bytes-all-commands-all-slots ' +
        'collection-start-time-unix-ms collection-duration-ms total-cpu-time-user-ms total-cpu-time-sys-ms ' +
        'total-net-bytes by-cpu-time-us by-net-bytes',
    );
    expect(report).toMatchObject({
      'tracking-active': 0,
      'selected-slots': [[0, 16383]],
      'net-bytes-all-commands-all-slots': 595,
      'by-net-bytes': ['big', 360, 'other', 125, 'declared', 81],
    });
    expect(report['by-cpu-time-us']).not.toContain('hidden');
  });

  test('keeps to some slots of a cluster', async () => {
    const wire = await (await start({ 'cluster-enabled': 'yes' })).connect();
    await wire.run('CLUSTER ADDSLOTSRANGE 0 16383');
    await until(async () => (await wire.run('CLUSTER INFO')).includes('cluster_state:ok'));
    const slot = await wire.run('CLUSTER KEYSLOT a');
    await play(wire, [
      ['HOTKEYS START METRICS 1 NET SLOTS 2 1', error('not enough slot numbers')],
      ['HOTKEYS START METRICS 1 NET SLOTS 2 1 1', error('duplicate slot')],
      ['HOTKEYS START METRICS 1 NET SLOTS 1 16384', error('out of range slot')],
      ['HOTKEYS START METRICS 1 NET SLOTS 1 1 SLOTS 1 2', error('already specified')],
      [`HOTKEYS START METRICS 1 NET SLOTS 4 ${slot} 3 1 2 COUNT 5`],
      ['GET a'],
      ['GET b'],
    ]);
    expect(await reportOf(wire)).toMatchObject({
      'selected-slots': [[1, 3], [slot]],
      'net-bytes-all-commands-selected-slots': 25,
      'net-bytes-all-commands-all-slots': 50,
      'by-net-bytes': ['a', 25],
    });
  });
});

test('HOTKEYS samples, counts queued and blocked commands once, and ends by itself', async () => {
  const clock = new ManualClock(1_000_000);
  const { connect } = await startMayfly({}, { clock });
  const [wire, waiter] = [await connect(), await connect()];
  await wire.run('HOTKEYS START METRICS 1 NET DURATION 2');
  waiter.send('BLPOP', 'list', 0);
  await until(async () => (await wire.info('blocked_clients')) === '1');
  await play(wire, [['MULTI'], ['RPUSH list x'], ['EXEC']]);
  clock.set(1_002_000);
  await wire.run('GET late');
  expect(await reportOf(wire)).toMatchObject({
    'tracking-active': 0,
    'collection-duration-ms': 2000,
    'by-net-bytes': ['list', 32 + 4 + 32 + 21],
  });
  await wire.run('HOTKEYS START METRICS 1 NET SAMPLE 10');
  await wire.pipeline(Array(2000).fill(['GET', 'a']));
  expect((await reportOf(wire))['total-net-bytes'] / 25 / 200).toBeCloseTo(1, 0);
});

test('a key with a thousandth of all weight is found, however many others there are', () => {
  const hasher = new Hasher(new Random(1));
  const property = fc.property(
    fc.integer({ min: 0, max: 15_000 }),
    fc.integer({ min: 1, max: 9 }),
    (from, weight) => {
      const heaviest = new Heaviest();
      const add = (name) => heaviest.add(Slice.of(name), hasher.of(Slice.of(name)), weight);
      for (let i = 0; i < 20_000; i++) {
        add(`cold${i}`);
        if (i >= from && i % 200 === 0) add(`hot${from}`);
      }
      const [name, figure] = heaviest.top(1);
      const exact = Math.floor((20_000 - from) / 200) * weight;
      expect(name).toBe(`hot${from}`);
      expect(figure).toBeGreaterThanOrEqual(exact - heaviest.total / 1000);
      expect(figure).toBeLessThanOrEqual(exact + weight);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10 });
});
