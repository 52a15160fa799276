import type { Random } from '../../src/base/random';
import { fill, padded, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const SMALL_SETS = 100_000;
const SMALL_SIZE = 10;
const BOARDS = 2000;
const BOARD_SIZE = 300;
const LARGE_SIZE = 1_000_000;
const BATCH = 100;
const REQUESTS = 256_000;
const RANGE_REQUESTS = 128_000;

const member = (i: number): string => `m:${padded(i)}`;
/** Spreads consecutive members over the scores, as real data does. */
const scoreOf = (i: number): number => (i * 7919) % LARGE_SIZE;
const pairs = (count: number, pair: (i: number) => Words): Words =>
  Array.from({ length: count }, (_, i) => pair(i)).flat();

const small: Dataset = {
  load: (server) =>
    fill(server, SMALL_SETS, (key) => [
      'ZADD',
      `z:${padded(key)}`,
      ...pairs(SMALL_SIZE, (i) => [i * 100, member(i)]),
    ]),
};
const boards: Dataset = {
  load: (server) =>
    fill(server, BOARDS, (key) => [
      'ZADD',
      `z:${padded(key)}`,
      ...pairs(BOARD_SIZE, (i) => [scoreOf(i + key) % 5000, member(i)]),
    ]),
};
const large: Dataset = {
  load: (server) =>
    fill(server, LARGE_SIZE / BATCH, (batch) => [
      'ZADD',
      'z',
      ...pairs(BATCH, (i) => [scoreOf(batch * BATCH + i) + 1 / 3, member(batch * BATCH + i)]),
    ]),
};

const smallKey = (random: Random): string => `z:${padded(random.below(SMALL_SETS))}`;
const onSmall = (name: string, command: Row['command'], requests = REQUESTS): Row => ({
  name: `${name}, 10 members`,
  data: small,
  keyspace: SMALL_SETS,
  command,
  requests,
});
const onBoard = (name: string, command: (key: string, player: string, random: Random) => Words): Row => ({
  name: `${name}, 300 members`,
  data: boards,
  command: (random) => command(`z:${padded(random.below(BOARDS))}`, member(random.below(BOARD_SIZE)), random),
  requests: RANGE_REQUESTS,
});
const onLarge = (name: string, command: Row['command'], requests = REQUESTS): Row => ({
  name: `${name}, 1M members`,
  data: large,
  command,
  requests,
});

export const title = 'Sorted sets, pipeline 64. The large set has fractional scores';
export const rows: readonly Row[] = [
  onSmall('ZADD', (random) => [
    'ZADD',
    smallKey(random),
    random.below(1000),
    member(random.below(SMALL_SIZE)),
  ]),
  onSmall('ZSCORE', ['ZSCORE', 'z:__rand_int__', member(5)]),
  onSmall('ZRANK', ['ZRANK', 'z:__rand_int__', member(5)]),
  onSmall('ZRANGE of 10 WITHSCORES', ['ZRANGE', 'z:__rand_int__', 0, -1, 'WITHSCORES'], RANGE_REQUESTS),
  onSmall(
    'ZUNIONSTORE of two',
    ['ZUNIONSTORE', 'union', 2, 'z:__rand_int__', 'z:__rand_int__'],
    RANGE_REQUESTS / 2,
  ),
  onBoard('ZINCRBY', (key, player, random) => ['ZINCRBY', key, 1 + random.below(50), player]),
  onBoard('ZREVRANK', (key, player) => ['ZREVRANK', key, player]),
  onBoard('ZRANGE of 20', (key) => ['ZRANGE', key, 0, 19]),
  onBoard('ZREVRANGE of 10 WITHSCORES', (key) => ['ZREVRANGE', key, 0, 9, 'WITHSCORES']),
  onLarge('ZSCORE', ['ZSCORE', 'z', 'm:__rand_int__']),
  onLarge('ZRANK', ['ZRANK', 'z', 'm:__rand_int__'], RANGE_REQUESTS),
  onLarge(
    'ZRANGE of 10 by rank',
    (random) => {
      const from = random.below(LARGE_SIZE);
      return ['ZRANGE', 'z', from, from + 9];
    },
    RANGE_REQUESTS,
  ),
  onLarge(
    'ZRANGE of 10 BYSCORE WITHSCORES',
    ['ZRANGE', 'z', '__rand_int__', '+inf', 'BYSCORE', 'LIMIT', 0, 10, 'WITHSCORES'],
    RANGE_REQUESTS,
  ),
  onLarge('ZADD', ['ZADD', 'z', '__rand_int__', 'm:__rand_int__'], RANGE_REQUESTS),
  onLarge('ZADD and ZPOPMIN in turn', (random, i) =>
    i % 2 === 0 ? ['ZADD', 'z', LARGE_SIZE + i, `job:${random.below(2 ** 31)}`] : ['ZPOPMIN', 'z'],
  ),
];
