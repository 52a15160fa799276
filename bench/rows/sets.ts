import {
  LARGE_KEY,
  LARGE_SIZE,
  named,
  rowsOn,
  SMALL_KEY,
  SMALL_KEYS,
  SMALL_SIZE,
} from '../support/collections';
import { padded } from '../support/load';
import type { Row } from '../support/throughput';

const onSmall = rowsOn('SADD', SMALL_SIZE, '10 members');
const onIntegers = rowsOn('SADD', SMALL_SIZE, '10 integers', (i) => i * 10_000);
const onLarge = rowsOn('SADD', LARGE_SIZE, '1M members');
/** A prime, so that every set comes up, in scattered order. */
const STRIDE = 7919;

const addAndRemove =
  (member: string | number): Row['command'] =>
  (_, i) => [i % 2 === 0 ? 'SADD' : 'SREM', `c:${padded(((i >> 1) * STRIDE) % SMALL_KEYS)}`, member];

export const title = 'Sets of 14-byte members or integers, pipeline 64';
export const rows: readonly Row[] = [
  onSmall('SADD and SREM in turn', addAndRemove(named(11))),
  onSmall('SISMEMBER', ['SISMEMBER', SMALL_KEY, named(5)]),
  onSmall('SMEMBERS', ['SMEMBERS', SMALL_KEY], 320_000),
  onSmall('SINTER of two', ['SINTER', SMALL_KEY, SMALL_KEY], 128_000),
  onIntegers('SADD and SREM in turn', addAndRemove(55_555)),
  onIntegers('SISMEMBER', ['SISMEMBER', SMALL_KEY, 50_000]),
  onIntegers('SMEMBERS', ['SMEMBERS', SMALL_KEY], 320_000),
  onLarge('SISMEMBER', ['SISMEMBER', LARGE_KEY, 'm:__rand_int__']),
  onLarge('SRANDMEMBER', ['SRANDMEMBER', LARGE_KEY]),
  onLarge('SSCAN of 100', (random) => ['SSCAN', LARGE_KEY, random.below(2 ** 31) * 2, 'COUNT', 100], 12_800),
  onLarge('SADD and SPOP in turn', (random, i) =>
    i % 2 === 0 ? ['SADD', LARGE_KEY, named(random.below(2 ** 31))] : ['SPOP', LARGE_KEY],
  ),
];
