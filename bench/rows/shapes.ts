// The core commands away from the headline's shape: other key and value sizes, pipelines and connection counts.

import { KEY, STRINGS, VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const KB = 1024;

function byValueSize(label: string, bytes: number, keyspace: number, requests: number, pipeline = 64): Row[] {
  const value = 'v'.repeat(bytes);
  const data: Dataset = {
    load: (server) => fill(server, keyspace, (i) => ['SET', `key:${padded(i)}`, value]),
  };
  const shape = { data, keyspace, requests, pipeline, connections: bytes > 4 * KB ? 8 : 50 };
  return [
    { name: `GET, ${label}`, command: ['GET', KEY], ...shape },
    // The built-in test takes a size, where a command line could not hold the value.
    { name: `SET, ${label}`, command: [], options: ['-t', 'set', '-d', bytes], ...shape },
  ];
}

function byKeySize(bytes: number): Row[] {
  const keyspace = 500_000;
  const key = (i: number): string => String(i).padStart(bytes, 'k');
  const data: Dataset = { load: (server) => fill(server, keyspace, (i) => ['SET', key(i), VALUE]) };
  return [
    { name: `GET, ${bytes}-byte keys`, data, command: (random) => ['GET', key(random.below(keyspace))] },
    {
      name: `SET, ${bytes}-byte keys`,
      data,
      command: (random) => ['SET', key(random.below(keyspace)), VALUE],
    },
  ];
}

export const title = 'Other shapes';
export const rows: readonly Row[] = [
  ...byKeySize(8),
  ...byKeySize(200),
  ...byValueSize('1-byte values', 1, 500_000, 640_000),
  ...byValueSize('300-byte values', 300, 300_000, 320_000),
  ...byValueSize('4 KB values', 4 * KB, 30_000, 64_000),
  ...byValueSize('100 KB values, pipeline 16', 100 * KB, 1000, 4800, 16),
  ...byValueSize('1 MB values, no pipeline', 1024 * KB, 100, 4000, 1),
  { name: 'GET, pipeline 16', data: STRINGS, command: ['GET', KEY], pipeline: 16 },
  { name: 'SET, pipeline 16', data: STRINGS, command: ['SET', KEY, VALUE], pipeline: 16 },
  { name: 'GET, one connection', data: STRINGS, command: ['GET', KEY], connections: 1 },
  {
    name: 'GET, one connection, no pipeline',
    data: STRINGS,
    command: ['GET', KEY],
    connections: 1,
    pipeline: 1,
    requests: 20_000,
  },
  { name: 'GET, 1,000 connections', data: STRINGS, command: ['GET', KEY], connections: 1000 },
];
