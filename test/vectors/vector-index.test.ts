import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { Memory } from '../../src/memory/memory';
import { blobOf, ELEMENTS } from '../../src/vectors/elements';
import { maxLinks } from '../../src/vectors/graph';
import { VectorIndex } from '../../src/vectors/vector-index';
import { clusters, DISTANCES, shareFound } from './data';

const labelsOf = (matches) => matches.map(({ label }) => label);
const floats = (values) => blobOf('FLOAT32', values);

function filled(size, { dimensions = 16, m = 8, metric = 'L2', next = clusters(dimensions) } = {}) {
  const memory = new Memory();
  const index = new VectorIndex(memory, {
    type: 'FLOAT32',
    metric,
    dimensions,
    hnsw: { m, efConstruction: 48 },
  });
  for (let label = 0; label < size; label++) index.add(label, floats(next()));
  return { memory, index, next };
}

function recall(index, next, scope = {}) {
  let sum = 0;
  for (let i = 0; i < 50; i++) {
    const query = floats(next());
    const truth = labelsOf(index.nearest(query, 10, { ...scope, isExact: true }));
    sum += shareFound(labelsOf(index.nearest(query, 10, { ...scope, ef: 24 })), truth);
  }
  return sum / 50;
}

/** What is wrong with the graph, if anything. */
function faultsOf({ nodes }, m) {
  const faults = [];
  const all = Array.from({ length: nodes.size }, (_, node) => node);
  for (const node of all) {
    for (let layer = 0; layer <= nodes.levelOf(node); layer++) {
      const links = [...nodes.linksOf(node, layer)];
      const isSound = (to) =>
        to !== node && to < nodes.size && nodes.levelOf(to) >= layer && nodes.areLinked(to, node, layer);
      if (!links.every(isSound) || new Set(links).size < links.length) faults.push(`links of ${node}`);
      if (links.length > maxLinks(m, layer)) faults.push(`too many links of ${node}`);
    }
  }
  const levels = all.map((node) => nodes.levelOf(node));
  if (nodes.entry !== levels.indexOf(Math.max(...levels))) faults.push('entry');
  const reached = new Set([nodes.entry]);
  for (const node of reached) for (const to of nodes.linksOf(node, 0)) reached.add(to);
  if (reached.size < nodes.size) faults.push(`${nodes.size - reached.size} cut off`);
  return faults;
}

describe.each(Object.keys(ELEMENTS))('%s', (type) => {
  test.each(Object.keys(DISTANCES))('has the distances of %s', (metric) => {
    const random = new Random(1);
    const least = type === 'UINT8' ? 0 : -128;
    // Every type holds these exactly. The extremes are where packed products would overflow.
    const pick = () => least + [0, 255, random.below(256)][random.below(3)];
    for (const dimensions of [1, 2, 3, 7, 8, 9, 33, 130]) {
      const index = new VectorIndex(new Memory(), { type, metric, dimensions });
      const vectors = Array.from({ length: 11 }, () => [1, ...Array.from({ length: dimensions - 1 }, pick)]);
      for (const [label, vector] of vectors.entries()) index.add(label, blobOf(type, vector));
      const matches = index.nearest(blobOf(type, vectors[0]), 20);
      expect(matches).toHaveLength(11);
      for (const { label, distance } of matches) {
        const exact = DISTANCES[metric](vectors[0], vectors[label]);
        expect(Math.abs(distance - exact)).toBeLessThan(1e-6 * Math.max(1, Math.abs(exact)));
      }
    }
  });
});

test.each([
  [
    'FLOAT16',
    [1, -2, 65504, 65520, 2 ** -24, 2 ** -25, 1 + 2 ** -11, 0.1],
    '003c00c0ff7b007c01000000003c662e',
  ],
  ['BFLOAT16', [1, -2, Infinity, 1 + 3 * 2 ** -8, 0.1, 0], '803f00c0807f823fcd3d0000'],
])('%s rounds to the nearest, and ties to even', (type, values, hex) => {
  expect(blobOf(type, values).view().toString('hex')).toBe(hex);
});

