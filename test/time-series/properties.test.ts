import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { range, runAll } from '../persistence/support';
import { watchForLeaks } from '../support/leaks';
import { startMayfly } from '../support/servers';
import { AGGREGATES, aggregate, bucketOf, bucketsOf, counts, timeWeighted } from './model';
import { infoOf, pick } from './support';

const NAMES = Object.keys(AGGREGATES);
const parsed = (reply) => reply.map((row) => row.map(Number));
const inOrder = (model) => [...model].sort(([a], [b]) => (a < b ? -1 : 1));
const adding = (key, samples) => ['TS.MADD', ...samples.flatMap((sample) => [key, ...sample])];

/** To six decimals, so that another order of operations makes no difference. */
function expectNear(reply, expected, request) {
  const isNear = (value, other) => Object.is(value, other) || Math.abs(value - other) < 1e-6;
  const snapped = parsed(reply).map((row, i) =>
    row.map((value, j) => (isNear(value, expected[i]?.[j]) ? expected[i][j] : value)),
  );
  expect(snapped, request.join(' ')).toEqual(expected);
}

function walk(random, count, nanShare) {
  let time = random.below(20);
  return range(count, () => {
    time += 1 + random.below(random.below(8) ? 6 : 90);
    return [time, random.fraction() < nanShare ? NaN : (random.below(2000) - 1000) / 10];
  });
}

test.each([
  ['COMPRESSED', 48],
  ['COMPRESSED', 4096],
  ['UNCOMPRESSED', 56],
])('%s chunks of %i bytes hold what a map does', async (encoding, size) => {
  const server = await startMayfly();
  const wire = await server.connect();
  const expectNoLeak = await watchForLeaks(server, wire);
  const random = new Random(size);
  const anyDouble = () => Buffer.from(range(8, () => random.below(256))).readDoubleLE();
  const model = new Map();
  await wire.call('TS.CREATE', 't', 'ENCODING', encoding, 'CHUNK_SIZE', size, 'DUPLICATE_POLICY', 'LAST');
  let top = 0n;
  for (let round = 0; round < 40; round++) {
    const known = [0n, ...model.keys()];
    const samples = range(40, () => {
      top +=
        BigInt(random.below(3)) <<
        BigInt(pick(random, [0, 0, 0, 3, 7, 10, 14, 30, 31, 33, round > 30 ? 53 : 0]));
      const value = pick(random, [7, random.below(50), random.fraction(), anyDouble() || 1, 1 + 2 ** -52]);
      return [random.below(5) ? top : pick(random, known) + BigInt(random.below(2)), value];
    });
    await wire.call(...adding('t', samples));
    for (const [time, value] of samples) model.set(time, value);

    const from = pick(random, [...model.keys()]);
    const to = pick(random, [from, from + 2n ** 32n, from + 2n ** 34n, round % 8 ? from : top + 1n]);
    const doomed = [...model.keys()].filter((time) => time >= from && time <= to);
    expect(await wire.call('TS.DEL', 't', from, to)).toBe(doomed.length);
    for (const time of doomed) model.delete(time);
    if (round % 7 === 0) await wire.run('DEBUG RELOAD');

    const read = async (...words) =>
      (await wire.call(...words)).map(([time, value]) => [BigInt(time), Number(value)]);
    expect(await read('TS.RANGE', 't', '-', '+')).toEqual(inOrder(model));
    expect(await read('TS.REVRANGE', 't', '-', to)).toEqual(
      inOrder(model)
        .filter(([time]) => time <= to)
        .reverse(),
    );
    expect(await infoOf(wire, 't', 'totalSamples')).toBe(model.size);
  }
  await wire.run('DEL t');
  expectNoLeak();
});

test('aggregates equal a plain computation', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(1);
  const samples = walk(random, 150, 0.15);
  await runAll(wire, [['TS.CREATE', 't', 'CHUNK_SIZE', 128], adding('t', samples)]);
  for (let round = 0; round < 200; round++) {
    const [from, duration, alignment] = [random.below(1200), 1 + random.below(60), random.below(2000)];
    const to = from + random.below(500);
    const names = range(1 + random.below(2), () => pick(random, NAMES));
    const [descends, reportsEmpty, filters] = range(3, () => random.below(2) === 1);
    // There the order of the reply counts.
    if (descends && names.length === 1 && /first|last/.test(names[0])) continue;
    const kept = samples.filter(([, value]) => !filters || value >= -50);
    const buckets = bucketsOf(
      kept.filter(([time]) => time >= from && time <= to),
      duration,
      alignment,
    );
    const numbers = kept.filter(([, value]) => !Number.isNaN(value));
    const reach =
      names.length > 1 ? [numbers[0][0] < from ? from : [], numbers.at(-1)[0] > to ? to : []].flat() : [];
    const spanned = [...buckets.keys(), ...reach.map((time) => bucketOf(time, duration, alignment))];
    const expected = [];
    for (let start = Math.min(...spanned); start <= Math.max(...spanned); start += duration) {
      const values = buckets.get(start) ?? [];
      if (!reportsEmpty && !names.some((name) => counts(name, values))) continue;
      const carried = numbers.findLast(
        ([time]) => time < Math.min(start + duration, to + 1) && (names.length > 1 || time >= from),
      );
      expected.push([
        Math.max(0, start),
        ...names.map((name) => (name === 'last' ? (carried?.[1] ?? NaN) : aggregate(name, values))),
      ]);
    }
    const request = [
      ...[
        descends ? 'TS.REVRANGE' : 'TS.RANGE',
        't',
        from,
        to,
        ...(filters ? ['FILTER_BY_VALUE', -50, 'inf'] : []),
      ],
      ...['ALIGN', alignment, 'AGGREGATION', names.join(), duration, ...(reportsEmpty ? ['EMPTY'] : [])],
    ];
    expectNear(await wire.call(...request), descends ? expected.reverse() : expected, request);
  }
});

