import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { contest, Dice } from '../../src/types/probabilistic/top-k/decay';
import { range, runAll } from '../persistence/support';
import { error } from '../support/cases';
import { factsOf, scripts, start, sum } from './support';

scripts({
  'a more frequent item drives out the least': [
    ['TOPK.RESERVE t 2 100 3 0.9', 'OK'],
    ['TOPK.ADD t a b a', [null, null, null]],
    ['TOPK.INCRBY t c 5', ['b']],
    ['TOPK.LIST t', ['c', 'a']],
    ['TOPK.LIST t withcount', ['c', 5, 'a', 2]],
    ['TOPK.QUERY t a b', [1, 0]],
    ['TOPK.COUNT t a b d', [2, 1, 0]],
    ['TOPK.INFO t', ['k', 2, 'width', 100, 'depth', 3, 'decay', '0.9']],
    ['TOPK.LIST t COUNTS', error('WITHCOUNT keyword expected')],
    ['TYPE t', 'TopK-TYPE'],
  ],
  'items are any bytes, in a snapshot too': [
    ['TOPK.RESERVE t 4 100 3 0.9'],
    ['TOPK.INCRBY t "a\\x00b" 3 "" 2 unseen 0'],
    ['DEBUG RELOAD'],
    ['TOPK.LIST t', ['a\0b', '']],
    ['TOPK.QUERY t "a\\x00b" a "" unseen', [1, 0, 1, 1]],
  ],
  'a bad increment ends the command there': [
    ['TOPK.RESERVE t 3'],
    ['TOPK.INCRBY t a 1 b 100001 c 1', [null, error('smaller or equal to 100,000')]],
    ['TOPK.LIST t', ['a']],
  ],
  'bad options make nothing': [
    ['TOPK.RESERVE t 0', error('invalid k')],
    ['TOPK.RESERVE t 4294967295', error('Insufficient memory')],
    ['TOPK.RESERVE t 1 4294967295 4294967295 0.9', error('Insufficient memory')],
    ['TOPK.RESERVE t 1 8 7 1.5', error('invalid decay value')],
    ['TOPK.RESERVE t 1 8', error('wrong number of arguments')],
    ['TOPK.ADD t a', error('TopK: key does not exist')],
    ['DBSIZE', 0],
  ],
});

test('the most frequent items of a skewed stream are found, with counts a little too low at most', async () => {
  const { wire } = await start();
  const random = new Random(1);
  const stream = range(20_000, () => `item${Math.floor(2000 ** random.fraction())}`);
  await runAll(wire, [
    ['TOPK.RESERVE', 't', 10, 200, 4, 0.9],
    ['TOPK.ADD', 't', ...stream],
  ]);
  const listed = factsOf(await wire.run('TOPK.LIST t WITHCOUNT'));
  for (const item of range(8, (i) => `item${i + 1}`)) {
    const count = stream.filter((it) => it === item).length;
    expect(listed[item]).toBeLessThanOrEqual(count);
    expect(listed[item]).toBeGreaterThan(0.95 * count);
  }
});

test.each([
  [3, 1, 0.9],
  [10, 20, 0.9],
  [40, 300, 0.9],
  [300, 1000, 0.99],
  [200, 2000, 0.99],
  [500, 400, 1],
  [500, 500, 1],
])('a count of %i meets %i units at a decay of %f as it would one by one', (count, increment, decay) => {
  const [random, dice] = [new Random(1), new Dice(0)];
  const oneByOne = () => {
    let held = count;
    for (let left = increment; left > 0; left--)
      if (random.fraction() < decay ** held && --held === 0) return -left;
    return held;
  };
  const rounds = 300;
  const expected = range(rounds, oneByOne);
  const mean = sum(expected) / rounds;
  const standardError = Math.sqrt(sum(expected.map((it) => (it - mean) ** 2))) / rounds;
  const found = sum(range(rounds, () => contest(count, increment, -Math.log(decay), dice))) / rounds;
  expect(Math.abs(found - mean)).toBeLessThanOrEqual(5 * standardError);
});
