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

const CAPPED_SIZE = 200;

const onSmall = rowsOn('RPUSH', SMALL_SIZE, '10 elements');
const onCapped = rowsOn('RPUSH', CAPPED_SIZE, `${CAPPED_SIZE} elements`);
const onLarge = rowsOn('RPUSH', LARGE_SIZE, '1M elements');
const ELEMENT = named(1);
/** A prime, so that every list comes up, in scattered order. */
const STRIDE = 7919;

export const title = 'Lists of 14-byte elements, pipeline 64';
export const rows: readonly Row[] = [
  onSmall('LPUSH and RPOP in turn', (_, i) => {
    const key = `c:${padded(((i >> 1) * STRIDE) % SMALL_KEYS)}`;
    return i % 2 === 0 ? ['LPUSH', key, ELEMENT] : ['RPOP', key];
  }),
  onSmall('LSET', ['LSET', SMALL_KEY, 5, ELEMENT]),
  onSmall('LINDEX', ['LINDEX', SMALL_KEY, 5]),
  onSmall('LRANGE of 10', ['LRANGE', SMALL_KEY, 0, -1]),
  onCapped('LPUSH and LTRIM in turn', (_, i) => {
    const key = `c:${padded(((i >> 1) * STRIDE) % (LARGE_SIZE / CAPPED_SIZE))}`;
    return i % 2 === 0 ? ['LPUSH', key, ELEMENT] : ['LTRIM', key, 0, CAPPED_SIZE - 1];
  }),
  onLarge('LINDEX', (random) => ['LINDEX', LARGE_KEY, random.below(LARGE_SIZE)], 128_000),
  onLarge('LRANGE of the first 100', ['LRANGE', LARGE_KEY, 0, 99], 128_000),
  onLarge('RPOPLPUSH', ['RPOPLPUSH', LARGE_KEY, LARGE_KEY]),
  onLarge('LPUSH', ['LPUSH', LARGE_KEY, ELEMENT]),
  onLarge('RPOP', ['RPOP', LARGE_KEY]),
  onLarge('RPUSH', ['RPUSH', LARGE_KEY, ELEMENT]),
  onLarge('LPOP', ['LPOP', LARGE_KEY]),
];
