import { Random } from '../../src/base/random';

/** Makes vectors that lie in clusters, as embeddings do. */
export function clusters(dimensions, { seed = 1, count = 20, spread = 0.5 } = {}) {
  const random = new Random(seed);
  const noise = () => random.fraction() + random.fraction() + random.fraction() - 1.5;
  const centres = Array.from({ length: count }, () => Array.from({ length: dimensions }, noise));
  return () => centres[random.below(count)].map((value) => Math.fround(value + spread * noise()));
}

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

export const DISTANCES = {
  L2: (a, b) => a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0),
  IP: (a, b) => 1 - dot(a, b),
  COSINE: (a, b) => 1 - dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)),
};

export const shareFound = (found, truth) => found.filter((it) => truth.includes(it)).length / truth.length;

export const fp32 = (values) => ['FP32', Buffer.from(new Float32Array(values).buffer)];

/** Commands that add the elements e0, e1 and so on, each with its number as the attribute n. */
export const additions = (key, count, next, options = [], first = 0) =>
  Array.from({ length: count }, (_, i) => {
    const n = first + i;
    return ['VADD', key, ...fp32(next()), `e${n}`, 'SETATTR', `{"n":${n}}`, 'EF', 40, ...options];
  });

/** By element, its neighbors in each layer from the top. */
export async function graphOf(wire, key) {
  const names = await wire.call('VRANGE', key, '-', '+');
  const layers = await wire.pipeline(names.map((name) => ['VLINKS', key, name]));
  return new Map(names.map((name, i) => [name, layers[i].map((links) => links.sort())]));
}

/** The links that lead nowhere, or have no reverse. */
export function brokenLinks(graph) {
  const isSound = (name, link, layer) =>
    link !== name &&
    graph
      .get(link)
      ?.at(-1 - layer)
      ?.includes(name);
  return [...graph].flatMap(([name, layers]) =>
    layers.toReversed().flatMap((links, layer) => links.filter((link) => !isSound(name, link, layer))),
  );
}

/** The share of the ten nearest that a narrow search finds. */
export async function recallOf(wire, key, next, ...options) {
  const queries = Array.from({ length: 30 }, () => ['VSIM', key, ...fp32(next()), 'EF', 20, ...options]);
  const found = await wire.pipeline(queries);
  const truths = await wire.pipeline(queries.map((query) => [...query, 'TRUTH']));
  return truths.reduce((sum, truth, i) => sum + shareFound(found[i], truth), 0) / queries.length;
}
