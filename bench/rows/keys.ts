import { KEY, STRINGS, VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Row } from '../support/throughput';

const tenTimes = (...words: string[]): string[] => Array.from({ length: 10 }, () => words).flat();
const FEW = { requests: 128_000 };

export const title = 'Other string and key commands, pipeline 64, 1M keys';
export const rows: readonly Row[] = [
  { name: 'MGET of 10', data: STRINGS, command: ['MGET', ...tenTimes(KEY)], ...FEW },
  { name: 'MSET of 10', data: STRINGS, command: ['MSET', ...tenTimes(KEY, VALUE)], ...FEW },
  { name: 'EXISTS', data: STRINGS, command: ['EXISTS', KEY] },
  { name: 'TTL', data: STRINGS, command: ['TTL', KEY] },
  { name: 'GETRANGE', data: STRINGS, command: ['GETRANGE', KEY, 4, 20] },
  { name: 'APPEND', data: STRINGS, command: ['APPEND', KEY, 'more'] },
  { name: 'SCAN', data: STRINGS, command: (random) => ['SCAN', random.int32() >>> 0], ...FEW },
  { name: 'RANDOMKEY', data: STRINGS, command: ['RANDOMKEY'], ...FEW },
  {
    name: 'INCRBYFLOAT',
    data: STRINGS,
    command: ['INCRBYFLOAT', 'float:__rand_int__', 1.5],
    keyspace: 100_000,
    ...FEW,
  },
  {
    name: 'MULTI, INCR, EXPIRE, EXEC, per command',
    data: STRINGS,
    command: (_, i) =>
      [
        ['MULTI'],
        ['INCR', `hits:${(i >> 2) % 50_000}`],
        ['EXPIRE', `hits:${(i >> 2) % 50_000}`, 60],
        ['EXEC'],
      ][i % 4],
  },
  {
    name: 'DEL',
    data: STRINGS,
    command: (_, i) => ['DEL', `gone:${padded(i)}`],
    requests: 320_000,
    beforeRound: (server, requests) => fill(server, requests, (i) => ['SET', `gone:${padded(i)}`, VALUE]),
  },
  { name: 'PING', data: STRINGS, command: ['PING'] },
];
