import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { narrow } from '../../src/base/numbers/int64';
import { PinnedData } from '../../src/store/pinned-data';
import { Fork } from '../../src/store/rdb/fork';
import { resizeRing } from '../../src/types/array/ring';
import { ARRAY } from '../../src/types/array/type';
import { Generator } from '../differential/generator';
import { startMayfly } from '../support/servers';
import { Harness, SEEDS } from '../values/harness';
import { failAllocations } from '../values/shortage';
import { ArrayModel } from './model';

const LAST = 2n ** 64n - 2n;
/** Where an index, or the number of its leaf, changes its form. */
const LANDMARKS = [
  0n,
  4096n,
  2n ** 23n,
  2n ** 31n,
  2n ** 32n,
  2n ** 37n,
  2n ** 53n,
  2n ** 58n,
  2n ** 63n,
  LAST,
];

const clamp = (index) => (index < 0n ? 0n : index > LAST ? LAST : index);
const near = (g, index, reach) => clamp(index + BigInt(g.int(-reach, reach)));
const element = (g) =>
  g.chance(0.1) ? String(g.int(0, 9)).repeat(g.pick(255, 256, 900)) : String(g.value());

function commandFor(g, landmarks) {
  const index = () => near(g, g.pick(...landmarks), 70);
  const values = () => g.some(1, g.pick(1, 3, 50), () => element(g));
  const from = index();
  const narrowRange = [from, near(g, from, 70)];
  return g.pick(
    ['ARSET', from, ...values()],
    ['ARMSET', ...g.some(1, 4, () => [index(), element(g)]).flat()],
    ['ARINSERT', ...values()],
    ['ARRING', g.chance(0.9) ? 100n : g.pick(1n, 40n, 150n, 2n ** 62n), ...values()],
    ['ARSEEK', g.pick(from, from + 1n, 0n)],
    ['ARDEL', ...g.some(1, 4, index)],
    ['ARDELRANGE', ...(g.chance(0.2) ? [from, index()] : narrowRange)],
    ['ARGET', from],
    ['ARMGET', ...g.some(1, 4, index)],
    ['ARGETRANGE', ...narrowRange],
    ['ARSCAN', from, index(), ...g.maybe('LIMIT', g.int(1, 40))],
    ['AROP', from, index(), ...g.pick(['USED'], ['MATCH', 'a'])],
    ['ARLASTITEMS', g.int(1, 200), ...g.maybe('REV')],
    [g.pick('ARLEN', 'ARCOUNT', 'ARNEXT', 'ARINFO')],
  );
}

test.each(
  SEEDS.flatMap((seed) => [
    ['low', seed],
    ['any', seed],
  ]),
)('commands at %s indexes reply as the model does (seed %i)', async (reach, seed) => {
  const g = new Generator(seed);
  const model = new ArrayModel();
  const wire = await (await startMayfly()).connect();
  for (let round = 0; round < 20; round++) {
    const commands = g
      .some(150, 150, () => commandFor(g, reach === 'low' ? [0n, 70n] : LANDMARKS))
      // A ring drops all that lies far out.
      .filter(([name]) => name !== 'ARRING' || reach === 'low' || g.chance(0.05));
    const replies = await wire.pipeline(commands.map(([name, ...words]) => [name, 'a', ...words]));
    for (const [i, [name, ...words]] of commands.entries())
      expect(replies[i], `${name} ${words}`).toEqual(model[name](...words));
    expect(await wire.run('DEBUG RELOAD')).toBe('OK');
  }
});

function contentOf(array) {
  const content = [];
  for (const cursor = array?.elements(); cursor?.next(); ) content.push(`${cursor.index}:${cursor.element}`);
  return content.join();
}

const contentOfModel = (model) =>
  model
    .between(0n, LAST)
    .map(([index, value]) => `${index}:${value}`)
    .join();

const startHarness = () => new Harness(ARRAY).withNegativeHandles();

test.each(SEEDS)('thousands of leaves survive moves, copies, forks and shortages (seed %i)', (seed) => {
  const g = new Generator(seed);
  const harness = startHarness();
  const model = new ArrayModel();
  const shortage = failAllocations(harness.storage.memory, () => g.chance(0.05));
  const read = () => harness.db.read(harness.key, ARRAY);
  const pinned = new PinnedData();
  for (let round = 0; round < 12; round++) {
    const frozen = read() && { fork: new Fork(0, read().entry, pinned), content: contentOfModel(model) };
    const base = g.pick(100_000n, 2n ** 58n);
    const stride = g.pick(1, 33, -33);
    harness.edit((array) => {
      for (let i = 0; i < 1200; i++) {
        const index = round % 2 ? near(g, base, 50_000) : base + BigInt(i * stride);
        const value = element(g);
        if (!shortage.during(() => array.set(narrow(index), Slice.of(value))))
          model.elements.set(index, value);
        const other = near(g, index, 40);
        if (g.chance(0.2) && !shortage.during(() => array.remove(narrow(other), narrow(other))))
          model.ARDEL(other);
      }
      const from = near(g, base, 50_000);
      const to = from + BigInt(g.pick(100, 30_000));
      array.remove(narrow(from), narrow(to));
      model.ARDELRANGE(from, to);
    });
    if (frozen) expect(contentOf(ARRAY.open(frozen.fork.entry)) === frozen.content).toBe(true);
    frozen?.fork.discard();
    harness.churn();
    expect(contentOf(read()) === contentOfModel(model)).toBe(true);
    expect([read().count, read().census.slices]).toEqual([model.ARCOUNT(), model.ARINFO()[7]]);
  }
  expect(shortage.failures).toBeGreaterThan(100);
  harness.expectAllMemoryBack();
});

test('a ring that cannot be resized for lack of memory stays as it was', () => {
  const harness = startHarness();
  let allowed = 0;
  const shortage = failAllocations(harness.storage.memory, () => allowed-- <= 0);
  harness.edit((array) => {
    for (let i = 0; i < 100; i++) array.set(i, Slice.of('x'.repeat(i % 10 ? i : 300)));
    const before = contentOf(array);
    while (shortage.during(() => resizeRing(array, 70))) {
      expect(contentOf(array)).toBe(before);
      allowed = shortage.failures;
    }
  });
  expect(shortage.failures).toBeGreaterThan(10);
  expect(harness.db.read(harness.key, ARRAY).count).toBe(70);
  harness.expectAllMemoryBack();
});

test.each([
  ['in a row', 1n, 12],
  ['far apart', 2n ** 45n, 45],
])('elements of 8 bytes that are %s take little memory', (_, stride, mostBytes) => {
  const harness = startHarness();
  harness.edit((array) => {
    for (let i = 0n; i < 10_000n; i++) array.set(narrow(i * stride), Slice.of('8 bytes.'));
  });
  expect(harness.bytes / 10_000).toBeLessThan(mostBytes);
  harness.expectAllMemoryBack();
});
