import { VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const HASHES = 100_000;
const SMALL: Dataset = {
  load: (server) =>
    fill(server, HASHES * 10, (i) => [
      'HSET',
      `key:${padded(i % HASHES)}`,
      `field${Math.floor(i / HASHES)}`,
      12345,
    ]),
};
const LARGE: Dataset = {
  load: (server) => fill(server, 1_000_000, (i) => ['HSET', 'hash', `f:${padded(i)}`, VALUE]),
};
const small = { data: SMALL, keyspace: HASHES };
const [KEY, FIELD] = ['key:__rand_int__', 'f:__rand_int__'];

export const title = 'Hashes, pipeline 64';
export const rows: readonly Row[] = [
  { name: 'HGET, 10 fields', command: ['HGET', KEY, 'field5'], ...small },
  { name: 'HINCRBY, 10 fields', command: ['HINCRBY', KEY, 'field5', 1], ...small },
  { name: 'HGETALL, 10 fields', command: ['HGETALL', KEY], requests: 192_000, ...small },
  { name: 'HSETEX, 10 fields', command: ['HSETEX', KEY, 'EX', 3600, 'FIELDS', 1, 'field5', 1], ...small },
  { name: 'HGET, 1M fields', data: LARGE, command: ['HGET', 'hash', FIELD] },
  { name: 'HSET, 1M fields', data: LARGE, command: ['HSET', 'hash', FIELD, VALUE] },
  {
    name: 'HSCAN, 1M fields',
    data: LARGE,
    command: (random) => ['HSCAN', 'hash', random.int32() >>> 0],
    requests: 64_000,
  },
  { name: 'HEXPIRE, 1M fields', data: LARGE, command: ['HEXPIRE', 'hash', 3600, 'FIELDS', 1, FIELD] },
];
