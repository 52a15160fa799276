import { fill, padded } from './load';
import type { Dataset, Row } from './throughput';

export const VALUE: string = 'v'.repeat(32);
export const KEY = 'key:__rand_int__';
const KEYS = 1_000_000;

export const STRINGS: Dataset = {
  load: (server) => fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE]),
};
const COUNTERS: Dataset = { load: (server) => fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, 1]) };
const HASHES: Dataset = {
  load: (server) => fill(server, KEYS, (i) => ['HSET', `key:${padded(i)}`, 'field', VALUE]),
};

/** The commands that the headline figures stand on: 1M keys of 16 bytes, with values of 32. */
export const CORE_ROWS: readonly Row[] = [
  { name: 'GET', data: STRINGS, command: ['GET', KEY] },
  { name: 'SET', data: STRINGS, command: ['SET', KEY, VALUE] },
  { name: 'SET EX', data: STRINGS, command: ['SET', KEY, VALUE, 'EX', 3600] },
  { name: 'EXPIRE', data: STRINGS, command: ['EXPIRE', KEY, 3600] },
  { name: 'INCR', data: COUNTERS, command: ['INCR', KEY] },
  { name: 'HSET', data: HASHES, command: ['HSET', KEY, 'field', VALUE] },
  { name: 'HEXPIRE', data: HASHES, command: ['HEXPIRE', KEY, 3600, 'FIELDS', 1, 'field'] },
];
