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
