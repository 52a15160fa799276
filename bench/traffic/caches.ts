import type { Words } from '../support/load';
import type { Draw, Profile } from './profile';

const item = (draw: Draw): string => `item:${draw.popular(1_000_000, 0.9)}`;

export const FULL_CACHE: Profile = {
  name: 'Cache at maxmemory',
  settings: { maxmemory: '64mb', 'maxmemory-policy': 'allkeys-lru' },
  actions: [
    [60, (draw) => [['GET', item(draw)]]],
    [5, (draw) => [['MGET', item(draw), item(draw), item(draw), item(draw)]]],
    [25, (draw) => [['SET', item(draw), draw.textBetween(50, 2000), 'EX', draw.between(600, 7200)]]],
    [4, (draw) => [['HSET', `meta:${item(draw)}`, 'etag', draw.text(32), 'url', draw.textBetween(40, 200)]]],
    [4, (draw) => [['HMGET', `meta:${item(draw)}`, 'etag', 'url']]],
    [2, (draw) => [['UNLINK', item(draw)]]],
  ],
};

/** One row of stat/2020Mar.md in github.com/twitter/cache-trace. Sizes are means, and the count of keys is ours. */
interface Cluster {
  readonly keys: number;
  readonly keyBytes: number;
  readonly valueBytes: number;
  readonly alpha: number;
  readonly ttlSeconds: readonly (readonly [percent: number, seconds: number])[];
  readonly percent: { get: number; set: number; incr?: number; delete?: number };
}

function twitter(number: number, cluster: Cluster): Profile {
  const { keys, keyBytes, valueBytes, alpha, ttlSeconds, percent } = cluster;
  const key = (draw: Draw, kind = 'v'): string =>
    `${kind}:${draw.popular(keys, alpha)}:`.padEnd(keyBytes, 'k');
  const set = (draw: Draw): Words => {
    const value = draw.text(draw.between(valueBytes >> 1, valueBytes + (valueBytes >> 1)));
    return ['SET', key(draw), value, 'EX', draw.weighted(ttlSeconds)];
  };
  return {
    name: `Twitter cluster ${number}`,
    actions: [
      [percent.get, (draw) => [['GET', key(draw)]]],
      [percent.set, (draw) => [set(draw)]],
      [percent.incr ?? 0, (draw) => [['INCR', key(draw, 'n')]]],
      [percent.delete ?? 0, (draw) => [['DEL', key(draw)]]],
    ],
  };
}

export const TWITTER: readonly Profile[] = [
  twitter(4, {
    keys: 200_000,
    keyBytes: 67,
    valueBytes: 2439,
    alpha: 1.1,
    ttlSeconds: [
      [39, 60],
      [24, 300],
      [13, 3600],
      [12, 600],
      [9, 14_400],
      [3, 86_400],
    ],
    percent: { get: 93, set: 7 },
  }),
  twitter(14, {
    keys: 1_000_000,
    keyBytes: 96,
    valueBytes: 414,
    alpha: 1.3,
    ttlSeconds: [[100, 86_400]],
    percent: { get: 65, delete: 22, set: 13 },
  }),
  twitter(23, {
    keys: 300_000,
    keyBytes: 35,
    valueBytes: 224,
    alpha: 0.27,
    ttlSeconds: [
      [93, 120],
      [5, 2700],
      [3, 5],
    ],
    percent: { get: 36, set: 31, incr: 30, delete: 2 },
  }),
];
