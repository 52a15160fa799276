// Collections of 1,000 elements stay in the CPU's cache, so these rows compare the servers' loops, not their layouts.

import { named } from '../support/collections';
import { fill, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const SIZE = 1000;
/** A prime, which scatters the scores. */
const STRIDE = 7919;
const FEW = 128_000;
const WHOLE = 6400;

/** The second set of each kind shares half of its members with the first. */
const FILLERS: readonly ((i: number) => Words)[] = [
  (i) => ['RPUSH', 'list', named(i)],
  (i) => ['HSET', 'hash', named(i), i],
  (i) => ['SADD', 'set:0', named(i)],
  (i) => ['SADD', 'set:1', named(i + SIZE / 2)],
  (i) => ['ZADD', 'ranks:0', (i * STRIDE) % SIZE, named(i)],
  (i) => ['ZADD', 'ranks:1', ((i * STRIDE) % SIZE) + 0.5, named(i + SIZE / 2)],
];
const data: Dataset = {
  load: (server) => fill(server, SIZE * FILLERS.length, (i) => FILLERS[Math.floor(i / SIZE)](i % SIZE)),
};

const row = (name: string, command: Words, requests: number): Row => ({
  name,
  data,
  command,
  requests,
  keyspace: SIZE,
  connections: requests <= WHOLE ? 4 : 50,
});

export const title = 'Collections of 1,000 elements, pipeline 64';
export const rows: readonly Row[] = [
  row('LPOS', ['LPOS', 'list', 'm:__rand_int__'], FEW),
  row('LRANGE of all', ['LRANGE', 'list', 0, -1], WHOLE),
  row('HGETALL', ['HGETALL', 'hash'], WHOLE),
  row('SMEMBERS', ['SMEMBERS', 'set:0'], WHOLE),
  row('SSCAN', ['SSCAN', 'set:0', 0], FEW),
  row('SINTERCARD', ['SINTERCARD', 2, 'set:0', 'set:1'], WHOLE),
  row('SUNION', ['SUNION', 'set:0', 'set:1'], WHOLE),
  row('SINTERSTORE', ['SINTERSTORE', 'result', 'set:0', 'set:1'], WHOLE),
  row('ZINCRBY', ['ZINCRBY', 'ranks:0', 1, 'm:__rand_int__'], FEW),
  row('ZRANGE of all WITHSCORES', ['ZRANGE', 'ranks:1', 0, -1, 'WITHSCORES'], WHOLE),
  row('ZUNIONSTORE', ['ZUNIONSTORE', 'result', 2, 'ranks:0', 'ranks:1'], WHOLE / 2),
];