test('twa is the average of the line through the samples, in a range and in a compaction', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(2);
  const samples = walk(random, 80, 0);
  await runAll(wire, [
    ['TS.CREATE', 't', 'CHUNK_SIZE', 128],
    ['TS.CREATE', 'd'],
    'TS.CREATERULE t d AGGREGATION twa 25 3'.split(' '),
    adding('t', samples),
  ]);
  const compacted = [...bucketsOf(samples, 25, 3).keys()].map((start) => [
    Math.max(0, start),
    timeWeighted(samples, start, start + 25),
  ]);
  expectNear(await wire.run('TS.RANGE d - + LATEST'), compacted, ['d']);
  const [first, last] = [samples[0][0], samples.at(-1)[0]];
  for (let round = 0; round < 60; round++) {
    const [from, duration] = [random.below(last), 1 + random.below(40)];
    const to = from + random.below(200);
    const expected = [];
    for (
      let start = bucketOf(Math.max(from, first), duration, 0);
      start <= Math.min(to, last) && to >= first;
      start += duration
    )
      expected.push([start, timeWeighted(samples, Math.max(start, from), Math.min(start + duration, to))]);
    const request = [
      round % 2 ? 'TS.REVRANGE' : 'TS.RANGE',
      't',
      from,
      to,
      'AGGREGATION',
      'twa',
      duration,
      'EMPTY',
    ];
    expectNear(await wire.call(...request), round % 2 ? expected.reverse() : expected, request);
  }
});

test('compactions equal a plain computation, through late samples, deletions and reloads', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(3);
  const rules = NAMES.map((name) => ({ name, duration: 5 + random.below(30), alignment: random.below(50) }));
  await runAll(wire, [
    'TS.CREATE t CHUNK_SIZE 64 DUPLICATE_POLICY LAST'.split(' '),
    ...rules.flatMap(({ name, duration, alignment }) => [
      ['TS.CREATE', name, 'CHUNK_SIZE', 48],
      ['TS.CREATERULE', 't', name, 'AGGREGATION', name, duration, alignment],
    ]),
  ]);
  const model = new Map();
  for (let round = 0; round < 50; round++) {
    const top = Math.max(0, ...model.keys());
    const samples = range(8, (i) => [
      random.below(3) ? top + i * random.below(8) : random.below(top + 1),
      random.below(6) ? random.below(99) / 4 : NaN,
    ]);
    const from = random.below(2) ? random.below(top + 1) : Math.max(0, top - random.below(20));
    const to = from + random.below(round % 5 ? 12 : 150);
    await runAll(wire, [
      adding('t', samples),
      ['TS.DEL', 't', from, to],
      round % 9 ? ['PING'] : ['DEBUG', 'RELOAD'],
    ]);
    for (const [time, value] of samples) if (!Number.isNaN(value) || !model.has(time)) model.set(time, value);
    for (let time = from; time <= to; time++) model.delete(time);

    const replies = await wire.pipeline(rules.map(({ name }) => ['TS.RANGE', name, '-', '+', 'LATEST']));
    for (const [i, { name, duration, alignment }] of rules.entries()) {
      const buckets = [...bucketsOf(inOrder(model), duration, alignment)];
      const expected = buckets
        .filter(([, values]) => counts(name, values))
        .map(([start, values]) => [Math.max(0, start), aggregate(name, values)]);
      // An open bucket with nothing to count may be shown or not.
      const shown = replies[i].filter(
        ([time]) => time < buckets.at(-1)?.[0] || counts(name, buckets.at(-1)?.[1] ?? []),
      );
      expectNear(shown, expected, [round, name]);
    }
  }
});

test('groups equal a plain computation', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(4);
  const all = range(9, () => walk(random, 40, 0.2));
  await runAll(
    wire,
    all.flatMap((samples, i) => [['TS.CREATE', i, 'LABELS', 'l', 'v'], adding(i, samples)]),
  );
  const byTime = inOrder(bucketsOf(all.flat(), 1, 0));
  for (const name of NAMES.filter((it) => !/first|last/.test(it))) {
    const expected = byTime.map(([time, values]) => [
      time,
      name === 'sum' && !counts(name, values) ? NaN : aggregate(name, values),
    ]);
    for (const command of ['TS.MRANGE', 'TS.MREVRANGE']) {
      const [[, , reply]] = await wire.run(`${command} - + FILTER l=v GROUPBY l REDUCE ${name}`);
      expectNear(command === 'TS.MRANGE' ? reply : reply.reverse(), expected, [command, name]);
    }
  }
});

test('whole numbers that drift by a few units each second take under 3 bytes each', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(5);
  let value = 500;
  const samples = range(10_000, (i) => {
    value += random.below(7) - 3;
    return [1_700_000_000_000 + i * 1000, value];
  });
  await runAll(wire, [['TS.CREATE', 't'], adding('t', samples)]);
  expect(await wire.run('MEMORY USAGE t')).toBeLessThan(3 * samples.length);
});
