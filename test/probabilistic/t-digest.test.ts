import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { range, runAll } from '../persistence/support';
import { error, play } from '../support/cases';
import { double, factsOf, payloadOf, scripts, start, sum } from './support';

scripts({
  'few numbers give exact answers': [
    ['TDIGEST.CREATE d', 'OK'],
    ['TDIGEST.ADD d 30 10 20 20 50', 'OK'],
    ['TDIGEST.MIN d', '10'],
    ['TDIGEST.MAX d', '50'],
    ['TDIGEST.QUANTILE d 1 0 0.5 0.7', ['50', '10', '20', '30']],
    ['TDIGEST.CDF d 5 20 25 50 inf', ['0', '0.4', '0.6', '0.9', '1']],
    ['TDIGEST.RANK d 5 10 20 25 60', [-1, 0, 2, 3, 5]],
    ['TDIGEST.REVRANK d 5 10 20 25 60', [5, 4, 3, 2, -1]],
    ['TDIGEST.BYRANK d 0 3 5', ['10', '30', 'inf']],
    ['TDIGEST.BYREVRANK d 0 1 5', ['50', '30', '-inf']],
    ['TDIGEST.TRIMMED_MEAN d 0.2 0.6', '20'],
    ['TYPE d', 'TDIS-TYPE'],
  ],
  'an empty digest has no answers, and one number is all of them': [
    ['TDIGEST.CREATE d COMPRESSION 5'],
    ['TDIGEST.ADD d 7'],
    ['TDIGEST.QUANTILE d 0.3', ['7']],
    ['TDIGEST.CDF d 7', ['0.5']],
    ['TDIGEST.TRIMMED_MEAN d 0 1', '7'],
    ['TDIGEST.RESET d', 'OK'],
    ['TDIGEST.MIN d', 'nan'],
    ['TDIGEST.QUANTILE d 0.3', ['nan']],
    ['TDIGEST.RANK d 7', [-2]],
    ['TDIGEST.BYRANK d 0', ['nan']],
    ['TDIGEST.INFO d', expect.arrayContaining(['Compression', 5, 'Capacity', 40, 'Observations', 0])],
  ],
  'a bad argument changes nothing': [
    ['TDIGEST.CREATE d COMPRESSION 1152921504606846976', error('allocation failed')],
    ['TDIGEST.CREATE d COMPRESSION 0', error('needs to be a positive integer')],
    ['TDIGEST.CREATE d SIZE 1', error('wrong keyword')],
    ['TDIGEST.ADD d 1', error('key does not exist')],
    ['TDIGEST.CREATE d'],
    ['TDIGEST.ADD d 1 inf', error('needs to be a finite number')],
    ['TDIGEST.ADD d 1 nan', error('error parsing val parameter')],
    ['TDIGEST.QUANTILE d 1.1', error('quantile should be in [0,1]')],
    ['TDIGEST.BYRANK d -1', error('rank needs to be non negative')],
    ['TDIGEST.TRIMMED_MEAN d 0.5 0.5', error('should be lower than')],
    ['TDIGEST.MERGE new 2 d missing', error('key does not exist')],
    ['TDIGEST.MERGE new 1000000000000 d', error('wrong number of arguments')],
    ['TDIGEST.MAX d', 'nan'],
    ['DBSIZE', 1],
  ],
});

test('a merge adds to its destination or overrides it, and chooses the compression accordingly', async () => {
  const { wire } = await start();
  const merge = async (line) => {
    await play(wire, [[line, 'OK']]);
    const { Compression, Observations } = factsOf(await wire.run('TDIGEST.INFO d'));
    return [Compression, Observations];
  };
  await play(wire, [
    ['TDIGEST.CREATE a COMPRESSION 20'],
    ['TDIGEST.CREATE b COMPRESSION 30'],
    ['TDIGEST.ADD a 1 2'],
    ['TDIGEST.ADD b 3'],
  ]);
  expect(await merge('TDIGEST.MERGE d 2 a b')).toEqual([30, 3]);
  expect(await merge('TDIGEST.MERGE d 2 a d')).toEqual([30, 8]);
  expect(await merge('TDIGEST.MERGE d 1 a OVERRIDE')).toEqual([20, 2]);
  expect(await merge('TDIGEST.MERGE d 1 b COMPRESSION 50')).toEqual([50, 3]);
});

test('a digest that has doubled until it overflows can still be saved, whatever its numbers', async () => {
  const { wire } = await start();
  await runAll(wire, [
    ['TDIGEST.CREATE', 'd', 'COMPRESSION', 1],
    ['TDIGEST.ADD', 'd', ...range(64, (i) => (i % 2 ? 1.7e308 : -1.7e308))],
  ]);
  const replies = await wire.pipeline(range(60, () => ['TDIGEST.MERGE', 'd', 1, 'd']));
  expect(replies.at(-1)).toEqual(error('overflow detected'));
  await play(wire, [['DEBUG RELOAD'], ['TDIGEST.INFO d', expect.arrayContaining([2n ** 62n])]]);
});

test.each([
  ['even', (u) => u * 1000],
  ['long-tailed', (u) => 1 / (1.0001 - u) ** 2],
  ['rising', (_, i) => i],
])('the quantiles of %s numbers are close, the more so in the tails', async (_, make) => {
  const { wire } = await start();
  const random = new Random(1);
  const numbers = range(12_000, (i) => make(random.fraction(), i));
  await runAll(wire, [
    ...range(3, (i) => [
      ['TDIGEST.CREATE', i],
      ['TDIGEST.ADD', i, ...numbers.slice(i * 4000, (i + 1) * 4000)],
    ]).flat(),
    ['TDIGEST.MERGE', 'd', 3, 0, 1, 2],
  ]);
  const sorted = numbers.toSorted((a, b) => a - b);
  for (const share of [0.001, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 0.999]) {
    const tolerance = 0.0003 + 0.15 * share * (1 - share);
    const [quantile] = await wire.call('TDIGEST.QUANTILE', 'd', share);
    const [cdf] = await wire.call('TDIGEST.CDF', 'd', sorted[share * sorted.length]);
    expect(Math.abs(sorted.findIndex((it) => it >= quantile) / sorted.length - share)).toBeLessThan(
      tolerance,
    );
    expect(Math.abs(cdf - share)).toBeLessThan(tolerance);
  }
  expect((await wire.run('TDIGEST.TRIMMED_MEAN d 0 1')) / (sum(numbers) / numbers.length)).toBeCloseTo(1, 9);
  expect(factsOf(await wire.run('TDIGEST.INFO d'))['Merged nodes']).toBeLessThan(100);
});

test('a record has the means and then the weights, and a lone number may be only in its extremes', async () => {
  const { wire } = await start();
  const record = (...values) => payloadOf('TDIS-TYPE', 0, [double(10), ...values]);
  const merged = record(double(1), double(9), 70, 3, 0, 4, ...[6, 0, 1, 5, 9, 1, 4, 1].map(double));
  await runAll(wire, [
    ['RESTORE', 'd', 0, merged],
    ['RESTORE', 'lone', 0, record(double(2.5), double(2.5), 70, 0, 1, 0, double(0), double(1))],
  ]);
  await play(wire, [
    ['TDIGEST.QUANTILE d 0.5', ['5']],
    ['DUMP d', merged.toString('latin1')],
    ['TDIGEST.QUANTILE lone 0.5', ['2.5']],
  ]);
});