describe.each(['L2', 'IP'])('under churn, %s', (metric) => {
  test('recall holds, the graph stays whole, and all memory comes back', () => {
    const size = 1500;
    const { memory, index, next } = filled(size, { metric });
    expect(recall(index, next)).toBeGreaterThan(0.95);
    for (let label = size; label < 3 * size; label++) {
      index.remove(label - size);
      index.add(label, floats(next()));
    }
    expect(faultsOf(index, 8)).toEqual([]);
    expect(recall(index, next)).toBeGreaterThan(0.95);
    for (let label = 2 * size; label < 3 * size; label++) if (label % 5 !== 0) index.remove(label);
    expect(faultsOf(index, 8)).toEqual([]);
    expect(recall(index, next)).toBeGreaterThan(0.95);
    for (let label = 2 * size; label < 3 * size; label++) index.remove(label);
    expect([index.vectorCount, index.labelCount, memory.usedBytes]).toEqual([0, 0, 0]);
  });
});

test('copies of one vector, and vectors that are not numbers, leave the graph whole', () => {
  const random = new Random(2);
  const next = () =>
    [
      [1, 1],
      [NaN, 0],
      [random.fraction(), random.fraction()],
    ][random.below(3)];
  const { index } = filled(600, { dimensions: 2, m: 4, next });
  for (let label = 0; label < 600; label += 2) index.remove(label);
  expect(faultsOf(index, 4)).toEqual([]);
  expect(index.nearest(floats([1, 1]), 1000)).toHaveLength(300);
});

describe('a filtered search', () => {
  const { index, next } = filled(2000);

  test.each([2, 10, 150, 500])('that accepts one label in %i finds as many as there are', (period) => {
    const accepts = (label) => label % period === 0;
    const among = Array.from({ length: 2000 }, (_, label) => label).filter(accepts);
    for (const scope of [{ accepts }, { among }]) {
      const found = labelsOf(index.nearest(floats(next()), 10, { ...scope, ef: 10 }));
      expect(found.filter(accepts)).toHaveLength(Math.min(10, among.length));
      expect(recall(index, next, scope)).toBeGreaterThan(0.95);
    }
  });

  test.each([1, 40, 700])('for a range that holds %i finds them', (count) => {
    const [query, scope] = [floats(next()), { accepts: (label) => label % 2 === 0 }];
    const truth = index.nearest(query, count, { ...scope, isExact: true });
    expect(index.within(query, truth.at(-1).distance, scope)).toEqual(truth);
  });
});

test.each([undefined, { m: 4, efConstruction: 20 }])('a label counts once, by its nearest vector', (hnsw) => {
  const [memory, random, model] = [new Memory(), new Random(3), new Map()];
  const index = new VectorIndex(memory, { type: 'FLOAT32', metric: 'L2', dimensions: 1, hnsw });
  for (let step = 0; step < 1500; step++) {
    const [label, value] = [1000 * random.below(30), random.below(1000)];
    if (random.below(8) === 0) {
      index.remove(label);
      model.delete(label);
    } else {
      index.add(label, floats([value]));
      model.set(label, Math.min(model.get(label) ?? Infinity, value ** 2));
    }
    if (step % 100 === 0)
      index.visitSlots(0, (it) => memory.reallocate(it, memory.capacity(it), memory.capacity(it)));
  }
  const expected = [...model].map(([label, distance]) => ({ label, distance }));
  expected.sort((a, b) => a.distance - b.distance || a.label - b.label);
  expect(index.nearest(floats([0]), 12)).toEqual(expected.slice(0, 12));
  let visitedBytes = 0;
  const count = (handle) => {
    visitedBytes += memory.capacity(handle);
    return handle;
  };
  for (let cursor = index.visitSlots(0, count); cursor !== 0; ) cursor = index.visitSlots(cursor, count);
  expect(visitedBytes).toBe(memory.usedBytes);
});
