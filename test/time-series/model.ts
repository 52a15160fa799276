// Aggregates by the plainest computation. Samples are [time, value], in order.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const scatter = (values) => sum(values.map((value) => (value - mean(values)) ** 2));
const orNaN = (aggregate) => (values) => (values.length > 0 ? aggregate(values) : NaN);
const sampleVariance = orNaN((values) => scatter(values) / Math.max(1, values.length - 1));
const variance = orNaN((values) => scatter(values) / values.length);

/** Each takes the values that are not NaN, and then all. */
export const AGGREGATES = {
  sum,
  avg: mean,
  min: orNaN((values) => Math.min(...values)),
  max: orNaN((values) => Math.max(...values)),
  range: orNaN((values) => Math.max(...values) - Math.min(...values)),
  count: (values) => values.length,
  countnan: (values, all) => all.length - values.length,
  countall: (_, all) => all.length,
  first: orNaN((values) => values[0]),
  last: orNaN((values) => values.at(-1)),
  'var.p': variance,
  'var.s': sampleVariance,
  'std.p': (values) => Math.sqrt(variance(values)),
  'std.s': (values) => Math.sqrt(sampleVariance(values)),
};

const numbersOf = (values) => values.filter((value) => !Number.isNaN(value));

export const aggregate = (name, all) => AGGREGATES[name](numbersOf(all), all);

/** Whether a bucket with these values has a row. */
export const counts = (name, all) =>
  aggregate(name === 'countnan' || name === 'countall' ? name : 'count', all) > 0;

export const bucketOf = (time, duration, alignment) =>
  alignment + Math.floor((time - alignment) / duration) * duration;

/** The values of each bucket that has any, by its start, which may be negative. */
export function bucketsOf(samples, duration, alignment) {
  const buckets = new Map();
  for (const [time, value] of samples) {
    const start = bucketOf(time, duration, alignment);
    buckets.set(start, [...(buckets.get(start) ?? []), value]);
  }
  return buckets;
}

/** The average of the line through all samples, over the part of a span that it covers. None may be NaN. */
export function timeWeighted(samples, from, to) {
  const [start, end] = [Math.max(from, samples[0][0]), Math.min(to, samples.at(-1)[0])];
  const lineAt = (time) => {
    const next = samples.findIndex(([it]) => it >= time);
    const [[t0, v0], [t1, v1]] = [samples[Math.max(0, next - 1)], samples[next]];
    return t1 === time ? v1 : v0 + ((v1 - v0) * (time - t0)) / (t1 - t0);
  };
  if (start === end) return lineAt(start);
  let area = 0;
  for (let time = start; time < end; time++) area += (lineAt(time) + lineAt(time + 1)) / 2;
  return area / (end - start);
}
